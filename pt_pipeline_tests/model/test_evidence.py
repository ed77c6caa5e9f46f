import numpy as np
import pytest

from pt_pipeline.model.evidence import Evidence, interval
from pt_pipeline.settings.model import SegmentSettings

TWO_BANDS = SegmentSettings(activity_bands_days=[8])
RARE, FREQUENT, OTHER, COMMUTER = 0, 1, 0, 1


def survey(*answers):
    """Each is days travelled, the held-out probability, the answer and a weight."""
    names = ["atd", "commuter_probability", "is_commuter", "weight"]
    return Evidence.of(dict(zip(names, np.array(answers, float).T, strict=True)), TWO_BANDS)


def of_a_hundred(evidence, band, verdict, counted, borrowed=0, is_unlike=0):
    total = np.zeros((2, 2, 2))
    total[is_unlike, band, verdict] = 100
    return interval(total, total * counted / 100, evidence.limits(borrowed))


def test_one_group_has_jeffreys_interval():
    evidence = survey(*[(20, 0.9, True, 1)] * 8, *[(20, 0.9, False, 1)] * 2)
    assert of_a_hundred(evidence, FREQUENT, COMMUTER, 80) == pytest.approx((49.7, 95.6), abs=0.05)


def test_the_interval_stretches_to_hold_a_count_that_the_answers_contradict():
    evidence = survey(*[(20, 0.9, True, 1)] * 8, *[(20, 0.9, False, 1)] * 2)
    assert of_a_hundred(evidence, FREQUENT, COMMUTER, 99) == pytest.approx((49.7, 99), abs=0.05)


def test_uneven_weights_count_for_fewer_answers():
    evidence = survey((20, 0.9, True, 300), (20, 0.9, False, 100))
    assert evidence.band_answers[FREQUENT, COMMUTER] == 1.6
    assert evidence.band_yeses[FREQUENT, COMMUTER] == 1.2
    assert evidence.band_respondents.tolist() == [0, 2]


def test_frequent_riders_vouch_for_rare_non_commuters_but_not_for_rare_commuters():
    evidence = survey(*[(20, 0.9, True, 1)] * 50, *[(20, 0.1, False, 1)] * 50)
    assert of_a_hundred(evidence, RARE, OTHER, 1, borrowed=20) == pytest.approx((0, 11.7), abs=0.05)
    assert of_a_hundred(evidence, RARE, COMMUTER, 99, borrowed=20) == (0, 100)


def test_nothing_bounds_riders_unlike_the_respondents():
    evidence = survey(*[(20, 0.9, True, 1)] * 50)
    assert of_a_hundred(evidence, FREQUENT, COMMUTER, 99, is_unlike=1) == (0, 100)
