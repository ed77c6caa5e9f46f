-- Days in a row that have the same trouble share a line.
with troubled as (
    select
        service_date,
        status,
        if(step = note, note, nullif(concat_ws(' ', step, note), '')) as why,
        day(service_date) - row_number() over (partition by status, why order by service_date) as run
    from service_days
    where status in ('partial', 'missing') or note is not null or step is not null or is_blocked
)

select
    if(count(*) > 1, day(min(service_date)) || ' to ', '') || strftime(max(service_date), '%-d %B') as "Days",
    status as "Data",
    why as "Why"
from troubled
group by status, why, run
order by min(service_date)
