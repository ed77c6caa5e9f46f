"""Which days of a month are working days, and which days are alike."""

from collections import defaultdict
from datetime import date
from typing import get_args

import holidays
import pandas as pd

from pt_pipeline.errors import UsageError
from pt_pipeline.periods import last_day_of
from pt_pipeline.settings.chains import CalendarSettings, Weekday

WEEKDAYS = get_args(Weekday)
WORKING_DAY, HOLIDAY = "working day", "holiday"

CUSTOMARY: dict[str, tuple[str, tuple[str, ...]]] = {
    "BR": ("optional", ("Carnival", "Corpus Christi")),
    "DK": ("optional", ("Christmas Eve", "New Year's Eve")),
    "HK": ("optional", ()),
    "ID": ("government", ("Eid al-Fitr",)),
    "JP": ("bank", ()),
    "KR": ("bank", ()),
    "MO": ("optional", ()),
    "PA": ("bank", ("Carnival",)),
    "PT": ("optional", ("Carnival",)),
    "SE": ("de_facto", ()),
    "TT": ("optional", ("Carnival",)),
    "TW": ("optional", ("Labor Day",)),
    "UY": ("bank", ()),
}
"""Days that most people take off, but that `holidays` files under another category than its default.

By country: that category and, where only some of its days are meant, words of their names.
"""
MOST_REGIONS, MANY_REGIONS = 2 / 3, 1 / 3
"""With no region given, a holiday of most regions is a day off, and one of many is a reason to ask."""


def month_calendar(month: date, country: str | None, settings: CalendarSettings) -> pd.DataFrame:
    """A row per date. Days of one `kind` are expected to be about as busy as each other."""
    code, _, region = (country or "").partition("-")
    # A weekend in December may be worked in exchange for a day in January.
    official = _holidays(code, region, [month.year, month.year + 1]) if code else holidays.HolidayBase()
    regional = {} if region or not code else _regional_holidays(official, month.year)
    names = {day: name for day, (name, share) in regional.items() if share >= MOST_REGIONS}
    names |= _further_holidays(official, month.year, settings.holiday_categories) | dict(official)
    names = dict.fromkeys(settings.extra_holidays, "Day off") | names

    def is_weekend(day: date) -> bool:
        # Some countries' calendars work out their own weekend, and ignore one that they are given.
        return (
            official.is_weekend(day)
            if settings.weekend is None
            else WEEKDAYS[day.weekday()] in settings.weekend
        )

    def kind(day: date) -> str:
        is_worked = day in official.weekend_workdays and day not in settings.extra_holidays
        if is_worked or day in settings.extra_working_days or not (is_weekend(day) or day in names):
            return WORKING_DAY
        return HOLIDAY if day in names else WEEKDAYS[day.weekday()].title()

    def regional_holiday(day: date) -> str | None:
        name, share = regional.get(day, (None, 0))
        is_settled = is_weekend(day) or day in settings.extra_holidays + settings.extra_working_days
        return name if MANY_REGIONS <= share < 1 and not is_settled else None

    days = pd.date_range(month, last_day_of(month)).date
    return pd.DataFrame(
        {
            "is_working_day": [kind(day) == WORKING_DAY for day in days],
            "holiday": [names.get(day) if kind(day) == HOLIDAY else None for day in days],
            "regional_holiday": [regional_holiday(day) for day in days],
            "kind": [kind(day) for day in days],
        },
        index=pd.Index(days, name="service_date"),
    )


def _holidays(
    code: str, region: str | None, years: list[int], category: str | None = None
) -> holidays.HolidayBase:
    # The language is fixed because it otherwise follows the machine's locale.
    return holidays.country_holidays(
        code, subdiv=region or None, years=years, language="en_US", categories=category
    )


def _further_holidays(
    official: holidays.HolidayBase, year: int, categories: list[str] | None
) -> dict[date, str]:
    """The days of the categories that the settings name, or else those that are customary."""
    if not (code := getattr(official, "country", None)):
        return {}
    if unknown := set(categories or ()) - set(official.supported_categories):
        raise UsageError(
            f"calendar.holiday_categories: {code} has no category {', '.join(sorted(unknown))}. "
            f"Choose from {', '.join(official.supported_categories)}."
        )
    customary = [CUSTOMARY[code]] if code in CUSTOMARY else []
    return {
        day: name
        for category, words in (customary if categories is None else [(name, ()) for name in categories])
        for day, name in _holidays(code, official.subdiv, [year], category).items()
        if not words or any(word in name for word in words)
    }


def _regional_holidays(national: holidays.HolidayBase, year: int) -> dict[date, tuple[str, float]]:
    """Each day that only regions keep: its commonest name, and the share of regions that keep it."""
    names = defaultdict(list)
    for region in national.subdivisions:
        for day, name in _holidays(national.country, region, [year]).items():
            if day not in national:
                names[day].append(name)
    return {
        day: (max(own, key=own.count), len(own) / len(national.subdivisions)) for day, own in names.items()
    }
