-- A range of riders' rides in time order, coded, with their readers' clocks corrected.

with coded as (
    select
        rider_id,
        seconds(coalesce(board_time, alight_time)) as tap_time,
        ifnull(vehicles.code, -1) as vehicle,
        ifnull(routes.code, -1) as route,
        (list_position(getvariable('card_types'), card_type) - 1)::tinyint as card_type,
        (list_position(getvariable('modes'), mode) - 1)::tinyint as mode,
        is_gated(fares.mode) as is_gated,
        passengers,
        (list_position(getvariable('travellers'), traveller) - 1)::tinyint as traveller,
        is_transfer,
        ifnull(seconds(board_time), 'nan') as board_time,
        ifnull(origin.code, -1) as board_stop,
        ifnull(origin_kerb.code, -1) as board_other_kerb,
        ifnull(metres_east(board_lat, board_lon), 'nan') as board_x,
        ifnull(metres_north(board_lat), 'nan') as board_y,
        ifnull(seconds(alight_time), 'nan') as alight_time,
        ifnull(destination.code, -1) as alight_stop,
        ifnull(destination_kerb.code, -1) as alight_other_kerb,
        ifnull(metres_east(alight_lat, alight_lon), 'nan') as alight_x,
        ifnull(metres_north(alight_lat), 'nan') as alight_y
    from fares
    left join vehicle_codes as vehicles using (vehicle_id)
    left join route_codes as routes on routes.source = 'afc' and routes.route_id = fares.route_id
    left join stop_codes as origin on origin.stop_id = board_stop
    left join stop_codes as destination on destination.stop_id = alight_stop
    left join stop_codes as origin_kerb on origin_kerb.stop_id = board_kerb
    left join stop_codes as destination_kerb on destination_kerb.stop_id = alight_kerb
    where rider_id between getvariable('first_rider')::ubigint and getvariable('last_rider')::ubigint
),

-- A tap is read by its vehicle's first clock, unless a reset or a shared number gave it another.
clocked as (
    select
        coded.*,
        ifnull(tap_on.clock, coded.vehicle) as board_clock,
        ifnull(tap_off.clock, coded.vehicle) as alight_clock
    from coded
    left join tap_clocks as tap_on
        on tap_on.vehicle = coded.vehicle and tap_on.route = coded.route
        and tap_on.stop = board_stop and tap_on.time = board_time::float
    left join tap_clocks as tap_off
        on tap_off.vehicle = coded.vehicle and tap_off.route = coded.route
        and tap_off.stop = alight_stop and tap_off.time = alight_time::float
),

corrected as (
    select clocked.* replace (
        board_time - if(is_gated, 0, ifnull(boarding.error, 0)) as board_time,
        alight_time - if(is_gated, 0, ifnull(alighting.error, 0)) as alight_time
    )
    from clocked
    left join coded_clocks as boarding on boarding.clock = board_clock and boarding.is_applied
    left join coded_clocks as alighting on alighting.clock = alight_clock and alighting.is_applied
)

from corrected
order by
    rider_id,
    -- One number for the time and its tie-breaker, because DuckDB sorts short keys much faster.
    round(1000 * if(isnan(board_time), alight_time, board_time))::bigint * 1048576 + (
        hash(vehicle, route, mode, card_type, traveller, board_stop, board_x, board_y,
            alight_time, alight_stop, alight_x, alight_y) >> 44
    )::bigint
