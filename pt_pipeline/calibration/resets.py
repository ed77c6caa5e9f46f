"""Cutting a reader's day into spells, between which its clock was reset.

Both functions take log likelihoods: how much better than chance each tap fits the visits at a clock error.
"""

import math

import numpy as np

from pt_pipeline.kernels import kernel

RESETS_PER_DAY = 0.1
"""How many resets are expected of a reader before its taps are seen."""
NEARBY_TAPS, MOMENTS = 60, 400
IMPOSSIBLE = 1e-3
"""The likelihood of a tap at a time that the clock skipped."""


@kernel
def spell_starts(fits: np.ndarray, log_priors: np.ndarray, log_unrelated: float) -> np.ndarray:
    """The first row of each spell in the likeliest account of `fits`, which has a column for each error.

    A spell may also fit no error at all, with the prior `log_unrelated`.
    """
    rows, errors = fits.shape
    penalty = math.log(rows / RESETS_PER_DAY)
    entry = np.append(log_priors, log_unrelated)
    scores, since, best_since = entry.copy(), np.zeros(errors + 1, np.int64), np.zeros(rows, np.int64)
    restart = -np.inf
    for row in range(rows):
        for error in range(errors + 1):
            if restart + entry[error] > scores[error]:
                scores[error], since[error] = restart + entry[error], row
        for error in range(errors):
            scores[error] += fits[row, error]
        best = scores.argmax()
        restart, best_since[row] = scores[best] - penalty, since[best]

    starts = [best_since[-1]]
    while starts[-1] > 0:
        starts.append(best_since[starts[-1] - 1])
    return np.array(starts[::-1])


def chance_after_reset(
    times: np.ndarray, errors: tuple[float, float], fit_before: np.ndarray, fit_after: np.ndarray
) -> np.ndarray:
    """For each tap around a reset, the probability that it came after it.

    A clock that is put back shows some minutes twice, so the order of the taps does not settle this.
    """
    if_before, if_after = times - errors[0], times - errors[1]
    first, last = min(if_before[0], if_after[0]), max(if_before[-1], if_after[-1])
    moments = np.linspace(first - 1, last + 1, MOMENTS)[:, None]
    before, after = np.exp(fit_before) * (if_before < moments), np.exp(fit_after) * (if_after >= moments)
    either = before + after + IMPOSSIBLE
    fit = np.log(either).sum(axis=1)
    weights = np.exp(fit - fit.max())
    return weights @ ((after + IMPOSSIBLE / 2) / either) / weights.sum()
