"""How a rider's month becomes a graph and indicators."""

from pt_pipeline.settings.base import Section


class GraphSettings(Section):
    """Places, departure slots and paths."""


class IndicatorSettings(Section):
    """Stays, anchors and the limits on who is classified."""
