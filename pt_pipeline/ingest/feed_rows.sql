-- What is kept of a GTFS feed: its stops, each distinct order of stops on each route, and its rejected rows.
create or replace temp table feed_rows as
with calls as (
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
    select distinct route_id, direction, list(stop_id order by sequence, stop_id) as stop_ids
    from examples join calls using (trip_id)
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

select row, stop_id, name, lat, lon, parent_station, zone from gtfs_stops where outcome is null
union all by name
select route_id, route_name, direction, stop_ids from patterns left join route_names using (route_id)
union all by name
select row, outcome, concat_ws(': ', member, detail) as detail from rejected where outcome is not null
