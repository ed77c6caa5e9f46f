"""Accuracy and kappa, with intervals.

A confusion is four counts on an array's last axis: commuters right, commuters missed, others mistaken for
commuters, and others right.
"""

import numpy as np

DRAWS = 4000


def outcomes(labels: np.ndarray, verdicts: np.ndarray) -> np.ndarray:
    """Each verdict as a confusion of one."""
    return np.eye(4)[2 * ~labels + ~verdicts]


def accuracy(confusion: np.ndarray) -> np.ndarray:
    return (confusion[..., 0] + confusion[..., 3]) / confusion.sum(axis=-1)


def kappa(confusion: np.ndarray) -> np.ndarray:
    """Cohen's kappa; 0 where everyone is, and is called, the same."""
    right, missed, mistaken, others = np.moveaxis(confusion, -1, 0)
    room = (right + mistaken) * (mistaken + others) + (right + missed) * (missed + others)
    return 2 * (right * others - missed * mistaken) / np.where(room > 0, room, 1)


def score(labels: np.ndarray, verdicts: np.ndarray, riders: np.ndarray) -> dict[str, float]:
    """Accuracy and kappa with 95% intervals. `verdicts` has a row per repeat; `riders` counts from 0.

    Repeats and waves see the same people again, so it is riders who are resampled, by a Bayesian bootstrap.
    Half a rider in each cell (Jeffreys' prior) keeps a perfect score from looking certain.
    """
    by_rider = np.zeros((riders.max() + 1, 4))
    np.add.at(by_rider, riders, outcomes(labels, verdicts).mean(axis=0))
    kinds, counts = np.unique(by_rider, axis=0, return_counts=True)
    draws = np.random.default_rng(0).dirichlet([*counts, *[0.5] * 4], DRAWS) @ np.vstack([kinds, np.eye(4)])
    scores: dict[str, float] = {}
    for metric in (accuracy, kappa):
        name, value = metric.__name__, float(metric(by_rider.sum(axis=0)))
        low, high = np.quantile(metric(draws), [0.025, 0.975]).tolist()
        scores |= {name: value, f"{name}_low": min(low, value), f"{name}_high": max(high, value)}
    return {name: round(value, 6) for name, value in scores.items()}
