import subprocess
import sys

import pytest

from pt_pipeline.model.reasons import main_reasons
from pt_pipeline.settings.model import SegmentSettings
from pt_pipeline.tables.results import COMMUTER_BANDS, COMMUTER_SHARE, RIDER_SEGMENTS
from pt_pipeline_tests.model.riders import TO_SEGMENTS, days_of, load_month, rider, rows_of, run
from pt_pipeline_tests.support import MONTH, broken_rules

WORKER = {"anchor_day_rate": 0.6, "away_day_rate": 0.6, "anchor_stay_hours": 9.0, "atd": 20.0, "chains": 40}
PEOPLE = [
    rider(1, **WORKER),
    rider(2),
    rider(3, atd=1.0, chains=4),
    rider(4, card_type="student", **WORKER),
    rider(5, odcn=0),
    rider(6, is_flagged=True, **WORKER),
]


def month_of(db, people, days=None, **blocks):
    load_month(db, people, days=days)
    run(db, *TO_SEGMENTS, **blocks)
    assert not any(broken_rules(db, table) for table in (RIDER_SEGMENTS, COMMUTER_SHARE, COMMUTER_BANDS))
    [share] = rows_of(db, "from commuter_share")
    return share


def test_without_a_survey_the_rule_classifies_and_invents_no_probability(db):
    month_of(db, PEOPLE)
    assert db.sql("select segment, undetermined_reason from rider_segments order by rider_id").fetchall() == [
        ("commuter", None),
        ("non_commuter", None),
        ("non_commuter", None),
        ("student", None),
        ("undetermined", "no_places"),
        ("undetermined", "flagged"),
    ]
    assert db.sql("select distinct method, commuter_probability from rider_segments").fetchall() == [
        ("rule", None)
    ]


def test_by_the_rule_a_weekly_trip_is_no_commute_but_riding_one_way_is(db):
    month_of(
        db, [rider(1, anchor_day_rate=5 / 28), rider(2, anchor_day_rate=2 / 31, one_way_day_rate=4 / 31)]
    )
    segments = db.sql("select segment from rider_segments order by rider_id").fetchall()
    assert segments == [("non_commuter",), ("commuter",)]


def test_by_the_rule_two_days_are_too_few_whatever_they_scale_up_to(db):
    month_of(db, [rider(days, anchor_day_rate=0.19, routine_days=days) for days in (2, 3)])
    assert db.sql("select rider_id from rider_segments where segment = 'commuter'").fetchall() == [(3,)]


def test_a_rider_seen_only_on_partial_days_is_told_so(db):
    month_of(db, [rider(1, chains=0, odcn=0)])
    assert main_reasons(db, 1, SegmentSettings()) == [
        "The card is not classified, because no journey was made on a day whose data is complete."
    ]


def test_the_rules_share_is_of_classified_adults_and_has_no_interval(db):
    share = month_of(db, PEOPLE)
    assert (share["adults"], share["classified"], share["commuters"]) == (5, 3, 1)
    assert (share["share"], share["journey_share"]) == pytest.approx((1 / 3, 40 / 64), abs=1e-6)
    assert (share["method"], share["share_low"], share["share_high"]) == ("rule", None, None)
    assert "because no survey answer is matched" in share["note"]


def test_an_average_working_day_counts_each_card_on_each_complete_working_day(db):
    rides = {1: [6, 6, 7, 7, 8], 2: [6, 11, 12, 31], 3: [11], 4: [6], 5: [6]}  # 11 and 12 May are a weekend
    chains = [
        {"rider_id": card, "service_date": MONTH.replace(day=day), "is_travel": True}
        for card, days in rides.items()
        for day in days
    ]
    load_month(db, PEOPLE, days=days_of(complete=30), chains=[*chains, chains[0] | {"is_travel": False}])
    run(db, *TO_SEGMENTS)
    [share] = rows_of(db, "from commuter_share")
    assert share["working_day_card_share"] == 3 / 4
    assert share["working_day_journey_share"] == pytest.approx(5 / 6)


def test_bands_split_adults_by_days_travelled(db):
    month_of(db, PEOPLE, segments={"activity_bands_days": [15, 2]})
    assert db.sql("select band, adults, share from commuter_bands order by days_from").fetchall() == [
        ("under 2 days", 1, 0),
        ("2 to 14 days", 2, 0),
        ("15 days or more", 2, 1),
    ]


@pytest.mark.parametrize(
    ("people", "days", "why"),
    [
        pytest.param(PEOPLE, days_of(complete=9), "only 7 of the 8 complete working days", id="short month"),
        pytest.param([rider(1, odcn=0)], None, "has a known stop", id="no places"),
        pytest.param([rider(1, is_flagged=True)], None, "more journeys than one person", id="flagged"),
        pytest.param([rider(1, card_type="staff")], None, "No adult card", id="no adults"),
        pytest.param([], [], "No adult card", id="no data"),
    ],
)
def test_a_month_without_verdicts_says_why(db, people, days, why):
    share = month_of(db, people, days)
    assert (share["classified"], share["share"]) == (0, None)
    assert why in share["note"]


@pytest.mark.parametrize(
    ("rider_id", "words"), [(1, "on 60% of days"), (4, "student"), (5, "known stop"), (6, "one person")]
)
def test_every_kind_of_verdict_has_a_reason(db, rider_id, words):
    month_of(db, PEOPLE)
    assert words in " ".join(main_reasons(db, rider_id, SegmentSettings()))
    assert main_reasons(db, 99, SegmentSettings()) == []


def test_a_project_without_a_survey_loads_neither_torch_nor_scikit_learn():
    script = """if True:
        import sys
        import pt_pipeline.model.reasons
        from pt_pipeline.database import connect
        from pt_pipeline_tests.model.riders import TO_SEGMENTS, load_month, model, results, rider, run
        load_month(db := connect(), [rider(1)])
        run(db, *TO_SEGMENTS, model.model_study, results.feature_drift)
        print({"torch", "sklearn"} & set(sys.modules))
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
