-- The month's counts, with routes and stops as the fares spell them.
create or replace temp table counted_routes as
with fared as (select distinct is_gated(mode) as source, route_id as spelled from cells where route_id is not null),

fare_matches as (from fared inner join route_names('route_stops') using (spelled)),

names as (
    select 'fares' as spelling, spelled, spelled as fare_route from fared
    union
    select listed.spelling, listed.spelled, fares.spelled
    from route_names('route_stops') as listed inner join best_spellings('fare_matches') as fares using (route_id)
),

matches as (select 'counts' as source, * from names where spelled in (select route_id from boarding_counts))

-- One name may stand for several of the fares' routes.
select spelled, spelling, fare_route, string_agg(fare_route, ' + ') over named as label
from best_spellings('matches')
window named as (partition by spelled order by fare_route rows between unbounded preceding and unbounded following);

create or replace temp table counts as
with stations as (
    -- Where the fares name a station and not its platform, a count at the platform is part of the station's.
    select stop_id, parent_station
    from stops semi join cells on cells.stop_id = parent_station anti join cells as own on own.stop_id = stops.stop_id
),

respelled as (
    select
        service_date,
        {route_id: ifnull(label, route_id), stop_id: ifnull(parent_station, stop_id)} as place,
        (parent_station is not null, spelling) as reading,
        exact(boardings) as boardings
    from boarding_counts
    left join (select distinct spelled, spelling, label from counted_routes) on spelled = route_id
    left join stations using (stop_id)
)

-- The parts of a place add up, but two spellings of it are one count.
select service_date, place, arg_min(boardings, reading) as boardings
from (select service_date, place, reading, sum(boardings) as boardings from respelled group by all)
group by service_date, place;
