"""The rule, which classifies when there is no model, and from which a model starts."""

from collections.abc import Mapping

import numpy as np

from pt_pipeline.settings.model import SegmentSettings

RULE_INPUTS = ("anchor_day_rate", "one_way_day_rate", "routine_days")
# Someone who gets a lift one way shows no stay at work: only the same lone journey, day after day.
COMMUTING_DAY_RATE = "least(coalesce(anchor_day_rate, 0) + coalesce(one_way_day_rate, 0), 1)"
STEEPNESS = 6
"""With this power, the rule is in doubt within about two days a month of its rate."""


def commutes_by_rule(segments: SegmentSettings) -> str:
    """The rule, as SQL over a rider's indicators."""
    return f"({COMMUTING_DAY_RATE} >= {segments.rule_day_rate} and routine_days >= {segments.rule_min_days})"


def rule_units(indicators: Mapping[str, np.ndarray], day_rate: float, min_days: float) -> np.ndarray:
    """The rule as two units of a network, with a column per rider.

    The first climbs from -1 to 1 as the rider passes `day_rate`. The second is -1 below `min_days`, else 0.
    """
    anchored, one_way, days = (np.nan_to_num(indicators[name]) for name in RULE_INPUTS)
    odds = np.minimum((anchored + one_way) / day_rate, 100) ** STEEPNESS
    return np.stack([(odds - 1) / (odds + 1), -1.0 * (days < min_days)])


def rule_in_words(segments: SegmentSettings) -> str:
    return (
        "a long stay at one place away from home, or the same one-way journey, "
        f"on at least {segments.rule_day_rate:.0%} of days, and no fewer than {segments.rule_min_days}"
    )
