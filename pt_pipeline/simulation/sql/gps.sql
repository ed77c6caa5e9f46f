select
    vehicle_id_of(vehicle) as vehicle_id,
    time_of(time) as time,
    lat::decimal(9, 6) as lat,
    lon::decimal(9, 6) as lon,
    route_id_of(route) as route_id
from given
