-- What is kept of a GTFS feed: its stops, each distinct order of stops on each route, and its rejected rows.
create or replace temp macro places_closed_on_all(trips) as
    [place for place in generate_series(1, len(trips[1])) if list_bool_and([trip[place] for trip in trips])];

-- Both the basic route types and the extended ones.
create or replace temp macro mode_of(type) as case
    when type in (0, 5) or type between 900 and 999 then 'tram'
    when type in (1, 12) or type between 400 and 699 then 'metro'
    when type = 2 or type between 100 and 199 or type = 300 then 'rail'
    when type in (3, 11) or type between 200 and 299 or type between 700 and 899 then 'bus'
    when type in (4, 1200) or type between 1000 and 1099 then 'ferry'
end;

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

-- Entrances, pathways' nodes and boarding areas stand for their station or platform.
entrances as (
    select parent_station as stop_id, list(spelled order by spelled) as entrance_ids
    from gtfs_stops join stop_spellings using (stop_id)
    where outcome = 'not_a_stop'
    group by parent_station
),

transfers as (
    select from_stop_id as stop_id, list(distinct spelled order by spelled) as transfers_to
    from gtfs_transfers join stop_spellings on stop_id = to_stop_id
    where from_stop_id <> to_stop_id and transfer_type is distinct from '3'
    group by from_stop_id
),

stops as (
    select
        row, own.spelled as stop_id, name, lat, lon, zone, stop_code, entrance_ids, transfers_to,
        coalesce(
            parent.spelled, if(list_contains(getvariable('no_value'), parent_station), null, parent_station)
        ) as parent_station
    from gtfs_stops
    join stop_spellings as own using (stop_id)
    left join entrances using (stop_id)
    left join transfers using (stop_id)
    left join stop_spellings as parent on parent.stop_id = parent_station
    where outcome is null
),

calls as (
    select
        trip_id, sequence::double as sequence, stop_id,
        (pickup_type = '1') is true as has_no_pickup, (drop_off_type = '1') is true as has_no_drop_off
    from gtfs_stop_times
    where outcome is null
),

-- Lists do not spill to disk, so a sum of hashes first picks one trip of each kind.
trip_kinds as (
    select trip_id, sum(hash(concat_ws(' ', sequence, stop_id, has_no_pickup, has_no_drop_off))) as kind
    from calls
    group by trip_id
),

kinds as (
    select route_id, direction, min(trip_id) as example, list(trip_id) as trip_ids, bit_or(bits) as bits
    from trip_kinds join gtfs_trips using (trip_id) left join service_calendars using (service_id)
    group by route_id, direction, kind
),

orders as (
    select
        trip_id as example,
        list(spelled order by sequence, stop_id) as stop_ids,
        list(has_no_pickup order by sequence, stop_id) as no_pickup,
        list(has_no_drop_off order by sequence, stop_id) as no_drop_off
    from calls join stop_spellings using (stop_id)
    where trip_id in (select example from kinds)
    group by trip_id
),

-- A call is closed to riders only if it is so on all of a pattern's trips.
patterns as (
    select
        route_id, direction, stop_ids,
        list_sort(flatten(list(trip_ids))) as trip_ids,
        bit_or(bits) as bits,
        places_closed_on_all(list(no_pickup)) as no_pickup,
        places_closed_on_all(list(no_drop_off)) as no_drop_off
    from kinds join orders using (example)
    group by route_id, direction, stop_ids
),

route_names as (
    select
        route_id,
        min(coalesce(route_short_name, route_long_name)) as route_name,
        min(mode_of(try_cast(route_type as integer))) as route_mode
    from gtfs_routes
    group by route_id
),

rejected as (
    select 'stops.txt' as member, row, outcome, detail from gtfs_stops
    union all select 'routes.txt', row, outcome, detail from gtfs_routes
    union all select 'trips.txt', row, outcome, detail from gtfs_trips
    union all select 'stop_times.txt', row, outcome, detail from gtfs_stop_times
)

select row, stop_id, name, lat, lon, parent_station, zone, stop_code, entrance_ids, transfers_to from stops
union all by name
select
    spelled as route_id, route_name, direction, stop_ids, route_mode, no_pickup, no_drop_off, trip_ids,
    calendar_start, left(bits::varchar, days) as calendar
from patterns join route_spellings using (route_id) left join route_names using (route_id) cross join calendar_span
union all by name
select row, outcome, concat_ws(': ', member, detail) as detail from rejected where outcome is not null
