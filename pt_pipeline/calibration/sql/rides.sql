-- A range of riders' rides in time order, coded, with their readers' clocks corrected.

with coded as (
    select
        rider_id,
        seconds(coalesce(board_time, alight_time)) as tap_time,
        ifnull(vehicles.code, -1) as vehicle,
        ifnull(routes.code, -1) as route,
        (list_position(getvariable('card_types'), card_type) - 1)::tinyint as card_type,
        (list_position(getvariable('modes'), mode) - 1)::tinyint as mode,
        is_gated(raw_afc.mode) as is_gated,
        ifnull(seconds(board_time), 'nan') as board_time,
        ifnull(origin.code, -1) as board_stop,
        ifnull(metres_east(board_lat, board_lon), 'nan') as board_x,
        ifnull(metres_north(board_lat), 'nan') as board_y,
        ifnull(seconds(alight_time), 'nan') as alight_time,
        ifnull(destination.code, -1) as alight_stop,
        ifnull(metres_east(alight_lat, alight_lon), 'nan') as alight_x,
        ifnull(metres_north(alight_lat), 'nan') as alight_y
    from raw_afc
    left join vehicle_codes as vehicles using (vehicle_id)
    left join route_codes as routes on routes.source = 'afc' and routes.route_id = raw_afc.route_id
    left join stop_codes as origin on origin.stop_id = board_stop
    left join stop_codes as destination on destination.stop_id = alight_stop
    where not is_paired_exit
        and rider_id between getvariable('first_rider')::ubigint and getvariable('last_rider')::ubigint
),

corrected as (
    select coded.*, if(is_gated, 0, ifnull(error, 0)) as error
    from coded
    left join coded_clocks on coded_clocks.vehicle = coded.vehicle and is_applied
)

select * exclude (error) replace (board_time - error as board_time, alight_time - error as alight_time)
from corrected
order by
    rider_id,
    -- One number for the time and its tie-breaker, because DuckDB sorts short keys much faster.
    round(1000 * (tap_time - error))::bigint * 1048576 + (
        hash(vehicle, route, mode, card_type, board_stop, board_x, board_y,
            alight_time, alight_stop, alight_x, alight_y) >> 44
    )::bigint
