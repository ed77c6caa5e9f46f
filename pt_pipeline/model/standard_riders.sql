-- The adults' indicators as they would be in a standard month: 30 days, of which five in seven are working days.
-- A holiday week would otherwise look like a turn to hybrid working.
create or replace temp macro rescaled(on_working_days, working_share) as
    coalesce(on_working_days * 5 / 7 / nullif(working_share, 0), 0)
    + coalesce((1 - on_working_days) * 2 / 7 / nullif(1 - working_share, 0), 0);

-- A routine is taken to fall on working days, as far as the rider travelled on enough of them.
create or replace temp macro routine(day_rate, working_day_rate, working_share) as
    day_rate * rescaled(least(working_day_rate / nullif(day_rate, 0), 1), working_share);

create or replace temp view standard_riders as
with months as (
    select month, count(*) as days, avg(is_working_day::int) as working_share
    from service_days where status <> 'no_service'
    group by month
),

adults as (
    select
        *,
        rescaled(coalesce(working_day_share, working_share), working_share) as factor,
        atd * working_day_share / days as working_day_rate
    from riders inner join months using (month)
    where is_classifiable
)

select
    * replace (
        atd * factor * 30 / days as atd,
        ant * factor * 30 / days as ant,
        routine(anchor_day_rate, working_day_rate, working_share) as anchor_day_rate,
        routine(away_day_rate, working_day_rate, working_share) as away_day_rate,
        routine(one_way_day_rate, working_day_rate, working_share) as one_way_day_rate,
        working_day_share * rescaled(1, working_share) / nullif(factor, 0) as working_day_share
    )
from adults
