-- A spread of the places of taps that have coordinates and no stop.

with taps as (
    select route_id, board_lat as lat, board_lon as lon
    from fares
    where board_lat is not null and board_stop is null
    union all
    select route_id, alight_lat as lat, alight_lon as lon
    from fares
    where alight_lat is not null and alight_stop is null
)

select metres_east(lat, lon) as x, metres_north(lat) as y, ifnull(routes.code, -1) as route
from (from taps where lat <> 0 or lon <> 0 order by hash(lat, lon), route_id limit 2000) as sample
left join route_codes as routes on routes.source = 'afc' and routes.route_id = sample.route_id
order by x, y, route
