"""The rule that classifies when there is no model."""

from pt_pipeline.settings.model import SegmentSettings

# Someone who gets a lift one way shows no stay at work: only the same lone journey, day after day.
COMMUTING_DAY_RATE = "least(coalesce(anchor_day_rate, 0) + coalesce(one_way_day_rate, 0), 1)"


def commutes_by_rule(segments: SegmentSettings) -> str:
    """The rule, as SQL over a rider's indicators."""
    return f"({COMMUTING_DAY_RATE} >= {segments.rule_day_rate} and routine_days >= {segments.rule_min_days})"


def rule_in_words(segments: SegmentSettings) -> str:
    return (
        "a long stay at one place away from home, or the same one-way journey, "
        f"on at least {segments.rule_day_rate:.0%} of days, and no fewer than {segments.rule_min_days}"
    )
