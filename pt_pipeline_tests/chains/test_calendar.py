from datetime import date

import pytest

from pt_pipeline.chains.calendar import month_calendar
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
    ],
)
def test_days_off_in_the_first_week_of_may_2019(country, settings, days_off):
    week = month_calendar(MONTH, country, CalendarSettings(**settings)).head(7)
    assert [day.day for day in week.index[~week.is_working_day]] == days_off


def test_holidays_are_named_and_are_not_like_weekends():
    days = month_calendar(MONTH, "US", CalendarSettings())
    assert list(days.kind.iloc[23:27]) == ["working day", "Saturday", "Sunday", "holiday"]
    assert days.holiday[date(2019, 5, 27)] == "Memorial Day"
