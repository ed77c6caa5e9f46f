-- The visits, with their ids and times as they were written.

with sole_routes as (
    select vehicle_id, min(route_id) as reported_route
    from sightings
    where source = 'gps'
    group by vehicle_id
    having count(route_id) = 1
)

select
    vehicle_id,
    unit + 1 as unit,
    ifnull(route_id, reported_route) as route_id,
    direction,
    if(slot = -1, null, trip) as trip,
    sequence,
    stop_id,
    clock_time(round(arrival)::double) as arrival_time,
    clock_time(round(departure)::double) as departure_time,
    round(from_fix_s) as seconds_from_fix,
    if(slot = -1, 'position', 'stop_order') as method
from coded_visits
inner join vehicle_codes on vehicle_codes.code = coded_visits.vehicle
inner join stop_codes on stop_codes.code = coded_visits.stop
left join slots using (slot)
left join sole_routes using (vehicle_id)
