-- A cell is a route at a stop. A control is what was counted, and its members are the cells that it covers.
create or replace temp table daily_fares as
with fares as (
    select service_date, day_type, weight, route_id, board_stop as stop_id, sum(passengers) as boardings
    from calibrated_stages inner join complete_days using (service_date)
    where exists (from boarding_counts)
    group by all
),

routes as (
    select
        *,
        sum(boardings) over route as on_route,
        sum(boardings) filter (stop_id is not null) over route as at_known_stops
    from fares
    window route as (partition by service_date, route_id)
)

-- Fares with no stop are spread over their route's stops, or a stop's count would make up for them again.
select * replace (boardings * on_route / ifnull(at_known_stops, on_route) as boardings)
from routes
where stop_id is not null or at_known_stops is null;

create or replace temp table cells as
select
    row_number() over (order by day_type, route_id, stop_id) - 1 as cell,
    day_type,
    route_id,
    stop_id,
    sum((boardings * weight)::decimal(24, 9))::double as boardings
from daily_fares
group by day_type, route_id, stop_id;

-- The three kinds of count that may cover a route at a stop.
create or replace temp macro counts_covering(route, stop) as [
    place for place in [
        {route_id: null, stop_id: stop},
        if(route is null or stop is null, null, {route_id: route, stop_id: stop}),
        {route_id: route, stop_id: null}
    ] if coalesce(place.route_id, place.stop_id) is not null
];

-- A count is compared with the fares of the days on which it was taken.
create or replace temp table controls as
with fares as (
    select service_date, place, sum(boardings::decimal(24, 9)) as fares
    from (select *, unnest(counts_covering(route_id, stop_id)) as place from daily_fares)
    group by service_date, place
),

counts as (
    select *, {route_id: route_id, stop_id: stop_id} as place
    from boarding_counts inner join complete_days using (service_date)
)

select
    row_number() over (order by day_type, place) as control,
    day_type,
    place,
    case when place.route_id is null then 'stop' when place.stop_id is null then 'route' else 'route_stop' end
        as kind,
    count(*) as days,
    avg(boardings::decimal(28, 9)) as counted,
    avg(ifnull(fares, 0)) as fares
from counts left join fares using (service_date, place)
group by day_type, place;

create or replace temp table members as
select control, cell
from (select *, unnest(counts_covering(route_id, stop_id)) as place from cells)
inner join controls using (day_type, place);
