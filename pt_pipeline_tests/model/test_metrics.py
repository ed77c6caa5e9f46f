import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from pt_pipeline.model.metrics import kappa, outcomes, score

PAPER_LABELS = np.repeat([True, True, False], [32, 2, 10])
PAPER_VERDICTS = np.repeat([True, False, False], [32, 2, 10])


def test_the_papers_matrix_gives_the_papers_scores():
    assert outcomes(PAPER_LABELS, PAPER_VERDICTS).sum(axis=0).tolist() == [32, 2, 0, 10]
    scores = score(PAPER_LABELS, PAPER_VERDICTS[None], np.arange(44))
    assert (round(scores["accuracy"], 4), round(scores["kappa"], 4)) == (0.9545, 0.8791)
    assert (scores["accuracy_low"], scores["accuracy_high"]) == pytest.approx((0.85, 0.99), abs=0.01)


@given(st.lists(st.tuples(st.booleans(), st.booleans())))
def test_kappa_matches_scikit_learn(pairs):
    labels, verdicts = np.array([(True, True), (False, True), *pairs]).T
    assert kappa(outcomes(labels, verdicts).sum(axis=0)) == pytest.approx(cohen_kappa_score(labels, verdicts))


def test_scoring_the_same_people_again_does_not_narrow_the_interval():
    once = score(PAPER_LABELS, PAPER_VERDICTS[None], np.arange(44))
    assert score(PAPER_LABELS, np.tile(PAPER_VERDICTS, (10, 1)), np.arange(44)) == once


def test_a_perfect_score_on_a_few_people_is_not_certain():
    scores = score(PAPER_LABELS, PAPER_LABELS[None], np.arange(44))
    assert scores["accuracy_low"] < 0.95 < scores["accuracy"] == scores["accuracy_high"] == 1
