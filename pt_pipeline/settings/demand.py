"""Zones, and the periods of the day."""

from datetime import time

from pydantic import Field

from pt_pipeline.settings.base import Section

PERIODS = {
    "early": time(3),
    "morning_peak": time(7),
    "midday": time(9, 30),
    "evening_peak": time(16, 30),
    "evening": time(19, 30),
}


class ZoneSettings(Section):
    """The polygons in `landing/network/*.geojson`."""

    id_property: str | None = None
    """The property that holds each zone's id."""
    name_property: str | None = None
    """The property that holds its name."""


class DemandSettings(Section):
    """Matrices and loads."""

    periods: dict[str, time] = Field(PERIODS, min_length=1)
    """When each period of the day begins. It lasts until the next one does."""
