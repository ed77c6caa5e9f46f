"""Zones, and the periods of the day."""

from datetime import time

from pydantic import Field, field_validator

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
    """The property that holds each zone's id. By default, one called like `id` or `code`."""
    name_property: str | None = None
    """The property that holds its name. By default, one called like `name`."""


class DemandSettings(Section):
    """Matrices and loads."""

    periods: dict[str, time] = Field(PERIODS, min_length=1)
    """When each period of the day begins. It lasts until the next one does."""

    @field_validator("periods")
    @classmethod
    def _in_order_of_time(cls, periods: dict[str, time]) -> dict[str, time]:
        if any(start.tzinfo for start in periods.values()):
            raise ValueError('give local times with no offset, such as "07:00"')
        if len(set(periods.values())) < len(periods):
            raise ValueError("two periods begin at the same time; give each its own")
        return dict(sorted(periods.items(), key=lambda period: period[1]))
