"""A month of rides, of which a test says which were delivered."""

from datetime import date

from pt_pipeline.chains.calendar import month_calendar
from pt_pipeline.chains.service_days import judge_days
from pt_pipeline.settings.chains import CalendarSettings
from pt_pipeline.tables.chains import SERVICE_DAYS
from pt_pipeline.tables.problems import FAILED_DAYS
from pt_pipeline_tests.support import MONTH, keep, load


def judge(
    db,
    delivered="true",
    riders=200,
    failed=(),
    hours=(8, 13, 18),
    since=1,
    exits="true",
    cards="true",
    country=None,
    **settings,
):
    """May 2019, by day of the month, with April's days from 0 down. Fewer riders travel on days off.

    `delivered`, `exits` and `cards` are SQL about a ride: whether it is there, has a metro exit, has a card.
    """
    calendar = month_calendar(MONTH, country, CalendarSettings())
    holidays = [day.day for day in calendar.index[calendar.holiday.notna()]]
    worked = [day.day for day in calendar.index[calendar.is_working_day]]
    db.execute(f"""
        create or replace temp table rides as
        select
            date '2019-04-30' + day::integer as service_date,
            case when rider % 100 = 1 then 'ferry' when rider % 5 = 0 then 'metro' else 'bus' end as modes,
            if(modes = 'bus', (rider % 7)::varchar, null) as route,
            hour,
            ({cards}) as has_card,
            modes = 'metro' as has_entry,
            has_entry and ({exits}) as has_exit
        from range({since}, 32) as days (day), range({riders}) as riders (rider),
            unnest({list(hours)}) as hours (hour)
        where rider < {riders} * case when day in {worked} then 1 when day in {holidays} then 0.5
            when isodow(service_date) = 6 then 0.6 when isodow(service_date) = 7 then 0.3 else 1 end
            and ({delivered});

        create or replace temp table volumes as
        select service_date, modes as mode, route as route_id, hour, count(*) as rides,
            count_if(has_card) as card_rides,
            count_if(has_entry) as entries, count_if(has_exit) as exits, count_if(has_exit) as paired
        from rides group by all;
        create or replace temp view travel_chains as from rides where has_card and month(service_date) = 5;
        create or replace temp view day_volumes as from volumes where month(service_date) = 5;
        create or replace temp view previous_day_volumes as from volumes where month(service_date) = 4;
    """)
    load(db, FAILED_DAYS, [{"service_date": date(2019, 5, day), "table_name": "raw_afc"} for day in failed])
    days = keep(db, SERVICE_DAYS, judge_days(db, MONTH, country, CalendarSettings(**settings)))
    return {day["service_date"].day: day for day in days.to_arrow_table().to_pylist()}


def faults(days):
    return {n: day["fault"] or day["status"] for n, day in days.items() if day["status"] != "complete"}
