import numpy as np
import pytest

from pt_pipeline.orchestration.assets.survey import survey_answers, survey_matches
from pt_pipeline.survey.reliability import cronbach_alpha, kaiser_meyer_olkin
from pt_pipeline_tests.model.riders import answer, load_month, rider, run

RATINGS = np.array(
    [
        [5, 4, 2, 3, 1, 4, 2, 5, 3, 1],
        [4, 4, 1, 3, 2, 5, 3, 5, 2, 1],
        [5, 4, 2, 4, 1, 3, 2, 4, 3, 2],
        [3, 4, 3, 2, 1, 4, 1, 5, 3, 2],
    ]
).T
ALPHA, KMO = 0.9183065, 0.5620465  # by pingouin.cronbach_alpha and factor_analyzer.calculate_kmo


def survey_of(db, sheets, **blocks):
    """The first six respondents commute."""
    people = [rider(number, is_commuter=number < 6) for number in range(len(sheets))]
    load_month(db, people, [answer(person) for person in people])
    for number, sheet in enumerate(sheets):
        texts = [str(value) for value in sheet.values()]
        db.execute("update survey set answers = map(?, ?) where rider_id = ?", [list(sheet), texts, number])
    run(db, survey_matches, survey_answers, **blocks)
    return db.sql("select value, items, respondents from survey_quality order by statistic").fetchall()


def rated(**others):
    return [
        {f"q{item}": rating for item, rating in enumerate(row)}
        | {name: others[name][number] for name in others}
        for number, row in enumerate(RATINGS)
    ]


def test_alpha_and_kmo_match_independent_implementations():
    assert cronbach_alpha(RATINGS) == pytest.approx(ALPHA)
    assert kaiser_meyer_olkin(RATINGS) == pytest.approx(KMO)


@pytest.mark.parametrize(
    "ratings", [np.ones((10, 3)), RATINGS[:1], RATINGS[:, :1]], ids=["constant", "one person", "one item"]
)
def test_answers_that_define_no_statistic_give_none(ratings):
    assert (cronbach_alpha(ratings), kaiser_meyer_olkin(ratings)) == (None, None)


def test_scale_items_are_told_from_coded_demographics(db):
    sheets = rated(sex=[1, 2] * 5, age=range(20, 30), cars=[0, 1, 2, 3, 0] * 2)
    assert survey_of(db, [*sheets, {"q0": 3, "q1": ""}]) == [
        (pytest.approx(ALPHA), ["q0", "q1", "q2", "q3"], 10),
        (pytest.approx(KMO), ["q0", "q1", "q2", "q3"], 10),
    ]


def test_named_scale_items_replace_the_guess(db):
    [alpha, _] = survey_of(db, rated(), model={"scale_items": ["q1", "q0"]})
    assert alpha == (pytest.approx(cronbach_alpha(RATINGS[:, :2])), ["q0", "q1"], 10)


def test_demographics_are_by_class_and_keep_rare_answers_out(db):
    sheets = rated(job=["nurse"] * 4 + ["judge", "mayor"] + ["nurse"] * 4, phone=range(5550100, 5550110))
    survey_of(db, sheets, privacy={"min_group_riders": 3})
    assert db.sql("from survey_demographics order by answer").fetchall() == [
        ("job", "(other)", 2, 0, pytest.approx(2 / 6), 0),
        ("job", "nurse", 4, 4, pytest.approx(4 / 6), 1),
    ]


def test_a_survey_with_no_further_columns_has_no_statistics(db):
    assert survey_of(db, []) == []
