create or replace temp macro mean_of(x) as round(avg(x::decimal(18, 9)), 6);
create or replace temp macro spread_of(x) as round(stddev_samp(x), 4);

with scoped as (
    select 'home' as scope, home_zone as zone, home_zone_name as zone_name, * from commutes
    union all
    select 'work', work_zone, work_zone_name, * from commutes
    union all
    select 'city', null, null, * from commutes
),

-- Figures of only some of a zone's commuters would be those of the modes that record arrivals.
zones as (
    select
        scope,
        zone,
        zone_name,
        count(*) as commuters,
        count(*) filter (pattern = 'full_week') as full_week,
        count(*) filter (pattern = 'hybrid') as hybrid,
        count(*) filter (pattern = 'shift') as shift,
        count(*) filter (pattern = 'one_way') as one_way,
        mean_of(days_per_week) as days_per_week,
        spread_of(days_per_week) as days_per_week_sd,
        mean_of(columns('^(mon|tues|wednes|thurs|fri|satur|sun)day$')),
        count(transfers) as with_journeys,
        count(*) filter (transfers >= 1) as transferring,
        count(minutes) as with_minutes,
        getvariable('min_timed_share') * with_journeys as enough,
        transferring / nullif(with_journeys, 0) as transfer_share,
        if(count(distance_m) >= enough, median(distance_m), null) as median_distance_m,
        with_minutes > 0 and with_minutes >= enough as is_timed,
        {
            median_minutes: median(minutes),
            mean_minutes: mean_of(minutes),
            minutes_sd: spread_of(minutes),
            estimated_share: mean_of(estimated_share),
            share_within_45: avg((minutes <= 45)::int),
            share_over_60: avg((minutes > 60)::int),
            bands: histogram(least(greatest(ceil(minutes / 5), 1), 25)::integer) filter (minutes is not null)
        } as times
    from scoped
    group by scope, zone, zone_name
)

select
    *,
    if(is_timed, [ifnull(bands[band::integer], 0) for band in generate_series(1, 25)], null) as minutes_histogram
from (select * exclude (times), unnest(if(is_timed, times, null)) from zones)
order by scope, commuters desc, zone
