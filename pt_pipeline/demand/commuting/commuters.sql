create or replace temp table commuters as
select
    rider_id,
    home_stop,
    home_lat,
    home_lon,
    anchor_stop as work_stop,
    anchor_lat as work_lat,
    anchor_lon as work_lon,
    (one_way_day_rate > anchor_day_rate) is true as is_one_way,
    least(7 * greatest(anchor_day_rate + one_way_day_rate, away_day_rate), 7) as stays_per_week
from rider_segments inner join indicators using (rider_id)
where segment = 'commuter';

select commuters.* exclude (stays_per_week) replace (home.number as home_stop, work.number as work_stop)
from commuters
left join stop_numbers as home on home.stop_id = home_stop
left join stop_numbers as work on work.stop_id = work_stop
order by rider_id
