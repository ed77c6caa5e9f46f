create or replace temp table gate_stations as
select distinct unnest([origin, destination]) as station from flows where is_gated(mode);

-- A month that saw two editions of the network has the rows of both where the older pattern is longer.
create or replace temp table pattern_stops as
select
    route_id, route_name, direction, pattern, stop_id, station,
    row_number() over (partition by route_id, pattern order by sequence) as place
from (from route_stops qualify rank() over (partition by route_id, pattern order by valid_from desc) = 1)
inner join stop_numbers using (stop_id);

-- The network's routes by the names that the fares give them.
create or replace temp table spellings as
with matches as (
    select 'fares' as source, *
    from route_names('pattern_stops')
    where spelled in (select route_id from flows where not is_gated(mode))
)

select spelled, route_id from best_spellings('matches');

-- A route that is listed one way gets a way back, if a fifth of its rides go against the list.
-- Gate rides say so only if no other line runs that way.
insert into pattern_stops by name
with one_way as (
    from pattern_stops
    window route as (partition by route_id)
    qualify count(*) filter (place = 1) over route = 1
        and arg_min(station, place) over route <> arg_max(station, place) over route
),

rides as (
    select boarding.route_id, mode, origin, destination, people, boarding.place > alighting.place as is_against
    from flows
    inner join one_way as boarding on boarding.station = origin
    inner join one_way as alighting on alighting.station = destination and alighting.route_id = boarding.route_id
    where is_gated(mode) or (flows.route_id, boarding.route_id) in (select (spelled, route_id) from spellings)
),

offered as (
    select distinct origin, destination
    from (select distinct origin, destination from rides where is_against and is_gated(mode))
    inner join pattern_stops as boarding on boarding.station = origin
    inner join pattern_stops as alighting
        on alighting.station = destination and alighting.route_id = boarding.route_id
        and alighting.pattern = boarding.pattern and alighting.place > boarding.place
),

two_way as (
    select route_id
    from rides left join offered using (origin, destination)
    group by route_id
    having total(people * (is_against and offered.origin is null)::int) > total(people) / 5
)

select * replace ('reverse' as direction, -pattern as pattern, max(place) over (partition by route_id) + 1 - place as place)
from one_way semi join two_way using (route_id);

-- A way is one direction of a route.
create or replace temp table pattern_stops as
select *, dense_rank() over (order by route_id, direction) as way from pattern_stops;
