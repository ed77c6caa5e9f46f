"""How rides join into journeys, and which days count."""

from datetime import date
from typing import Literal, Self

from pydantic import Field, model_validator

from pt_pipeline.settings.base import Section

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


class ChainSettings(Section):
    """When two rides are one journey."""

    rule: Literal["wait", "paper"] = "wait"
    """`wait` judges the wait, the route, the walk and returns; `paper` only the paper's three gaps."""
    max_wait_minutes: float = Field(45, ge=0, le=720)
    """The longest time from alighting to boarding the next bus, tram or ferry."""
    max_gate_wait_minutes: float = Field(20, ge=0, le=720)
    """The longest time from alighting to entering a station: the paper's bus-to-metro gap."""
    bus_to_bus_minutes: float = Field(112, ge=0, le=720)
    """The paper's longest gap from leaving a bus to the next alighting."""
    metro_to_bus_minutes: float = Field(104, ge=0, le=720)
    """The paper's longest gap from leaving a station to the next alighting."""
    max_boarding_gap_minutes: float = Field(75, ge=0, le=720)
    """The longest time from boarding to boarding, where the alighting time is unknown."""
    max_walk_m: float = Field(1000, ge=0, le=10_000)
    """The longest walk between two rides, in a straight line."""
    max_station_walk_m: float = Field(500, ge=0, le=10_000)
    """The longest walk from one station to another. 0 joins gated rides only at designated transfers."""
    walk_speed_kmh: float = Field(5, gt=0, le=30)
    """How fast a rider gets from one ride to the next, in a straight line."""
    walk_allowance_m: float = Field(400, ge=0, le=10_000)
    """How much of a walk needs no time, since riders tap off early and clocks disagree."""
    return_radius_m: float = Field(400, ge=0, le=10_000)
    """A chain that comes back this close to its start is split in two. 0 turns that off."""
    gap_cap_minutes: int = Field(180, ge=1, le=1440)
    """Longer gaps are left out of the histogram and percentiles in `transfer_thresholds`."""


class CalendarSettings(Section):
    """Working days and complete days."""

    weekend: list[Weekday] | None = None
    """The weekly days of rest, such as `["friday", "saturday"]`. By default, the country's."""
    extra_holidays: list[date] = Field(default_factory=list)
    """Days off that the country's calendar lacks."""
    extra_working_days: list[date] = Field(default_factory=list)
    """Days that are worked, whatever the country's calendar says."""
    holiday_categories: list[str] | None = None
    """Further categories of the `holidays` package, such as `["bank"]`. By default, the customary days."""
    service_changes: list[date] = Field(default_factory=list)
    """Days on which ridership truly changed for good. Days are not compared across one."""
    complete_days: list[date | tuple[date, date]] = Field(default_factory=list)
    """Days that count however they look. Each is a date, or a first and last date in brackets."""
    partial_days: list[date | tuple[date, date]] = Field(default_factory=list)
    """Days that do not count however they look, written in the same way."""
    min_volume_share: float = Field(0.65, ge=0, le=1)
    """A day is partial with less than this share of like days' rides, in all or on one mode."""
    min_hours_share: float = Field(0.25, ge=0, le=1)
    """A day is partial with less than this share of like days' rides in a busy three hours."""
    stray_share: float = Field(0.05, ge=0, le=1)
    """A day with less than this share of the busiest day's rides holds only stray rows."""
    minor_share: float = Field(0.03, ge=0, le=1)
    """A mode, or three hours, with less than this share of a usual day cannot make a day partial."""

    @model_validator(mode="after")
    def _rulings_agree(self) -> Self:
        complete, partial = _spans(self.complete_days), _spans(self.partial_days)
        for first, last in complete + partial:
            if last < first:
                raise ValueError(f"the days from {first} to {last} end before they begin")
        for first, last in complete:
            if both := [max(first, start) for start, end in partial if start <= last and first <= end]:
                raise ValueError(f"{both[0]} is in both complete_days and partial_days")
        if both := sorted(set(self.extra_holidays) & set(self.extra_working_days)):
            raise ValueError(f"{both[0]} is in both extra_holidays and extra_working_days")
        return self

    def ruling(self, day: date) -> str | None:
        """`complete` or `partial`, if the analyst has said which the day is."""
        for status, days in (("complete", self.complete_days), ("partial", self.partial_days)):
            if any(first <= day <= last for first, last in _spans(days)):
                return status
        return None


def _spans(days: list[date | tuple[date, date]]) -> list[tuple[date, date]]:
    return [span if isinstance(span, tuple) else (span, span) for span in days]
