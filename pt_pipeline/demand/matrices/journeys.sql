-- The month's journeys: `whole_journeys`, with a rider and both ends, and `open_journeys`, the rest.
-- Amounts are decimals, whose sums do not depend on the order of the rows.
create or replace temp macro amount(trips) as trips::decimal(18, 9);

-- A journey takes the mean factor of its rides. After the first ride, that is the factor of the whole route.
create or replace temp table chain_scales as
with chains as not materialized (
    select service_date, rider_id, depart_time, day_type, origin_stop, stages, modes, ifnull(routes, '') as routes
    from travel_chains inner join complete_days using (service_date)
    where exists (from boarding_scales)
),

rides as (
    select
        *,
        if(stage = 1, origin_stop, null) as stop_id,
        split_part(modes, '>', stage) as mode,
        nullif(nullif(split_part(routes, '>', stage), '?'), '') as route_id
    from (
        select *, unnest(generate_series(1, stages)) as stage
        from (select distinct day_type, origin_stop, stages, modes, routes from chains)
    )
),

kinds as (
    select rides.day_type, origin_stop, stages, modes, routes, avg(amount(ifnull(scale, 1))) as scale
    from rides left join boarding_scales as scales
        on (scales.day_type, scales.mode, scales.route_id, scales.stop_id)
            is not distinct from (rides.day_type, rides.mode, rides.route_id, rides.stop_id)
    group by all
)

select service_date, rider_id, depart_time, avg(amount(scale)) as scale
from chains inner join kinds
    on (chains.day_type, chains.origin_stop, chains.stages, chains.modes, chains.routes)
        is not distinct from (kinds.day_type, kinds.origin_stop, kinds.stages, kinds.modes, kinds.routes)
where scale <> 1
group by all;

create or replace temp view weighed_chains as
select
    completed_chains.*,
    day_type,
    period_of(depart_time) as period,
    origin_stop is not null and destination_stop is not null as is_whole,
    amount(ifnull(scale, 1)) as all_trips,
    if(commuters.rider_id is null, 0, all_trips) as commuter_trips
from completed_chains
inner join complete_days using (service_date)
left join chain_scales using (service_date, rider_id, depart_time)
left join (select rider_id from rider_segments where segment = 'commuter') as commuters using (rider_id);

-- Each person on a ride but the card's holder makes a journey of that one ride.
create or replace temp table riderless as
with rides as (
    select
        day_type,
        period_of(coalesce(board_time, tap_time)) as period,
        mode,
        route_id,
        board_stop,
        alight_stop,
        sum(riderless_passengers) as people
    from riderless_rides inner join complete_days using (service_date)
    group by all
)

select
    rides.day_type,
    period,
    board_stop as origin_stop,
    alight_stop as destination_stop,
    {line: line_of(rides.mode, rides.route_id), stop_id: null::varchar} as origin_ride,
    origin_ride as destination_ride,
    amount(people) as fare_trips,
    amount(people) as riderless_trips,
    amount(people * ifnull(scale, 1)) as all_trips
from rides left join boarding_scales as scales
    on (scales.day_type, scales.mode, scales.route_id, scales.stop_id)
        is not distinct from (rides.day_type, rides.mode, rides.route_id, board_stop);

create or replace temp view whole_journeys as
select
    day_type,
    period,
    purpose,
    origin_stop,
    destination_stop,
    (destination_source in ('recorded', 'gps'))::int as recorded_trips,
    1 - recorded_trips as inferred_trips,
    amount(1) as fare_trips,
    all_trips,
    commuter_trips
from weighed_chains
where is_whole;

create or replace temp table open_journeys as
select
    day_type,
    period,
    purpose,
    origin_stop,
    destination_stop,
    if(origin_stop is null, origin_ride, null) as origin_ride,
    if(destination_stop is null, destination_ride, null) as destination_ride,
    amount(count(*)) as fare_trips,
    amount(0) as riderless_trips,
    amount(sum(all_trips)) as all_trips,
    amount(sum(commuter_trips)) as commuter_trips
from weighed_chains left join end_rides using (rider_id, depart_time)
where not is_whole
group by all;

insert into open_journeys by name from riderless;
