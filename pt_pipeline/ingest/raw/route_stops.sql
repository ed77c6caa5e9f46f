-- Every pattern of each edition of the network. A list that gives a route's order overrules the feeds.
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

numbered as (
    select
        valid_from, valid_to, route_id, min(route_name) as route_name, direction, stop_ids,
        row_number() over (
            partition by valid_from, route_id order by direction, len(stop_ids) desc, stop_ids
        ) as pattern,
        min(min(feed)) over same_id < max(max(feed)) over same_id as is_ambiguous
    from patterns join editions using (delivery)
    where not is_corrected
    group by valid_from, valid_to, route_id, direction, stop_ids
    window same_id as (partition by valid_from, route_id)
)

select
    route_id, route_name, direction, pattern,
    generate_subscripts(stop_ids, 1) as sequence, unnest(stop_ids) as stop_id,
    is_ambiguous is true as is_ambiguous, valid_from, valid_to
from numbered
