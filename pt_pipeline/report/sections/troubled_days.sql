-- Days in a row that have the same trouble share a line.
with troubled as (
    select
        service_date,
        status,
        note,
        day(service_date) - row_number() over (partition by status, note order by service_date) as run
    from service_days
    where status in ('partial', 'missing') or is_blocked
)

select
    if(count(*) > 1, day(min(service_date)) || ' to ', '') || strftime(max(service_date), '%-d %B') as "Days",
    status as "Data",
    note as "Why"
from troubled
group by status, note, run
order by min(service_date)
