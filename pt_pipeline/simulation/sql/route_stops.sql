select
    route_id_of(route) as route_id,
    direction,
    row_number() over (partition by route, direction order by call) as sequence,
    stop_id_of(stop) as stop_id
from given
order by route, direction, call
