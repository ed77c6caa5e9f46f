-- The first rows of each file that were set aside for each reason.
with set_aside as (
    select delivery, row, outcome, detail from unread
    union all by name
    select delivery, row, 'outside_dates' as outcome from outside
    union all by name
    select delivery, unnest(listed_rows) as row, outcome from daily_outcomes
    where service_date between getvariable('first') and getvariable('last')
    union all by name
    select delivery, row, outcome from not_merged
),

last_listed as (
    select delivery, outcome, list_max(min(row, getvariable('max_listed_rows'))) as last_row
    from set_aside
    group by delivery, outcome
)

select source, file, row, outcome as reason, detail, delivery
from set_aside join last_listed using (delivery, outcome) join listed_deliveries using (delivery)
where row <= last_row
order by source, file, delivery, row
