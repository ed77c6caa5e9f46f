"""Made-up indicators, and the survey, model and result steps run over them in one connection."""

import calendar
from datetime import date

import numpy as np

from pt_pipeline.orchestration.assets import model, results, survey
from pt_pipeline.settings import Settings
from pt_pipeline.tables.chains import SERVICE_DAYS, TRAVEL_CHAINS
from pt_pipeline.tables.graph import INDICATORS
from pt_pipeline.tables.raw import SURVEY
from pt_pipeline.tables.results import RIDER_SEGMENTS
from pt_pipeline_tests.support import MONTH, keep, load

QUICK = {"networks": 3, "folds": 3, "fold_repeats": 1, "trial_repeats": 2}
TO_SEGMENTS = (survey.survey_matches, model.model_training, results.rider_segments, results.commuter_counts)


def rider(rider_id, **changes):
    """An adult who travels on ten days, and never stays anywhere for long."""
    usual = {"month": MONTH, "card_type": "adult", "chains": 20, "atd": 10.0, "ant": 20.0, "odcn": 2}
    rate = changes.get("anchor_day_rate", 0) + changes.get("one_way_day_rate", 0)
    return (
        usual
        | {
            "rider_id": rider_id,
            "anchor_day_rate": 0.0,
            "routine_days": round(31 * rate),
            "is_flagged": False,
        }
        | changes
    )


def population(size, seed=0, first_id=0):
    """Adults whose stays nearly give away their `is_commuter`, while the paper's seven only hint at it."""
    rng = np.random.default_rng(seed)
    people = []
    for number in range(size):
        commutes = bool(rng.random() < 0.6)
        days = float(rng.integers(8, 25) if commutes else rng.integers(1, 22))
        anchored = float(np.clip(rng.normal(0.45 if commutes else 0.03, 0.1), 0, 1))
        travel = {
            "atd": days,
            "ant": 2 * days,
            "chains": int(2 * days),
            "odcn": int(rng.integers(2, 7)),
            "rc": rng.random(),
            "dtc": int(rng.integers(1, 10)),
            "tse": 2 * rng.random(),
            "anchor_day_rate": anchored,
            "away_day_rate": anchored,
            "anchor_stay_hours": abs(rng.normal(8 if commutes else 3, 2)),
            "working_day_share": rng.random(),
            "first_departure_spread_hours": rng.random() if days > 1 else None,
        }
        people.append(rider(first_id + number, **travel) | {"is_commuter": commutes})
    return people


CITY = population(800)
SURVEYED = CITY[:150]


def answer(person, **changes):
    said = {"rider_id": person["rider_id"], "is_commuter": person.get("is_commuter", True)}
    return said | {"survey_date": person["month"].replace(day=15)} | changes


def days_of(month=MONTH, complete=31):
    length = calendar.monthrange(month.year, month.month)[1]
    return [
        {
            "month": month,
            "service_date": day,
            "is_working_day": day.weekday() < 5,
            "status": "complete" if day.day <= complete else "missing",
        }
        for day in (month.replace(day=number + 1) for number in range(length))
    ]


def load_month(db, people, answers=(), days=None, chains=()):
    names = [column.name for column in INDICATORS.columns]
    load(db, INDICATORS, [{name: person.get(name) for name in names} for person in people])
    load(db, SURVEY, answers)
    load(db, SERVICE_DAYS, days_of() if days is None else days)
    load(db, TRAVEL_CHAINS, chains)
    load(db, RIDER_SEGMENTS, name="previous_rider_segments")


def run(db, *steps, **blocks):
    blocks["model"] = QUICK | blocks.get("model", {})
    settings = Settings(timezone="UTC", start_date=date(2019, 1, 1), **blocks)
    for step in steps:
        for table, rows in step.run(db=db, **step.settings(settings)).items():
            keep(db, table, rows)


def rows_of(db, query):
    found = db.sql(query)
    return [dict(zip(found.columns, values, strict=True)) for values in found.fetchall()]
