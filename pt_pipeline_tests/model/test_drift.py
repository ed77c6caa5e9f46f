from datetime import date

import numpy as np
import pytest

from pt_pipeline.database import connect
from pt_pipeline.model.drift import describe_population
from pt_pipeline.orchestration.assets.results import feature_drift
from pt_pipeline.settings.model import SegmentSettings
from pt_pipeline.tables.model import COMMUTER_MODEL
from pt_pipeline_tests.model.riders import days_of, load_month, rider, run
from pt_pipeline_tests.support import MONTH, load

INPUTS = ["atd", "anchor_day_rate", "one_way_day_rate", "working_day_share"]
JUNE = date(2019, 6, 1)


def load_habits(db, month, holidays=0, hybrid=0.0):
    """600 workers, of whom a share go in on half of the working days, and 600 who ride once, one way."""
    days = days_of(month)
    for day in [day for day in days if day["is_working_day"]][:holidays]:
        day["is_working_day"] = False
    working, rng = sum(day["is_working_day"] for day in days), np.random.default_rng(month.month)
    attended = rng.binomial(working, np.where(rng.random(600) < hybrid, 0.47, 0.93)).tolist()
    habits = [{"atd": n, "anchor_day_rate": n / len(days), "routine_days": n} for n in attended]
    habits += [{"atd": 1, "one_way_day_rate": 1 / len(days)}] * 600
    usual = {"month": month, "working_day_share": 1.0, "one_way_day_rate": 0.0}
    load_month(db, [rider(number, **usual | habit) for number, habit in enumerate(habits)], days=days)


@pytest.fixture(scope="module")
def may():
    with connect(threads=1) as db:
        load_habits(db, MONTH)
        return describe_population(db, INPUTS, SegmentSettings()) | {"method": "model", "inputs": INPUTS}


@pytest.mark.parametrize(
    ("change", "drifted"),
    [
        pytest.param({}, set(), id="a month of 30 days"),
        pytest.param({"holidays": 4}, set(), id="a holiday week"),
        pytest.param({"hybrid": 0.2}, {"atd", "anchor_day_rate"}, id="a fifth turn hybrid"),
    ],
)
def test_habits_drift_and_the_calendar_does_not(db, may, change, drifted):
    load_habits(db, JUNE, **change)
    load(db, COMMUTER_MODEL, [may])
    run(db, feature_drift)
    assert {
        name for (name,) in db.sql("select feature from feature_drift where has_drifted").fetchall()
    } == drifted
