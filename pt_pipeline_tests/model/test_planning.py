import numpy as np
import pyarrow as pa
import pytest

from pt_pipeline.model.planning import SurveyPlanner
from pt_pipeline.settings.model import SegmentSettings
from pt_pipeline.tables.model import COMMUTER_MODEL
from pt_pipeline_tests.model.riders import CITY, SURVEYED, TO_SEGMENTS, load_month, rider, rows_of, run
from pt_pipeline_tests.support import load


def test_before_any_new_answer_it_expects_todays_interval(trained):
    [share] = rows_of(trained, "from commuter_share")
    width = SurveyPlanner(trained, SegmentSettings()).width(np.zeros(4))
    assert width == pytest.approx(share["share_high"] - share["share_low"], abs=1e-5)


def test_quotas_go_to_the_many_whom_the_survey_hardly_met(db, trained):
    load_month(db, CITY[:200] + [rider(1000 + number, atd=2.0) for number in range(600)])
    load(db, COMMUTER_MODEL, rows_of(trained, "from commuter_model"))
    run(db, TO_SEGMENTS[2])
    planner = SurveyPlanner(db, SegmentSettings())
    quotas = planner.quotas(41, planner.adults)
    assert quotas.sum() == 41
    assert planner.width(quotas) < planner.width(np.array([0, 0, 0, 41])) < planner.width(0 * quotas)
    assert quotas[0] > 30


def test_no_band_is_asked_for_more_cards_than_it_has(trained):
    available = np.array([3, 0, 10, 2])
    assert SurveyPlanner(trained, SegmentSettings()).quotas(200, available).tolist() == [3, 0, 10, 2]


def test_only_classified_riders_who_have_not_answered_are_sampled_and_each_once(trained):
    listed = [SURVEYED[0]["rider_id"], 9999, None, *range(200, 230), 200]
    bands = SurveyPlanner(trained, SegmentSettings()).candidates(pa.array(listed, pa.uint64()), seed=0)
    assert sorted(np.concatenate(bands)) == list(range(3, 33))
    assert all(8 <= CITY[listed[position]]["atd"] < 15 for position in bands[2])


def test_without_a_survey_it_plans_the_first(db):
    load_month(db, CITY)
    run(db, *TO_SEGMENTS)
    planner = SurveyPlanner(db, SegmentSettings())
    quotas = planner.quotas(100, planner.adults)
    assert quotas[2:].all()
    assert planner.width(quotas) < 0.25 < planner.width(0 * quotas) == 1
