-- The restored rides, with their ids and times as they were written.

select
    rider_id,
    getvariable('card_types')[card_type + 1] as card_type,
    getvariable('modes')[mode + 1] as mode,
    route_id,
    vehicle_id,
    clock_time(tap_time) as tap_time,
    clock_time(board_time) as board_time,
    origin.stop_id as board_stop,
    getvariable('sources')[board_source + 1] as board_source,
    clock_time(alight_time) as alight_time,
    destination.stop_id as alight_stop,
    getvariable('sources')[alight_source + 1] as alight_source,
    ifnull(distance, metres_between(origin.lat, origin.lon, destination.lat, destination.lon)) as distance_m,
    has_gps
from coded_stages
left join route_codes on route_codes.code = route
left join vehicle_codes on vehicle_codes.code = vehicle
left join stop_codes as origin on origin.code = coded_stages.board_stop
left join stop_codes as destination on destination.code = coded_stages.alight_stop
