-- The rides as they were recorded, for a day with nothing to restore.

select
    rider_id,
    card_type,
    mode,
    route_id,
    null as direction,
    vehicle_id,
    coalesce(board_time, alight_time) as tap_time,
    board_time,
    board_stop,
    if(board_stop is null, 'missing', 'recorded') as board_source,
    null as board_confidence,
    alight_time,
    alight_stop,
    if(alight_stop is null, 'missing', 'recorded') as alight_source,
    null as alight_confidence,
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
