with rider_days as materialized (from commuter_days()),

estimated_rides as (
    select
        ride.*,
        straight_m * coalesce(on_route.minutes_per_m, in_band.minutes_per_m, on_mode.minutes_per_m) as likely_minutes,
        straight_m * coalesce(on_route.detour, in_band.detour, on_mode.detour, 1) as likely_m,
        -- Every ride has one time at least, so only the first ride's start or the last one's end can be missing.
        (stage = 1 and board_time is null) or (stage = stages and alight_time is null) as is_untimed
    from work_rides(rider_days) as ride
    left join paces as on_route
        on on_route.mode = ride.mode and on_route.route_id = ride.route_id and on_route.band = ride.band
    left join (from paces where route_id is null) as in_band on in_band.mode = ride.mode and in_band.band = ride.band
    left join (from paces where band is null) as on_mode on on_mode.mode = ride.mode
),

journeys as (
    select
        rider_id,
        stages - 1 as transfers,
        bool_or(is_untimed) as is_estimated,
        minutes_between(service_date::timestamp, depart_time)
            - ifnull(max(likely_minutes) filter (stage = 1 and board_time is null), 0) as departure,
        if(
            bool_or(is_untimed and likely_minutes is null),
            null,
            minutes_between(depart_time, max(greatest(start_time, alight_time))) + sum(if(is_untimed, likely_minutes, 0))
        ) as minutes,
        if(count(ifnull(ride_m, likely_m)) = stages, sum(ifnull(ride_m, likely_m)::bigint), null) as distance_m
    from estimated_rides
    group by rider_id, service_date, depart_time, stages
),

-- A median of only some of the journeys would be that of the modes that record arrivals.
usual_journeys as (
    select
        rider_id,
        count(*) as journeys,
        if(count(minutes) >= getvariable('min_timed_share') * count(*), median(minutes), null) as minutes,
        avg(is_estimated::int) as estimated_share,
        if(count(distance_m) >= getvariable('min_timed_share') * count(*), median(distance_m), null) as distance_m,
        median(transfers) as transfers,
        quantile_disc(departure, 0.5) as departure,
        list(departure) as departures
    from journeys
    group by rider_id
),

months as (
    select
        rider_id,
        bit_or(if(is_commute, day_bit(service_date), 0) | if(ends_night, day_bit(service_date) >> 1, 0)) as commuted,
        ifnull(list_bit_or(list_filter(getvariable('weeks'), lambda week: week & commuted = 0)), 0) as away
    from rider_days
    group by rider_id
    having commuted <> 0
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
            or len(list_filter(departures, lambda other: abs(other - departure) > 180)) >= greatest(commute_days / 4, 2)
            or (days_off_worked >= 0.75 and working_days_rested >= 1) then 'shift'
        when ifnull(weeks.days_per_week, stays_per_week) >= 3.5 then 'full_week'
        else 'hybrid'
    end as pattern,
    -- With no day commuted, the days with a long stay somewhere are all that there is to go by.
    coalesce(days_per_week, round(stays_per_week, 2), 0) as days_per_week,
    weeks.* exclude (rider_id, days_per_week),
    ifnull(journeys, 0) as journeys,
    time '00:00' + to_minutes(round(departure)::integer) as depart_time,
    len(list_filter(departures, lambda other: abs(other - departure) <= 60)) / greatest(journeys, commute_days)
        as usual_time_share,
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
where is_in_range(rider_id)
order by rider_id
