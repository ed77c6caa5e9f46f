"""How a rider's month becomes a graph and indicators."""

from typing import Self

from pydantic import Field, model_validator

from pt_pipeline.settings.base import Section


class GraphSettings(Section):
    """Places, departure slots, paths and habits."""

    place_diameter_m: float = Field(1000, ge=0, le=20_000)
    """No two stops of a place are further apart."""
    first_slot_hour: float = Field(5, ge=0, lt=24)
    """When the first of the nine departure slots begins. Earlier departures count in it."""
    slot_hours: float = Field(2, gt=0, le=3)
    """The length of a slot. Departures after the ninth count in it."""
    path_distance_tolerance: float = Field(0.15, gt=0, le=10)
    """The longest chain of a path exceeds the shortest by at most this share."""
    path_heading_tolerance_deg: float = Field(45, gt=0, le=180)
    """The chains of a path set off within this angle of each other."""
    max_chains_per_card: int = Field(1000, ge=1, le=2500)
    """A card with more chains in a month is not one person's: it is flagged, and gets no places."""
    min_habit_confidence: float = Field(0.35, gt=0, le=1)
    """A destination is taken from the rider's other days only if it is this likely; 1 takes none."""


class IndicatorSettings(Section):
    """Stays and anchors."""

    long_stay_hours: float = Field(4, gt=0, lt=24)
    """A day's stays at one place are long when they add up to this."""
    max_stay_hours: float = Field(16, gt=0, lt=24)
    """A longer time between two chains is no stay: the rider probably left by other means."""
    ride_speed_kmh: float = Field(15, gt=0, le=300)
    """In a straight line. It says when a stay begins after a journey whose arrival time is unknown."""

    @model_validator(mode="after")
    def _long_stays_are_possible(self) -> Self:
        if self.long_stay_hours > self.max_stay_hours:
            raise ValueError("long_stay_hours is above max_stay_hours")
        return self
