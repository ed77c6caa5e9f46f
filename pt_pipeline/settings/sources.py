"""How landed files are read."""

from pt_pipeline.settings.base import Section


class AfcSource(Section):
    """One layout of fare export."""


class GpsSource(Section):
    """One layout of vehicle positions."""


class StopsSource(Section):
    """The layout of a stop list."""


class RouteStopsSource(Section):
    """The layout of a list of routes' stops in order."""


class SurveySource(Section):
    """One layout of survey answers."""


class IngestSettings(Section):
    """What counts as a ride, a repeat or an unreadable file."""
