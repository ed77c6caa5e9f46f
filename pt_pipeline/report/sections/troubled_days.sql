-- Days in a row that have the same trouble share a line.
with failures as (
    select service_date, format('Building {} failed.', string_agg(table_name, ', ' order by table_name)) as failure
    from failed_days
    group by service_date
),

troubled as (
    select
        service_date,
        status,
        nullif(concat_ws(' ', note, failure), '') as why,
        day(service_date) - row_number() over (partition by status, why order by service_date) as run
    from service_days left join failures using (service_date)
    where status <> 'complete' or failure is not null
)

select
    if(count(*) > 1, day(min(service_date)) || ' to ', '') || strftime(max(service_date), '%-d %B') as "Days",
    status as "Data",
    why as "Why"
from troubled
group by status, why, run
order by min(service_date)
