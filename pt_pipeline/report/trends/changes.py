"""Whether a figure's change between two months is more than noise."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from pt_pipeline.report.style import Row

FALSE_ALARMS = 0.05
"""The chance that two like months have any change called real: for the city, and again for the districts."""
CALENDAR_ERROR = 0.01
"""Months differ in length and holidays, which no number of riders averages away. Of the value, or of 100%."""
PER_HIDDEN_RIDER = {"commuters": 1, "journeys": 2}
"""A hidden count is taken to be as large as it could be."""

Month = dict[tuple[str, str | None], Row]
"""A month's rows of `trends`, by measure and zone."""


@dataclass(frozen=True)
class Change:
    difference: float
    noise: float
    """The largest difference that chance explains."""

    @property
    def is_real(self) -> bool:
        return abs(self.difference) > self.noise


def changes_between(
    before: Month, after: Month, min_group_riders: int
) -> dict[tuple[str, str | None], Change]:
    """For the figures that can be compared. The more districts there are, the more a change must stand out."""
    measured = {
        key: found
        for key, row in after.items()
        if key in before and (found := _difference(before[key], row, min_group_riders))
    }
    of_the_city = sum(zone is None for _, zone in measured)
    changes = {}
    for (measure, zone), (difference, error) in measured.items():
        compared = of_the_city if zone is None else len(measured) - of_the_city
        changes[measure, zone] = Change(
            difference, error * NormalDist().inv_cdf(1 - FALSE_ALARMS / 2 / compared)
        )
    return changes


def _difference(before: Row, after: Row, min_group_riders: int) -> tuple[float, float] | None:
    """With its standard error. The months are taken as separate samples, which errs towards noise."""
    shown = [row for row in (before, after) if row["value"] is not None]
    if not shown or before["basis"] is None or before["basis"] != after["basis"]:
        return None
    largest = max(row["value"] for row in shown)
    hidden = min(largest, PER_HIDDEN_RIDER.get(after["measure"], 0) * min_group_riders)
    old, new = (hidden if row["value"] is None else row["value"] for row in (before, after))
    sampling = (
        math.sqrt(2 * hidden) if row["value"] is None else row["standard_error"] for row in (before, after)
    )
    # One model classifies both months, so its error counts once.
    model = max(row["model_error"] or 0 for row in shown) * (old + new) / 2
    calendar = CALENDAR_ERROR * (1 if after["measure"] == "hybrid_share" else largest)
    return new - old, math.hypot(*sampling, model, calendar)
