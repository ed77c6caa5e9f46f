-- The rides as they were recorded, for a day with nothing to restore them from.
-- Where there is no stop list, a tap's position to three decimals stands for its stop, as in `@39.950,116.350`.

create or replace temp macro stop_at(lat, lon) as format('@{:.3f},{:.3f}', lat, lon);

select
    rider_id,
    card_type,
    mode,
    route_id,
    null as direction,
    vehicle_id,
    coalesce(board_time, alight_time) as tap_time,
    board_time,
    ifnull(fares.board_stop, stop_at(board_lat, board_lon)) as board_stop,
    case when fares.board_stop is not null then 'recorded' when board_lat is not null then 'gps' else 'missing' end
        as board_source,
    alight_time,
    ifnull(fares.alight_stop, stop_at(alight_lat, alight_lon)) as alight_stop,
    case when fares.alight_stop is not null then 'recorded' when alight_lat is not null then 'gps' else 'missing' end
        as alight_source,
    coalesce(
        metres_between(origin.lat, origin.lon, destination.lat, destination.lon),
        metres_between(board_lat, board_lon, alight_lat, alight_lon)
    ) as distance_m,
    false as has_gps,
    passengers,
    traveller,
    is_transfer
from fares
left join stops as origin on origin.stop_id = fares.board_stop
left join stops as destination on destination.stop_id = fares.alight_stop
