-- The days on which each of a feed's services runs, as one bit a day from the feed's first, for up to 40 years.
create or replace temp table calendar_span as
with dates as (
    select start_date as first, end_date as last from gtfs_calendar
    union all select date, date from gtfs_calendar_dates where exception_type = '1'
)

select min(first) as calendar_start, least(max(last) - min(first) + 1, 14610) as days from dates;

create or replace temp table service_calendars as
with weekly as (
    select
        service_id,
        [monday, tuesday, wednesday, thursday, friday, saturday, sunday] as weekdays,
        start_date + unnest(range(least(end_date - start_date + 1, 14610)))::integer as date
    from gtfs_calendar
),

running as (
    select service_id, date from weekly where weekdays[isodow(date)] is distinct from '0'
    union select service_id, date from gtfs_calendar_dates where exception_type = '1'
    except select service_id, date from gtfs_calendar_dates where exception_type = '2'
)

select service_id, bitstring_agg(date - calendar_start, 0, 14609) as bits
from running, calendar_span
where date - calendar_start < days
group by service_id;
