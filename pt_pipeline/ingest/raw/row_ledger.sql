-- Every data row of every delivery, counted once, under the last thing that happened to it.
with days_to_build as (
    select delivery, service_date, rows from counts where outcome is null
),

-- A stored day that no longer has the delivery's count of rows is out of date.
built_days as (
    select delivery, service_date from days_to_build
    semi join (select delivery, service_date, sum(rows) as rows from daily_outcomes group by all)
        using (delivery, service_date, rows)
),

entries as (
    select delivery, outcome, is_unreadable, rows from counts where outcome is not null
    union all
    select delivery, outcome, false, rows
    from daily_outcomes semi join built_days using (delivery, service_date)
    union all
    select
        delivery, if(service_date in (select service_date from failed_days), 'day_failed', 'day_not_built'),
        false, rows
    from days_to_build anti join built_days using (delivery, service_date)
    union all
    -- These were counted as kept when their file was read.
    select delivery, outcome, outcome = 'conflicting', 1 from not_merged
    union all
    select delivery, 'kept', false, -1 from not_merged
)

select source, file, outcome, sum(entries.rows) as rows, first_day, last_day, delivery, is_unreadable
from entries join listed_deliveries using (delivery)
group by source, file, outcome, first_day, last_day, delivery, is_unreadable
having sum(entries.rows) > 0
order by source, file, delivery, outcome
