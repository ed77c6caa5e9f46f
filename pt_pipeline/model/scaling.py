"""Bringing indicators to the range that a network takes."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Scaling:
    """Puts the training median in place of an empty input, and maps the training range to [-1, 1]."""

    fill: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, inputs: np.ndarray) -> Self:
        known = np.where(np.isnan(inputs).all(axis=0), 0, inputs)
        fill, low, high = np.nanquantile(known, [0.5, 0, 1], axis=0)
        return cls(fill, low, high)

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        # An input that never varied in training taught nothing, so it stays at 0 whatever its value.
        span = np.where(self.high > self.low, self.high - self.low, np.inf)
        return (2 * np.where(np.isnan(inputs), self.fill, inputs) - self.low - self.high) / span
