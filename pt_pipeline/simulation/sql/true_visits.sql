select
    getvariable('day') as service_date,
    vehicle_id_of(vehicle) as vehicle_id,
    route_id_of(route) as route_id,
    direction::varchar as direction,
    stop_id_of(stop) as stop_id,
    time_of(arrival) as arrival_time,
    time_of(departure) as departure_time
from given
