from datetime import date

import pytest

from pt_pipeline.chains.calendar import CUSTOMARY, month_calendar
from pt_pipeline.errors import UsageError
from pt_pipeline.settings.chains import CalendarSettings
from pt_pipeline_tests.support import MONTH


@pytest.mark.parametrize(
    ("country", "settings", "days_off"),
    [
        pytest.param(None, {}, [4, 5], id="no country"),
        pytest.param("CN", {}, [1, 2, 3, 4], id="a Sunday worked in exchange for a holiday"),
        pytest.param("GB-ENG", {}, [4, 5, 6], id="a region's holiday"),
        pytest.param("SA", {}, [3, 4], id="the country's weekend"),
        pytest.param(None, {"weekend": ["friday"]}, [3], id="a stated weekend"),
        pytest.param(None, {"extra_holidays": [date(2019, 5, 2)]}, [2, 4, 5], id="an extra day off"),
        pytest.param("CN", {"extra_holidays": [date(2019, 5, 5)]}, [1, 2, 3, 4, 5], id="a worked Sunday off"),
        pytest.param("GB", {"extra_working_days": [date(2019, 5, 6)]}, [4, 5], id="a holiday worked"),
    ],
)
def test_days_off_in_the_first_week_of_may_2019(country, settings, days_off):
    week = month_calendar(MONTH, country, CalendarSettings(**settings)).head(7)
    assert [day.day for day in week.index[~week.is_working_day]] == days_off


def test_holidays_are_named_and_are_not_like_weekends():
    days = month_calendar(MONTH, "US", CalendarSettings())
    assert list(days.kind.iloc[23:27]) == ["working day", "Saturday", "Sunday", "holiday"]
    assert days.holiday[date(2019, 5, 27)] == "Memorial Day"


@pytest.mark.parametrize("country", ["TH", "AE", "SA", "IL", "EG", "KW", "DE-BY"])
def test_a_stated_weekend_holds_in_any_country(country):
    days = month_calendar(MONTH, country, CalendarSettings(weekend=["tuesday"]))
    assert set(days.kind) - {"holiday"} == {"working day", "Tuesday"}


@pytest.mark.parametrize(
    ("country", "day", "is_off"),
    [
        ("HK", date(2019, 4, 19), True),
        ("GB", date(2019, 4, 22), True),
        ("GB-SCT", date(2019, 4, 22), False),
        ("BR", date(2019, 3, 5), True),
        ("BR-SP", date(2019, 3, 5), True),
        ("BR", date(2019, 10, 28), False),
        ("SE", date(2019, 6, 21), True),
        ("CN", date(2018, 12, 29), False),
    ],
)
def test_the_days_that_everyone_takes_off_need_no_setting(country, day, is_off):
    assert month_calendar(day.replace(day=1), country, CalendarSettings()).is_working_day[day] != is_off


@pytest.mark.parametrize("country", CUSTOMARY)
def test_each_custom_adds_a_day_off(country):
    def days_off(**settings):
        months = (date(2024, month, 1) for month in (1, 2, 3, 4, 5, 12))
        return [
            ~month_calendar(month, country, CalendarSettings(**settings)).is_working_day for month in months
        ]

    assert sum(map(sum, days_off())) > sum(map(sum, days_off(holiday_categories=[])))


def test_a_holiday_of_only_some_regions_asks_for_the_region():
    def in_doubt(country):
        return list(month_calendar(date(2019, 11, 1), country, CalendarSettings()).regional_holiday.dropna())

    assert (in_doubt("DE"), in_doubt("DE-BY")) == (["All Saints' Day"], [])


def test_an_unknown_category_names_the_known_ones():
    with pytest.raises(UsageError, match="Choose from optional, public"):
        month_calendar(MONTH, "HK", CalendarSettings(holiday_categories=["bank"]))
