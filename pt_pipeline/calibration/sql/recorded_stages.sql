-- The rides as they were recorded, for a day with nothing to restore them from.

select
    rider_id,
    card_type,
    mode,
    route_id,
    vehicle_id,
    coalesce(board_time, alight_time) as tap_time,
    board_time,
    board_stop,
    if(board_stop is null, 'missing', 'recorded') as board_source,
    alight_time,
    alight_stop,
    if(alight_stop is null, 'missing', 'recorded') as alight_source,
    metres_between(origin.lat, origin.lon, destination.lat, destination.lon) as distance_m,
    false as has_gps,
    passengers,
    traveller,
    is_transfer
from fares
left join stops as origin on origin.stop_id = board_stop
left join stops as destination on destination.stop_id = alight_stop
