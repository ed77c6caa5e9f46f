"""Whether a figure's change between two months is more than noise."""

import math
from collections import Counter
from dataclasses import dataclass
from statistics import NormalDist

from pt_pipeline.report.style import Row

FALSE_ALARMS = 0.05
"""The chance that like months have any change called real: for the city, and again for the districts."""
CALENDAR_ERRORS = {"journeys": 0.01, "commute_minutes": 0.01, "commuters": 0.02, "hybrid_share": 0.02}
"""Months differ in length and holidays, which no number of riders averages away. Of the value, or of 100%.

Verdicts feel it most: a month with more working days finds more commuters.
"""
OWN_VARIATION = 0.1
"""Riders who stay still vary, and some are placed in another zone. That counts as this much turnover."""
PER_HIDDEN_RIDER = {"commuters": 1, "journeys": 2}
"""A hidden count is taken to be as large as it could be."""

Key = tuple[str, str | None]
"""A measure and a zone, or none for the city."""
Month = dict[Key, Row]
"""A month's rows of `trends`."""


@dataclass(frozen=True)
class Change:
    difference: float
    noise: float
    """The largest difference that chance explains."""

    @property
    def is_real(self) -> bool:
        return abs(self.difference) > self.noise


def changes_between(before: Month, after: Month, turnover: float, least: int) -> dict[Key, Change]:
    """For the figures that can be compared. The more districts there are, the more a change must stand out.

    `turnover` is the share of the months' commuters who are in only one. Groups of under `least` are hidden.
    """
    keys = [key for key in after if key in before and _can_compare(before[key], after[key])]
    compared = Counter(zone is None for _, zone in keys)
    return {key: _change(before[key], after[key], turnover, least, compared[key[1] is None]) for key in keys}


def _can_compare(before: Row, after: Row) -> bool:
    is_alike = before["basis"] is not None and before["basis"] == after["basis"]
    return is_alike and (before["value"], after["value"]) != (None, None)


def _change(before: Row, after: Row, turnover: float, least: int, compared: int) -> Change:
    shown, is_share = (
        [row for row in (before, after) if row["value"] is not None],
        after["measure"] == "hybrid_share",
    )
    largest = max(row["value"] for row in shown)
    hidden = min(largest, PER_HIDDEN_RIDER.get(after["measure"], 0) * least)
    old, new = (hidden if row["value"] is None else row["value"] for row in (before, after))
    # Riders who are in both months cancel out, but not from a share: many of them change their kind of week.
    unpaired = 1 if is_share else min(1, turnover + OWN_VARIATION)
    variance = (
        2
        * sum(unpaired * row["rider_error"] ** 2 + (row["day_error"] or 0) ** 2 for row in shown)
        / len(shown)
    )
    # These two are common to all districts, so their number does not matter. One model serves both months.
    model = max(row["model_error"] or 0 for row in shown)
    calendar = CALENDAR_ERRORS[after["measure"]] * (1 if is_share else largest)
    chance = _deviations(compared) * math.sqrt(variance)
    return Change(new - old, math.hypot(chance, _deviations(1) * model, _deviations(1) * calendar))


def _deviations(compared: int) -> float:
    """Bonferroni's correction."""
    return NormalDist().inv_cdf(1 - FALSE_ALARMS / 2 / compared)
