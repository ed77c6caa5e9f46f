-- A range of riders' chains, each rider's in order of departure. No two of a rider's day depart together.

-- Riders change line unseen behind gates, so there all routes count as one.
create or replace temp macro line_key(mode, route) as (hash(if(is_gated(mode), '', route)) >> 49)::smallint;

select
    rider_id,
    (service_date - getvariable('month'))::tinyint as day,
    depart_time,
    arrive_time,
    list_position(getvariable('card_types'), card_type)::tinyint - 1 as card_type,
    stages,
    is_travel,
    ifnull(origin.number, -1) as origin_stop,
    ifnull(destination.number, -1) as destination_stop,
    list_position(
        getvariable('sources'), if(destination.number is null, 'missing', ifnull(destination_source, 'recorded'))
    )::tinyint - 1 as destination_source,
    (100 * destination_confidence)::tinyint as percent,
    distance_m,
    heading_deg,
    if(routes is null, -1, hash(routes) >> 33)::int as routes,
    if(stages = 1, line_key(modes, routes), line_key(split_part(modes, '>', 1), split_part(routes, '>', 1)))
        as first_route,
    if(stages = 1, first_route, line_key(split_part(modes, '>', -1), split_part(routes, '>', -1))) as last_route
from travel_chains
left join stop_numbers as origin on origin.stop_id = travel_chains.origin_stop
left join stop_numbers as destination on destination.stop_id = travel_chains.destination_stop
where rider_id between getvariable('first_rider')::ubigint and getvariable('last_rider')::ubigint
    and rider_id not in (from mostly_shared_numbers)
order by rider_id, day, depart_time
