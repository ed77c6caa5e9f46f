select
    vehicle_id,
    route_id,
    direction,
    if(slot = -1, null, trip) as trip,
    sequence,
    stop_id,
    clock_time(round(arrival)::double) as arrival_time,
    clock_time(round(departure)::double) as departure_time,
    round(blind) as seconds_from_fix,
    if(slot = -1, 'position', 'stop_order') as method
from coded_visits
inner join vehicle_codes on vehicle_codes.code = coded_visits.vehicle
inner join stop_codes on stop_codes.code = coded_visits.stop
left join slots using (slot)
