"""Which days of a month are working days, and which days are alike."""

from datetime import date
from typing import get_args

import holidays
import pandas as pd

from pt_pipeline.periods import last_day_of
from pt_pipeline.settings.chains import CalendarSettings, Weekday

WEEKDAYS = get_args(Weekday)
WORKING_DAY = "working day"


def month_calendar(month: date, country: str | None, settings: CalendarSettings) -> pd.DataFrame:
    """A row per date. Days of one `kind` are expected to be about as busy as each other."""
    calendar = _calendar(month.year, country, settings)
    days = pd.date_range(month, last_day_of(month)).date
    return pd.DataFrame(
        {
            "is_working_day": [calendar.is_working_day(day) for day in days],
            "holiday": [calendar.get(day) for day in days],
            "kind": [_kind(calendar, day) for day in days],
        },
        index=pd.Index(days, name="service_date"),
    )


def _calendar(year: int, country: str | None, settings: CalendarSettings) -> holidays.HolidayBase:
    if country:
        code, _, region = country.partition("-")
        # The language is fixed because it otherwise follows the machine's locale.
        calendar = holidays.country_holidays(code, subdiv=region or None, years=year, language="en_US")
    else:
        calendar = holidays.HolidayBase()
    calendar.update({day: "Day off" for day in settings.extra_holidays if day not in calendar})
    if settings.weekend is not None:
        calendar.weekend = {WEEKDAYS.index(name) for name in settings.weekend}
    return calendar


def _kind(calendar: holidays.HolidayBase, day: date) -> str:
    if calendar.is_working_day(day):
        return WORKING_DAY
    return "holiday" if day in calendar else WEEKDAYS[day.weekday()].title()
