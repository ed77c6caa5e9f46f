create or replace temp table commuters as
select
    rider_id,
    home_stop,
    home_lat,
    home_lon,
    anchor_stop as work_stop,
    anchor_lat as work_lat,
    anchor_lon as work_lon,
    one_way_day_rate > anchor_day_rate as is_one_way,
    least(7 * greatest(anchor_day_rate + one_way_day_rate, away_day_rate), 7) as stays_per_week
from rider_segments inner join indicators using (rider_id)
where segment = 'commuter';

-- The days of a range of commuters, each with its journey to work if it has one.
create or replace temp macro commuter_days() as table
with chains as (
    select
        *,
        struct_pack(depart_time, arrive_time, stages, origin_stop, destination_stop) as journey,
        (
            origin_stop = work_stop or metres_between(lat, lon, work_lat, work_lon) < least(
                getvariable('place_diameter_m') / 2, metres_between(lat, lon, home_lat, home_lon)
            )
        ) is true as leaves_work
    from completed_chains
    inner join commuters using (rider_id)
    left join stop_numbers on stop_id = origin_stop
    where is_in_range(rider_id)
),

days as (
    select
        rider_id,
        service_date,
        count(*) = 1 and bool_or(is_one_way) as is_one_way,
        arg_min(journey, depart_time) filter (purpose = 'work') as to_work,
        arg_min(journey, depart_time) filter (purpose is null and not leaves_work) as to_unknown,
        min(depart_time) filter (leaves_work) as first_left,
        max(depart_time) filter (leaves_work) as last_left,
        max(depart_time) filter (leaves_work or (work_stop is null and origin_stop is null)) as last_perhaps_left,
        to_minutes(round(60 * getvariable('long_stay_hours'))::integer) as long_stay,
        -- Whoever begins the day by leaving work, before 10:00, began work the day before.
        (first_left = min(depart_time) and first_left < service_date + interval 10 hours) is true as ends_night
    from chains
    group by rider_id, service_date
),

judged as (
    select
        *,
        first_left > to_work.depart_time and last_left < to_work.depart_time + long_stay as is_errand,
        to_work.depart_time between first_left and first_left + long_stay as is_back_from_lunch,
        case
            when to_work is not null and is_errand is not true and is_back_from_lunch is not true then to_work
            when to_work is null and last_perhaps_left >= to_unknown.depart_time + long_stay then to_unknown
        end as journey
    from days
)

select
    rider_id,
    service_date,
    ends_night,
    is_one_way or journey is not null
        or (is_errand is not true and last_left >= service_date + interval 10 hours) as is_commute,
    unnest(journey)
from judged;

-- The rides of those journeys. An end that one lacks is taken from its neighbour, the journey, or home and work.
create or replace temp macro work_rides(days) as table
with journeys as (select * exclude (ends_night, is_commute) from query_table(days) where stages is not null),

rides as (
    select
        *,
        coalesce(board_stop, if(stage = 1, ifnull(origin_stop, home_stop), previous_stop)) as from_stop,
        coalesce(alight_stop, if(stage = stages, ifnull(destination_stop, work_stop), next_stop)) as to_stop
    from rides_of(journeys) inner join commuters using (rider_id)
)

select
    rides.*,
    nullif(metres_between(here.lat, here.lon, there.lat, there.lon), 0) as straight_m,
    floor(2 * log2(straight_m))::integer as band
from rides
left join stop_numbers as here on here.stop_id = from_stop
left join stop_numbers as there on there.stop_id = to_stop;
