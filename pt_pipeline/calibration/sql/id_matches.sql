-- Each id that one source names, and whether the source that should also have it does.
-- An id must match only if that source shows no sign of covering something else, such as another mode.

create or replace temp table named_ids as
with network_routes as (
    select route_id from route_stops
    union
    select route_name from route_stops where route_name is not null
),

fleet as (from sightings where source = 'gps'),

ridden as (from sightings where source = 'afc' and not is_gated(mode)),

named_stops as (
    select *, sum(rows * is_listed::integer) over modes > sum(rows) over modes / 2 as is_mode_covered
    from (select *, stop_id in (select stop_id from stops) as is_listed from stop_sightings)
    where exists (from stops)
    window modes as (partition by mode)
),

-- The network evidently has these routes, under whatever name.
served_routes as (
    select route_id from stop_sightings where stop_id in (select stop_id from route_stops)
    union
    select route_id from ridden where vehicle_id in (from followed_vehicles)
),

-- GPS that shares vehicles with the fares has merely lost the rest. GPS of other routes is another fleet's.
gps_fit as (
    select
        sum(rows) >= getvariable('enough_rows')
        and avg(((vehicle_id in (select vehicle_id from ridden)) is true)::integer) <= 0.05
        and ifnull(bool_or(route_id in (select route_id from ridden)), true) as must_match
    from fleet
),

named as (
    -- A stop list may be of another mode: one whose stops it matches, or buses that record none.
    select
        'afc' as source, 'stop' as kind, stop_id as id, rows, is_listed as is_matched,
        route_id in (from network_routes)
        or not (bool_or(is_mode_covered) over () or (is_gated(mode) and exists (from ridden))) as must_match
    from named_stops
    union all
    select
        source, 'route', route_id, rows, route_id in (from network_routes),
        source = 'afc' and route_id in (from served_routes)
    from sightings
    where route_id is not null and is_gated(mode) is not true and exists (from route_stops)
    union all
    select source, 'vehicle', vehicle_id, rows, vehicle_id in (select vehicle_id from fleet), must_match
    from ridden, gps_fit
    where vehicle_id is not null and exists (from fleet)
),

ids as (
    select
        source, kind, id, sum(rows) as rows, bool_or(is_matched) as is_matched,
        bool_or(must_match is true) as must_match
    from named
    group by source, kind, id
)

-- A handful of rows proves nothing.
select
    source, kind, id, rows, is_matched,
    must_match and sum(rows) over alike >= getvariable('enough_rows') as must_match,
    null::varchar as hint
from ids
window alike as (partition by source, kind, ids.must_match)
