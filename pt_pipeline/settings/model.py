"""How riders are classified and counted."""

from pt_pipeline.settings.base import Section


class ModelSettings(Section):
    """The served network and the study of its rivals."""


class SegmentSettings(Section):
    """The rule, and who is left undetermined."""


class FlowSettings(Section):
    """Zones for home-to-work flows."""
