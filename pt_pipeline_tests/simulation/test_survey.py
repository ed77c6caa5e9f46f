import numpy as np
import pytest

from pt_pipeline.database import scalar
from pt_pipeline.simulation import Simulation
from pt_pipeline.simulation.survey import SCALE_ITEMS, draw_survey
from pt_pipeline_tests.simulation.cities import WEEKEND


@pytest.fixture(scope="module")
def simulation(city, root):
    return Simulation(root, WEEKEND)


def test_usable_answers_come_with_a_few_of_each_fault(city):
    outcomes = city.sql("""
        with cards as (
            select rider_id_of(card_id) as rider_id, list(distinct is_commuter) as answers
            from survey group by card_id
        )
        select case
            when kind is null then 'unknown'
            when card_type <> 'adult' then 'not adult'
            when len(answers) > 1 then 'conflicting'
            when answers = [is_commuter] and rider_id in (select rider_id from rides) then 'usable'
        end as outcome, count(*)
        from cards left join riders using (rider_id) group by outcome
    """).fetchall()
    assert dict(outcomes) == {"usable": 189, "unknown": 11, "not adult": 15, "conflicting": 3}


def test_riders_are_met_in_proportion_to_their_journeys():
    kind, journeys = np.zeros(30_000, int), np.repeat([0, 1, 4], 10_000)
    kind[20_000:] = 5  # weekly drivers, to tell the frequent riders by their answer
    surveys = [draw_survey(WEEKEND, seed, kind, journeys) for seed in range(10)]
    is_infrequent = np.concatenate([survey["is_commuter"][survey["is_usable"]] for survey in surveys])
    assert is_infrequent.mean() == pytest.approx(1 / 5, abs=0.03)


def test_scale_items_run_from_one_to_five_and_agree(city):
    items = np.array(city.sql(f"select {', '.join(SCALE_ITEMS)} from survey").fetchall())
    assert set(items.ravel()) == {1, 2, 3, 4, 5}
    assert np.corrcoef(items.T).min() > 0.1


def test_respondents_are_the_usable_rows_of_the_written_survey(city, simulation):
    city.register("respondents", simulation.respondents())
    written = "select rider_id_of(card_id), is_commuter, survey_date from survey"
    assert scalar(city, f"select count(*) from (from respondents intersect {written})") == 189


def test_another_seed_meets_other_riders(simulation):
    one, other = (set(simulation.respondents(seed)["rider_id"].to_pylist()) for seed in (1, 2))
    assert len(one) == len(other) == 189
    assert len(one & other) < 60
