create or replace temp table usual_journeys as from described;

with months as (
    select
        rider_id,
        commuted,
        ifnull(list_bit_or(list_filter(getvariable('weeks'), lambda week: week & commuted = 0)), 0) as away
    from usual_journeys
    where commuted <> 0
),

-- A weekday that was never observed is taken to be like the others of its kind.
weekday_shares as (
    select
        rider_id,
        weekday,
        name,
        is_working_weekday,
        if(days = 0, null, bit_count(days & commuted) / greatest(bit_count(days & ~away), 1)) as share,
        coalesce(share, avg(share::decimal(12, 9)) over (partition by rider_id, is_working_weekday), 0) as likely_share
    from months cross join weekdays
),

weeks as (
    select
        rider_id,
        round(sum(likely_share::decimal(12, 9)), 2) as days_per_week,
        sum(likely_share::decimal(12, 9)) filter (not is_working_weekday) as days_off_worked,
        sum(1 - likely_share::decimal(12, 9)) filter (is_working_weekday) as working_days_rested,
        string_agg(name, ' ' order by weekday) filter (share >= 0.5) as weekdays,
        max(share) filter (weekday = 1) as monday,
        max(share) filter (weekday = 2) as tuesday,
        max(share) filter (weekday = 3) as wednesday,
        max(share) filter (weekday = 4) as thursday,
        max(share) filter (weekday = 5) as friday,
        max(share) filter (weekday = 6) as saturday,
        max(share) filter (weekday = 7) as sunday
    from weekday_shares
    group by rider_id
)

select
    rider_id,
    home_stop,
    home.zone as home_zone,
    home.zone_name as home_zone_name,
    work_stop,
    work.zone as work_zone,
    work.zone_name as work_zone_name,
    case
        when is_one_way then 'one_way'
        when (departure not between 4 * 60 and 14 * 60 and journeys >= commute_days / 3)
            or far_departures >= greatest(commute_days / 4, 2)
            or (days_off_worked >= 0.75 and working_days_rested >= 1) then 'shift'
        when ifnull(weeks.days_per_week, stays_per_week) >= 3.5 then 'full_week'
        else 'hybrid'
    end as pattern,
    -- With no day commuted, the days with a long stay somewhere are all that there is to go by.
    coalesce(days_per_week, round(stays_per_week, 2), 0) as days_per_week,
    weeks.* exclude (rider_id, days_per_week),
    ifnull(journeys, 0) as journeys,
    time '00:00' + to_minutes(round(departure)::integer) as depart_time,
    if(journeys > 0, near_departures / greatest(journeys, commute_days), null) as usual_time_share,
    round(minutes, 1) as minutes,
    if(minutes is null, null, estimated_share) as estimated_share,
    distance_m,
    metres_between(home_lat, home_lon, work_lat, work_lon) as straight_m,
    transfers
from commuters
left join weeks using (rider_id)
left join (select rider_id, bit_count(commuted) as commute_days from months) using (rider_id)
left join usual_journeys using (rider_id)
left join stop_zones as home on home.stop_id = home_stop
left join stop_zones as work on work.stop_id = work_stop
