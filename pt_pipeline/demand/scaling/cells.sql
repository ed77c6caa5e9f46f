-- Sums of exact numbers do not depend on the order in which threads add them.
create or replace temp macro exact(boardings) as boardings::decimal(28, 9);
create or replace temp macro mean_factor(factor, weight) as
    list_sum(list_sort(list(factor * weight))) / nullif(list_sum(list_sort(list(weight))), 0);

-- A cell is a route at a stop. Fares that lack either are spread over cells, or a count would make up for them again.
create or replace temp table daily_fares as
with fares as (
    select
        service_date, day_type, weight, mode, route_id, board_stop as stop_id,
        sum(passengers) as own,
        board_stop is not null as has_stop,
        -- A ride from a gate needs no route.
        route_id is not null or (is_gated(mode) and has_stop) as has_route
    from calibrated_stages inner join complete_days using (service_date)
    where exists (from boarding_counts)
    group by all
),

-- A fare with no stop goes to its route's cells, one with no route to its stop's, and one with neither to all.
spread as (
    select
        *,
        sum(own) filter (has_route) over route / sum(own) filter (has_route and has_stop) over route as by_route,
        sum(own) filter (has_stop) over stop / sum(own) filter (has_route and has_stop) over stop as by_stop,
        sum(own) over whole / sum(own) filter (has_route or has_stop) over whole as by_mode
    from fares
    window
        whole as (partition by service_date, mode),
        route as (partition by service_date, mode, route_id),
        stop as (partition by service_date, mode, stop_id)
),

kept as (
    select *, own * (ifnull(by_route, 1) + ifnull(by_stop, 1) - 1) * ifnull(by_mode, 1) as boardings
    from (from spread where has_route or has_stop or by_mode is null)
    where has_route = has_stop or if(has_route, by_route, by_stop) is null
)

-- A route with no known stop stays a cell, and counts by stop take it to be spread over its mode's stops.
-- So too for a stop with no known route.
select
    *,
    sum(exact(boardings)) over whole / sum(exact(boardings)) filter (has_stop) over whole as for_stops,
    sum(exact(boardings)) over whole / sum(exact(boardings)) filter (has_route) over whole as for_routes
from kept
window whole as (partition by service_date, mode);

create or replace temp table cells as
select
    row_number() over (order by day_type, mode, route_id, stop_id) - 1 as cell,
    day_type, mode, route_id, stop_id, has_route, has_stop,
    sum(exact(own * weight))::double as own,
    sum(exact(boardings * weight))::double as boardings
from daily_fares
group by day_type, mode, route_id, stop_id, has_route, has_stop;
