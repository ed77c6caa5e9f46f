-- Where each mode and route is used, by the day's taps of one side: at a stop or, to 20 m, at a position.

with positions as (
    select mode, route_id, board_lat as lat, board_lon as lon
    from fares
    where getvariable('side') = 'board' and board_lat is not null and board_stop is null
    union all
    select mode, route_id, alight_lat as lat, alight_lon as lon
    from fares
    where getvariable('side') = 'alight' and alight_lat is not null and alight_stop is null
),

-- The network knows of stations that nobody entered today.
stations as (
    select distinct mode, ifnull(parent_station, stop_id) as stop_id
    from running_route_stops
    inner join route_patterns using (route_id, pattern)
    inner join stops using (stop_id)
    where is_gated(mode)
),

taps as (
    select mode, route_id, stop_id, null as x, null as y
    from stop_matches
    where if(getvariable('side') = 'board', boardings, rows - boardings) > 0
    union all
    select mode, null, stop_id, null, null from stations
    union all
    select distinct mode, route_id, null, 20 * round(metres_east(lat, lon) / 20), 20 * round(metres_north(lat) / 20)
    from positions
)

select
    list_position(getvariable('modes'), mode) - 1 as mode,
    is_gated(taps.mode) as is_gated,
    ifnull(routes.code, -1) as route,
    ifnull(stop_codes.code, -1) as stop,
    ifnull(taps.x, 'nan') as x,
    ifnull(taps.y, 'nan') as y
from taps
left join route_codes as routes on routes.source = 'afc' and routes.route_id = taps.route_id
left join stop_codes using (stop_id)
