-- What is kept of a GTFS feed: its stops, each distinct order of stops on each route, and its rejected rows.
create or replace temp table feed_rows as
with ids as (
    select 'stop' as kind, stop_id as id from gtfs_stops
    union select 'stop', stop_id from gtfs_stop_times
    union select 'route', route_id from gtfs_trips
),

-- An id is spelled as it would be in a fare record, 41 for 41.0, unless that would lose it or merge two.
spellings as (
    select
        kind, id,
        if(count(*) over (partition by kind, read_id(id)) = 1, coalesce(read_id(id), id), id) as spelled
    from ids
),

stop_spellings as (select id as stop_id, spelled from spellings where kind = 'stop'),

route_spellings as (select id as route_id, spelled from spellings where kind = 'route'),

stops as (
    select
        row, own.spelled as stop_id, name, lat, lon, zone,
        coalesce(
            parent.spelled, if(list_contains(getvariable('no_value'), parent_station), null, parent_station)
        ) as parent_station
    from gtfs_stops
    join stop_spellings as own using (stop_id)
    left join stop_spellings as parent on parent.stop_id = parent_station
    where outcome is null
),

calls as (
    select trip_id, sequence::double as sequence, stop_id from gtfs_stop_times where outcome is null
),

-- Lists do not spill to disk, so a sum of hashes first picks one trip of each kind.
trip_kinds as (
    select trip_id, sum(hash(sequence::varchar || ' ' || stop_id)) as kind from calls group by trip_id
),

examples as (
    select route_id, direction, min(trip_id) as trip_id
    from trip_kinds join gtfs_trips using (trip_id)
    group by route_id, direction, kind
),

patterns as (
    select distinct route_id, direction, list(spelled order by sequence, stop_id) as stop_ids
    from examples join calls using (trip_id) join stop_spellings using (stop_id)
    group by route_id, direction, trip_id
),

route_names as (
    select route_id, min(coalesce(route_short_name, route_long_name)) as route_name
    from gtfs_routes
    group by route_id
),

rejected as (
    select 'stops.txt' as member, row, outcome, detail from gtfs_stops
    union all select 'routes.txt', row, outcome, detail from gtfs_routes
    union all select 'trips.txt', row, outcome, detail from gtfs_trips
    union all select 'stop_times.txt', row, outcome, detail from gtfs_stop_times
)

select row, stop_id, name, lat, lon, parent_station, zone from stops
union all by name
select spelled as route_id, route_name, direction, stop_ids
from patterns join route_spellings using (route_id) left join route_names using (route_id)
union all by name
select row, outcome, concat_ws(': ', member, detail) as detail from rejected where outcome is not null
