import numpy as np
import pytest

from pt_pipeline.model.fitting import fit_ensembles
from pt_pipeline.model.sample import Sample
from pt_pipeline.settings.model import ModelSettings, SegmentSettings
from pt_pipeline.tables.graph import EXTENDED_FEATURES

# Days a month with a long stay, its hours, and the share of journeys on working days.
KINDS = {
    "worker": (19, 9, 0.9),
    "hybrid": (10, 8.5, 0.85),
    "weekly": (4, 9, 0.9),
    "carer": (27, 5, 0.7),
    "shopper": (1, 4.5, 0.5),
    "visitor": (0, 0, 0.5),
}


def riders(kind, size, rng):
    days, hours, working = KINDS[kind]
    days = np.rint(days * rng.uniform(0.85, 1.15, size))
    atd = days + rng.integers(1, 3 if kind == "visitor" else 12 if kind == "shopper" else 4, size)
    return {
        "atd": atd,
        "ant": 2 * atd,
        "rc": rng.uniform(0.6, 1, size),
        "anchor_day_rate": days / 31,
        "away_day_rate": days / 31,
        "one_way_day_rate": np.zeros(size),
        "anchor_stay_hours": hours * rng.uniform(0.9, 1.1, size),
        "working_day_share": working + rng.uniform(-0.1, 0.1, size),
        "first_departure_spread_hours": rng.random(size),
        "routine_days": days,
    }


def chances(yes, no):
    """Each kind's mean probability, after a survey with that many answers from each."""
    rng = np.random.default_rng(0)
    groups = [
        riders(kind, size, rng) | {"is_commuter": np.full(size, said), "weight": np.ones(size)}
        for said, sizes in ((True, yes), (False, no))
        for kind, size in sizes.items()
    ]
    sample = Sample({name: np.concatenate([group[name] for group in groups]) for name in groups[0]})
    everyone = np.ones((1, len(sample)), bool)
    [model] = fit_ensembles(sample, EXTENDED_FEATURES, everyone, ModelSettings(), SegmentSettings(), rng)
    return {
        kind: model.probabilities(np.column_stack([new[name] for name in model.reads])).mean()
        for kind in KINDS
        for new in [riders(kind, 200, rng)]
    }


def test_where_the_survey_met_nobody_the_rule_stands():
    found = chances(yes={"worker": 130}, no={"shopper": 30})
    assert found["hybrid"] > 0.9
    assert max(found["weekly"], found["visitor"]) < 0.1


def test_one_odd_answer_does_not_turn_a_kind_of_rider():
    found = chances(yes={"worker": 130, "hybrid": 20, "visitor": 1}, no={"shopper": 30, "visitor": 3})
    assert found["visitor"] < 0.02


def test_it_follows_a_survey_where_weekly_riders_say_yes_and_daily_carers_say_no():
    found = chances(yes={"worker": 110, "hybrid": 20, "weekly": 12}, no={"carer": 17, "shopper": 30})
    expected = {"worker": 1, "hybrid": 1, "weekly": 1, "carer": 0, "shopper": 0, "visitor": 0}
    assert found == pytest.approx(expected, abs=0.15)
