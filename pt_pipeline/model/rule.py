"""The rule that classifies when there is no model."""

from pt_pipeline.settings.model import SegmentSettings


def commutes_by_rule(segments: SegmentSettings) -> str:
    """The rule, as SQL over a rider's indicators."""
    return f"coalesce(anchor_day_rate >= {segments.rule_anchor_day_rate}, false)"


def rule_in_words(segments: SegmentSettings) -> str:
    return f"a long stay at one place away from home on at least {segments.rule_anchor_day_rate:.0%} of days"
