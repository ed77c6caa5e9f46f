from datetime import date

import numpy as np
import pytest
import torch

from pt_pipeline.database import connect
from pt_pipeline.model.fitting import fit_ensembles
from pt_pipeline.model.reasons import main_reasons
from pt_pipeline.model.sample import FEATURE_SETS, Sample, read_sample
from pt_pipeline.orchestration.assets import model, results, survey
from pt_pipeline.settings.model import ModelSettings, SegmentSettings
from pt_pipeline.tables.graph import LABELS
from pt_pipeline.tables.model import COMMUTER_MODEL
from pt_pipeline.tables.results import FEATURE_DRIFT
from pt_pipeline.tables.survey import FEATURE_COLUMNS
from pt_pipeline_tests.model.riders import (
    CITY,
    SURVEYED,
    TO_SEGMENTS,
    answer,
    days_of,
    load_month,
    population,
    rows_of,
    run,
)
from pt_pipeline_tests.support import broken_rules, load

EXTENDED = FEATURE_SETS["extended"]


@pytest.fixture
def share_of(db, trained):
    """The trained model, applied to another month."""

    def apply(people):
        load_month(db, people)
        load(db, COMMUTER_MODEL, rows_of(trained, "from commuter_model"))
        run(db, results.rider_segments, results.commuter_counts, results.feature_drift)
        return rows_of(db, "from commuter_share")[0]

    return apply


def sample_of(db, people, answers, days=None):
    load_month(db, people, answers, days)
    run(db, survey.survey_matches)
    return read_sample(db)


def fitted(sample, seen):
    [ensemble] = fit_ensembles(
        sample, EXTENDED, seen[None], ModelSettings(), SegmentSettings(), np.random.default_rng(0)
    )
    return ensemble


def probabilities(sample):
    ensemble = fitted(sample, np.ones(len(sample), dtype=bool))
    return ensemble.probabilities(sample.inputs(ensemble.reads))


def test_the_model_classifies_riders_outside_the_survey(trained):
    segments = dict(trained.sql("select rider_id, segment from rider_segments").fetchall())
    right = [(segments[person["rider_id"]] == "commuter") == person["is_commuter"] for person in CITY[150:]]
    assert np.mean(right) > 0.96
    assert not any(broken_rules(trained, table) for step in TO_SEGMENTS for table in step.writes)


def test_the_interval_covers_the_true_share(trained):
    [share] = rows_of(trained, "from commuter_share")
    truth = np.mean([person["is_commuter"] for person in CITY])
    assert share["method"] == "model"
    assert share["share"] == pytest.approx(truth, abs=0.02)
    assert truth - 0.08 < share["share_low"] < truth < share["share_high"] < truth + 0.08


def test_the_segment_the_count_and_the_share_agree(trained):
    [share] = rows_of(trained, "from commuter_share")
    [(commuters, expected)] = trained.sql(
        "select count_if(segment = 'commuter'), sum(commuter_probability) from rider_segments"
    ).fetchall()
    assert commuters == share["commuters"] == round(expected) == round(share["share"] * share["classified"])
    assert share["commuters_low"] < commuters < share["commuters_high"]
    assert sum(band["commuters"] for band in rows_of(trained, "from commuter_bands")) == commuters


def test_every_model_is_scored_beside_the_baselines(trained):
    scores = {(row["model"], row["features"]): row for row in rows_of(trained, "from model_scores")}
    assert len(scores) == 18
    assert scores["always_commuter", "none"]["kappa"] == 0
    assert scores["ensemble", "extended"]["kappa_low"] > scores["ensemble", "paper"]["kappa_high"]
    assert [key for key, row in scores.items() if row["is_served"]] == [("ensemble", "extended")]


def test_probabilities_mean_what_they_say(db):
    rng = np.random.default_rng(1)
    people = population(1500)
    noisy = [answer(person, is_commuter=person["is_commuter"] ^ (rng.random() < 0.2)) for person in people]
    sample = sample_of(db, people, noisy)
    given = probabilities(sample)
    assert (given[given < 0.5].mean(), given[given >= 0.5].mean()) == pytest.approx((0.2, 0.8), abs=0.05)


def test_survey_weights_undo_a_quota(db):
    alike = [CITY[0] | {"rider_id": number, "is_commuter": number < 50} for number in range(100)]
    sample = sample_of(db, alike, [answer(one, weight=100 if one["is_commuter"] else 300) for one in alike])
    given = probabilities(sample)
    assert given == pytest.approx(0.25, abs=0.03)


def test_held_out_respondents_have_no_bearing_on_a_model(db):
    sample = sample_of(db, SURVEYED, map(answer, SURVEYED))
    seen = np.arange(len(sample)) % 4 > 0
    spoilt = {name: np.where(seen, sample.columns[name], 99) for name in (*EXTENDED, "weight")}
    other = Sample(sample.columns | spoilt | {"is_commuter": sample.labels ^ ~seen})
    assert fitted(other, seen).as_row() == fitted(sample, seen).as_row()


def test_folds_are_stratified_and_keep_a_riders_waves_together(db):
    june = [person | {"month": date(2019, 6, 1)} for person in SURVEYED]
    both = SURVEYED + june
    sample = sample_of(db, both, map(answer, both), days_of() + days_of(date(2019, 6, 1)))
    folds = sample.folds(5, np.random.default_rng(0))
    assert (folds.sum(axis=0) == 1).all()
    assert sum(len(set(sample.columns["rider_id"][fold])) for fold in folds) == len(SURVEYED)
    assert np.ptp((folds & sample.labels).sum(axis=1)) <= 2


def test_results_depend_on_neither_the_key_nor_row_order_nor_threads(trained):
    renamed = [person | {"rider_id": 2**62 - 7 * person["rider_id"]} for person in CITY]
    threads = torch.get_num_threads()
    torch.set_num_threads(threads + 1)
    with connect(threads=1) as db:
        load_month(db, renamed[::-1], map(answer, renamed[149::-1]))
        run(db, *TO_SEGMENTS)
        torch.set_num_threads(threads)
        for table in ("commuter_model", "model_scores", "model_calibration", "commuter_share"):
            assert rows_of(db, f"from {table} order by all") == rows_of(trained, f"from {table} order by all")


def test_shuffled_labels_fail_the_check_and_the_rule_takes_over(db):
    labels = np.random.default_rng(0).permutation([person["is_commuter"] for person in CITY[:300]])
    load_month(
        db, CITY, [answer(CITY[index], is_commuter=said) for index, said in enumerate(labels.tolist())]
    )
    run(db, *TO_SEGMENTS)
    [share] = rows_of(db, "from commuter_share")
    assert all(abs(row["kappa"]) < 0.15 for row in rows_of(db, "from model_scores"))
    assert broken_rules(db, COMMUTER_MODEL) == {"better_than_chance"}
    assert (share["method"], share["classified"], share["share_low"]) == ("rule", 800, None)
    assert "no better than chance" in share["note"]


@pytest.mark.filterwarnings("error")
def test_the_smallest_survey_of_two_kinds_of_rider_is_learnt(db):
    kinds = [next(person for person in CITY if person["is_commuter"] == said) for said in (True, False)]
    people = [kinds[number < 5] | {"rider_id": number} for number in range(30)]
    load_month(db, people, map(answer, people))
    run(db, *TO_SEGMENTS, model={"min_respondents": 30, "min_class_respondents": 5, "networks": 20})
    assert db.sql("select method, commuters from commuter_share").fetchall() == [("model", 25)]


@pytest.mark.filterwarnings("error")
def test_respondents_who_all_travel_alike_teach_nothing(db):
    alike = [CITY[0] | {"rider_id": number, "is_commuter": number % 3 > 0} for number in range(60)]
    load_month(db, alike, map(answer, alike))
    run(db, *TO_SEGMENTS)
    assert broken_rules(db, COMMUTER_MODEL) == {"better_than_chance"}


@pytest.mark.parametrize(
    ("answers", "why"),
    [
        pytest.param([answer(person) for person in CITY[:49]], "only 49 of the 50", id="too few"),
        pytest.param([answer(one, is_commuter=True) for one in SURVEYED], "and 0 others", id="one class"),
    ],
)
def test_a_survey_that_cannot_teach_leaves_the_rule_and_says_why(db, answers, why):
    load_month(db, CITY, answers)
    run(db, *TO_SEGMENTS, model.model_study)
    [share] = rows_of(db, "from commuter_share")
    assert share["method"] == "rule"
    assert why in share["note"]
    assert rows_of(db, "from model_trials") == []


def test_the_papers_seven_can_be_served(db):
    load_month(db, CITY, map(answer, CITY[:400]))
    run(db, *TO_SEGMENTS, model={"features": "paper"})
    assert db.sql("select inputs from commuter_model").fetchall() == [(list(FEATURE_SETS["paper"]),)]
    assert db.sql("select count(commuter_probability) from rider_segments").fetchall() == [(800,)]


def test_a_like_month_has_not_drifted(db, share_of):
    share_of(population(300, seed=1))
    assert len(db.table("feature_drift")) == len(EXTENDED)
    assert broken_rules(db, FEATURE_DRIFT) == set()


def test_riders_unlike_any_respondent_widen_the_interval_and_show_as_drift(db, share_of):
    share = share_of([person | {"ant": 500.0} for person in CITY[:400]] + CITY[400:])
    assert share["share_high"] - share["share_low"] > 0.5
    assert db.sql("select feature from feature_drift where has_drifted").fetchall() == [("ant",)]
    assert "No respondent travels like this" in main_reasons(db, 0, SegmentSettings())[-1]


def test_a_band_that_the_survey_hardly_met_has_a_wide_interval(db, share_of):
    share_of(CITY)
    bands = rows_of(db, "from commuter_bands order by days_from")
    rare, frequent = (band["share_high"] - band["share_low"] for band in (bands[0], bands[-1]))
    assert sum(band["respondents"] for band in bands) == len(SURVEYED)
    assert rare > 1.5 * frequent


def test_frequent_respondents_do_not_vouch_for_occasional_commuters(db, share_of):
    share_of([person | {"atd": 5.0, "ant": 10.0} for person in CITY if person["is_commuter"]])
    [band] = rows_of(db, "from commuter_bands")
    assert band["share_low"] < 0.1 < 0.8 < band["share"]


def test_a_month_with_nobody_in_it_has_no_share_and_no_drift(db, share_of):
    assert share_of([])["share"] is None
    assert len(db.table("feature_drift")) == 0


@pytest.mark.parametrize(("commutes", "other_class"), [(True, "non-commuter"), (False, "surveyed commuter")])
def test_reasons_lead_with_what_decided_the_verdict(trained, commutes, other_class):
    person = next(person for person in CITY if person["is_commuter"] == commutes)
    first, *_, last = main_reasons(trained, person["rider_id"], SegmentSettings())
    assert "stay" in first
    assert other_class in first
    assert "chance" in last


def test_every_input_can_be_put_into_words():
    assert set(LABELS) >= {column.name for column in FEATURE_COLUMNS}
