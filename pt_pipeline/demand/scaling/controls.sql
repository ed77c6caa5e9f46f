-- A control is what was counted, and its members are the cells that it covers:
-- by their route or a name that it shares, by their stop or its station, or by both.
create or replace temp table covers as
with routes as (
    select cell, unnest(list_append(list_distinct([route_id, label]), null)) as route_id
    from cells left join (from counted_routes where label <> fare_route) on fare_route = route_id
),

places as (
    select cell, unnest(list_append(list_distinct([stop_id, parent_station]), null)) as stop_id
    from cells left join stops using (stop_id)
)

select distinct cell, {route_id: route_id, stop_id: stop_id} as place
from routes inner join places using (cell)
where place in (select place from counts);

-- A count is compared with the fares of the complete days on which it was taken. With none, it goes unused.
create or replace temp table controls as
with fares as (
    select
        service_date,
        place,
        sum(exact(daily.boardings * case
            when place.route_id is null then for_stops when place.stop_id is null then for_routes else 1
        end)) as fares
    from daily_fares as daily
    inner join cells
        on (cells.day_type, cells.mode, cells.route_id, cells.stop_id)
            is not distinct from (daily.day_type, daily.mode, daily.route_id, daily.stop_id)
    inner join covers using (cell)
    group by service_date, place
),

days as (select service_date, status, if(is_working_day, 'working', 'off') as day_type from service_days)

select
    row_number() over (order by day_type, place) as control,
    day_type,
    place,
    -- Controls of one kind share no cell. Stops come before routes, and the wider before the narrower.
    3 * case when place.route_id is null then 0 when place.route_id in (select route_id from cells) then 2 else 1 end
        + case when place.stop_id is null then 0 when place.stop_id in (select parent_station from stops) then 1 else 2 end
        as kind,
    count(*) filter (status = 'complete') as days,
    ifnull(avg(boardings) filter (status = 'complete'), avg(boardings)) as counted,
    ifnull(avg(ifnull(fares, 0)) filter (status = 'complete'), 0) as fares
from counts inner join days using (service_date) left join fares using (service_date, place)
group by day_type, place;

create or replace temp table members as
select control, cell, kind, place, counted / fares as ratio
from covers inner join cells using (cell) inner join controls using (day_type, place)
where fares > 0;

-- A cell with no stop starts from the mean ratio of its mode's stops, and one with no route from that of its routes.
create or replace temp table starts as
with ratios as (
    select
        cell,
        arg_max(ratio, kind) filter (place.route_id is null) as stop_ratio,
        arg_max(ratio, kind) filter (place.stop_id is null) as route_ratio
    from members
    group by cell
),

means as (
    select
        day_type,
        mode,
        mean_factor(ifnull(stop_ratio, 1), boardings * has_stop::int) as of_stops,
        mean_factor(ifnull(route_ratio, 1), boardings * has_route::int) as of_routes
    from cells left join ratios using (cell)
    group by day_type, mode
)

select cell, boardings, ifnull(case when not has_stop then of_stops when not has_route then of_routes end, 1) as scale
from cells inner join means using (day_type, mode);
