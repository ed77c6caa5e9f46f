"""How rides join into journeys, and which days count."""

from pt_pipeline.settings.base import Section


class ChainSettings(Section):
    """When two rides are one journey."""


class CalendarSettings(Section):
    """Working days and complete days."""
