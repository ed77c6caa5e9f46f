-- The fixes of a batch of vehicles.

select
    vehicles.code as vehicle,
    seconds(time)::float as time,
    metres_east(lat, lon) as x,
    metres_north(lat) as y,
    ifnull(routes.code, -1) as route
from gps_batch
inner join vehicle_codes as vehicles using (vehicle_id)
left join route_codes as routes on routes.source = 'gps' and routes.route_id = gps_batch.route_id
where lat <> 0 or lon <> 0
