-- A set of the month's days is a number, with a bit for each.
create or replace temp macro day_bit(service_date) as 1::bigint << day(service_date);

-- Holidays, and weekend days that are worked in exchange for one, say nothing of a usual week.
create or replace temp table usual_days as
select
    service_date,
    isodow(service_date) as weekday,
    bool_and(is_working_day) over (partition by weekday) as is_working_weekday,
    status in ('complete', 'no_service') and is_working_day = is_working_weekday as is_observed
from service_days
where holiday is null;

create or replace temp table weekdays as
select
    weekday,
    min(strftime(service_date, '%a')) as name,
    is_working_weekday,
    ifnull(bit_or(day_bit(service_date)) filter (is_observed), 0) as days
from usual_days
group by weekday, is_working_weekday;

-- Seven days in a row without a commute are leave, or lie outside the card's life, if most were observed.
set variable weeks = (
    select ifnull(list(days), [])
    from (
        select 127::bigint << day(start.service_date) as days
        from service_days as start
        inner join usual_days on usual_days.service_date - start.service_date between 0 and 6
        where start.service_date + 6 <= last_day(start.service_date)
        group by start.service_date
        having count(*) filter (is_observed and is_working_weekday) >= 4
    )
);
