"""What a survey can confirm of a count: its answers by activity band and verdict, and the interval they give.

Arrays have a row per band, from the least active, and a column per verdict: other, then commuter.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from pt_pipeline.settings.model import SegmentSettings

TAIL, TINY = 0.025, 1e-9
IS_COMMUTER = np.array([False, True])


@dataclass(frozen=True)
class Evidence:
    """Totals alone, so that they can outlive the respondents' rows and travel with the model."""

    band_days: np.ndarray
    """The days travelled a month at which each band begins."""
    band_respondents: np.ndarray
    band_answers: np.ndarray
    """Kish's effective number of respondents."""
    band_yeses: np.ndarray

    @classmethod
    def without_survey(cls, segments: SegmentSettings) -> Self:
        days = np.unique([0, *segments.activity_bands_days])
        return cls(days, np.zeros_like(days), *np.zeros((2, len(days), 2)))

    @classmethod
    def of(cls, respondents: dict[str, np.ndarray], segments: SegmentSettings) -> Self:
        """From columns like those of `model_predictions`."""
        empty, weight = cls.without_survey(segments), respondents["weight"]
        days, band = empty.band_days, empty.band_of(respondents["atd"])
        group = 2 * band + (respondents["commuter_probability"] >= 0.5)
        total, squares, yeses = (
            np.bincount(group, values, 2 * len(days)).reshape(-1, 2)
            for values in (weight, weight**2, weight * respondents["is_commuter"])
        )
        scale = total / np.where(squares > 0, squares, 1)
        return cls(days, np.bincount(band, minlength=len(days)), *np.round([scale * total, scale * yeses], 4))

    @classmethod
    def from_row(cls, row: dict[str, Any], segments: SegmentSettings) -> Self:
        empty = cls.without_survey(segments)
        return cls(*(np.array(row[name]) for name in vars(empty))) if row["band_days"] else empty

    def as_row(self) -> dict[str, Any]:
        """Its columns of `commuter_model`."""
        return {name: part.tolist() for name, part in vars(self).items()}

    def band_of(self, days: np.ndarray) -> np.ndarray:
        return self.band_days.searchsorted(days, side="right") - 1

    @property
    def band_names(self) -> list[str]:
        between = [f"{start} to {end - 1} days" for start, end in pairwise(self.band_days[1:])]
        return [f"under {self.band_days[1]} days", *between, f"{self.band_days[-1]} days or more"]

    def limits(self, borrowed: int) -> np.ndarray:
        """For commuters, then others: the share that each group's answers show, and the least they allow.

        A verdict also draws support from up to `borrowed` respondents in bands where it is harder to get
        right. That the daily riders whom the model calls commuters are so says nothing for its weekly ones.
        """
        own = np.stack([self.band_yeses, self.band_answers - self.band_yeses])
        up_to = own.cumsum(axis=1)
        harder = np.where(IS_COMMUTER, up_to - own, up_to[:, -1:] - up_to)
        supported = own + harder * np.minimum(1, borrowed / np.maximum(harder.sum(axis=0), TINY))
        yeses, noes = np.where(IS_COMMUTER, supported, own), np.where(IS_COMMUTER, own, supported)[::-1]
        return np.array([_shown_and_least(*yeses), _shown_and_least(*noes)])


def _shown_and_least(these: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By Jeffreys' interval, but that a single answer proves nothing."""
    from scipy.special import betaincinv  # only a model has an interval

    least = np.where(these >= 1.5, betaincinv(these + 0.5, others + 0.5, TAIL), 0)
    return these / np.maximum(these + others, TINY), least


def interval(total: np.ndarray, counted: np.ndarray, limits: np.ndarray) -> tuple[float, float]:
    """The least and the most of the groups' `total` that may be commuters', where the model has `counted`.

    Those two have a first axis for riders who are like the respondents, and then unlike them. For the unlike,
    the survey shows nothing and allows anything. The groups' margins add in squares (MOVER).
    """

    def least(part: np.ndarray, shown: np.ndarray, allowed: np.ndarray) -> float:
        unlike = part[1].sum()
        margin = math.hypot(unlike, *(total[0] * (shown - allowed)).ravel())
        return float(min((total[0] * shown).sum() + unlike - margin, part.sum()))

    return least(counted, *limits[0]), total.sum() - least(total - counted, *limits[1])
