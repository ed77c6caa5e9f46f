-- The riders on each span. Patterns that offer the same ride share it by their numbers of trips.
create or replace temp table span_loads as
with on_vehicles as (
    select
        day_type, period, mode, way, origin, destination,
        total(people) as people,
        total(commuters) as commuters,
        total(people * is_shared::int) as shared,
        0 as changes,
        bit_or(seen) as seen
    from routed_flows
    where way is not null
    group by day_type, period, mode, way, origin, destination
),

on_trains as (
    select
        day_type, period, mode, null as way, board, alight,
        total(people),
        total(commuters),
        total(people * is_shared::int),
        total(people * is_change::int),
        bit_or(seen)
    from routed_flows inner join gate_paths using (origin, destination)
    where is_gated(mode)
    group by day_type, period, mode, board, alight
),

-- Riders at a gate take any line that is within a tenth of the shortest.
options as (
    select way as asked_way, * from spans
    union all
    select null, * from spans where is_gated
    qualify length_m <= 1.1 * min(length_m) over (partition by origin, destination)
),

shares as (select *, trips / sum(trips) over (partition by asked_way, origin, destination) as share from options)

select
    dense_rank() over (order by day_type, period) as time_slice,
    day_type, period, mode, shares.way, first_call, last_call, seen,
    (people * share)::decimal(18, 9) as people,
    (commuters * share)::decimal(18, 9) as commuters,
    (shared * share)::decimal(18, 9) as shared,
    (changes * share)::decimal(18, 9) as changes
from (from on_vehicles union all from on_trains) as rides
inner join shares
    on asked_way is not distinct from rides.way and shares.origin = rides.origin and shares.destination = rides.destination;

with call_loads as (
    select
        time_slice,
        call,
        sum(if(call = first_call, people, 0)) as getting_on,
        sum(if(call = first_call, changes, 0)) as changing,
        sum(if(call = last_call, people, 0)) as getting_off,
        sum(if(call < last_call, people, 0)) as aboard,
        sum(if(call < last_call, commuters, 0)) as commuters,
        sum(if(call < last_call, shared, 0)) as shared,
        bit_or(seen) as seen
    from (select *, unnest(generate_series(first_call, last_call)) as call from span_loads)
    group by time_slice, call
),

-- Those who stay aboard at a loop's terminus leave one trip and join the next.
stop_loads as (
    select
        time_slice,
        way,
        sequence,
        sum(if(place = 1, aboard, getting_on)) as boardings,
        sum(changing + if(place = 1, aboard - getting_on, 0)) as continuing,
        sum(getting_off + if(place = stops, aboard, 0)) as alightings,
        sum(aboard) filter (place < stops) as load,
        sum(commuters) filter (place < stops) as commuters,
        sum(shared) filter (place < stops) as shared,
        bit_or(seen) as seen
    from call_loads inner join calls using (call)
    group by time_slice, way, sequence
),

way_stops as (
    select
        way, route_id, direction, sequence,
        arg_max(stop_id, (trips, -pattern)) as stop_id,
        arg_max(next_stop, (trips, -pattern)) as next_stop
    from calls
    group by way, route_id, direction, sequence
),

way_modes as (
    select way, arg_max(mode, (people, mode)) as mode, bool_or(is_gated(mode)) as is_assigned
    from (select way, mode, sum(people) as people from span_loads group by way, mode)
    group by way
),

ordered as (
    select
        day_type, period, mode, route_id, direction, sequence, stop_id, next_stop, is_assigned, seen,
        ifnull(boardings, 0) as boardings,
        ifnull(continuing, 0) as continuing,
        ifnull(alightings, 0) as alightings,
        ifnull(load, 0) as load,
        ifnull(commuters, 0) as commuters,
        ifnull(shared, 0) as shared
    from (select distinct time_slice, day_type, period, way from span_loads)
    inner join way_modes using (way)
    inner join way_stops using (way)
    left join stop_loads using (time_slice, way, sequence)
),

unplaced as (
    select routed_flows.* replace (ifnull(listed_id, route_id) as route_id)
    from routed_flows
    left join (select spelled, min(route_id) as listed_id from spellings group by spelled) on spelled = route_id
    where way is null and not is_gated(mode)
    union all
    from (from routed_flows where is_gated(mode)) anti join gate_paths using (origin, destination)
),

unordered as (
    select
        day_type, period, mode, route_id, direction, stop_id,
        total(people * is_boarding::int) as boardings,
        0 as continuing,
        total(people * (not is_boarding)::int) as alightings,
        bit_or(seen) as seen,
        false as is_assigned
    from (select *, unnest([origin, destination]) as station, unnest([true, false]) as is_boarding from unplaced)
    left join stations using (station)
    group by day_type, period, mode, route_id, direction, stop_id
)

select
    day_type, period, mode, route_id, route_name, direction, sequence, stop_id, next_stop, is_assigned,
    ifnull(name, stop_id) as stop_name,
    round(boardings * weight, 6) as boardings,
    round(continuing * weight, 6) as continuing_boardings,
    round(alightings * weight, 6) as alightings,
    round(load * weight, 6) as load,
    round(shared * weight, 6) as shared_out_load,
    if(exists (from rider_segments where segment in ('commuter', 'non_commuter')), round(commuters * weight, 6), null)
        as commuter_load,
    bit_count((ifnull(seen, 0) >> 64)::ubigint)::int + bit_count((ifnull(seen, 0) % (1::uhugeint << 64))::ubigint) as riders
from (from ordered union all by name from unordered)
inner join (select distinct day_type, weight from complete_days) using (day_type)
left join (select route_id, min(route_name) as route_name from pattern_stops group by route_id) using (route_id)
left join (select stop_id, name from stops) using (stop_id)
order by day_type, route_id, direction, period, sequence, stop_id, mode
