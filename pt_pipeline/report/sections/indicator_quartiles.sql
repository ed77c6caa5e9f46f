-- The quartiles of each indicator in each segment. Counting rounded values first keeps the memory small
-- however many riders there are, and unlike an approximate quantile does not depend on the order of rows.
with days_seen as (
    select rider_id, count(distinct service_date) as days
    from travel_chains semi join (from service_days where status = 'complete') using (service_date)
    where is_travel and not getvariable('is_scaled')
    group by rider_id
),

riders as (
    select
        segment,
        if(getvariable('is_scaled'), atd, days) as atd,
        if(getvariable('is_scaled'), ant, chains) as ant,
        odcn::double as odcn,
        rc,
        dtc::double as dtc,
        tpf,
        tse
    from indicators
    join rider_segments using (rider_id)
    left join days_seen using (rider_id)
    where chains > 0 and not is_flagged
),

counted as (
    select segment, indicator, round(value, 2) as rounded, count(*) as riders
    from riders unpivot (value for indicator in (atd, ant, odcn, rc, dtc, tpf, tse))
    group by segment, indicator, rounded
),

ranked as (
    select
        *,
        sum(riders) over (partition by segment, indicator order by rounded)
            / sum(riders) over (partition by segment, indicator) as reached
    from counted
)

select
    segment,
    indicator,
    min(rounded) filter (reached >= 0.25) as lower,
    min(rounded) filter (reached >= 0.5) as median,
    min(rounded) filter (reached >= 0.75) as upper
from ranked
group by segment, indicator
having sum(riders) >= getvariable('min_group_riders')
order by segment, indicator
