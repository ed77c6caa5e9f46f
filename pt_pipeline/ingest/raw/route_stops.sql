-- Every pattern of each edition of the network. A list that gives a route's order overrules the feeds.
create or replace temp table numbered_patterns as
with listed_patterns as (
    select
        delivery, route_id, min(route_name) as route_name, direction,
        list(stop_id order by sequence) as stop_ids
    from judged_route_stops
    where outcome is null
    group by delivery, route_id, direction
),

patterns as (
    from listed_patterns
    union all by name
    select *, delivery as feed from feed_patterns anti join listed_patterns using (route_id)
),

in_force as (
    select * replace ([own_id(id, label, clashing) for id in stop_ids] as stop_ids)
    from patterns join editions_with_clashes using (delivery)
    where not is_corrected
)

select
    valid_from, valid_to, route_id, min(route_name) as route_name, direction, stop_ids,
    row_number() over (
        partition by valid_from, route_id order by direction, len(stop_ids) desc, stop_ids
    ) as pattern,
    min(min(feed)) over same_id < max(max(feed)) over same_id as is_ambiguous,
    min(route_mode) as mode,
    arg_max(no_pickup, rank) as no_pickup,
    arg_max(no_drop_off, rank) as no_drop_off,
    min(calendar_start) as calendar_start,
    if(count(*) = 1, min(calendar), null) as calendar,
    flatten(list(trip_ids order by rank)) as trip_ids
from in_force
group by valid_from, valid_to, route_id, direction, stop_ids
window same_id as (partition by valid_from, route_id);

select
    route_id, route_name, direction, pattern, sequence, stop_ids[sequence] as stop_id,
    list_contains(no_pickup, sequence) is not true as can_board,
    list_contains(no_drop_off, sequence) is not true as can_alight,
    is_ambiguous is true as is_ambiguous, valid_from, valid_to
from (select *, generate_subscripts(stop_ids, 1) as sequence from numbered_patterns)
