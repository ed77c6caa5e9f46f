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

-- The rides of each day's first journey to work, for a range of riders. A later one is a return from lunch.
-- An end that a ride lacks is taken from its neighbour, from the journey, or from home and work.
create or replace temp macro work_rides() as table
with journeys as (
    select rider_id, service_date, unnest(arg_min(journey, depart_time))
    from (
        select *, struct_pack(depart_time, arrive_time, stages, origin_stop, destination_stop) as journey
        from completed_chains semi join commuters using (rider_id)
        where is_in_range(rider_id) and purpose = 'work'
    )
    group by rider_id, service_date
),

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
