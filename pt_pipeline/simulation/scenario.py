"""What to simulate, and the calendar and random numbers that follow from it."""

import zlib
from datetime import date, timedelta
from typing import Annotated, Literal

import holidays
import numpy as np
from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

TIMEZONE, COUNTRY = "Asia/Shanghai", "CN"
MINUTE, HOUR = 60, 3600
NONE = -1

Columns = dict[str, np.ndarray]


@dataclass(frozen=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class Scenario:
    """A city and the way that its agency keeps records. The same scenario gives the same landing files."""

    riders: Annotated[int, Field(ge=1, le=20_000_000)] = 5000
    days: Annotated[int, Field(ge=1, le=3660)] = 31
    start: date = date(2019, 5, 1)
    seed: Annotated[int, Field(ge=0)] = 0
    """Draws the network as well as the riders and their days."""
    rare_share: Annotated[float, Field(ge=0, le=1)] = 0.3
    """The share of cards that are rarely used."""
    next_stop_share: Annotated[float, Field(ge=0, le=1)] = 0.06
    """The share of journey ends at which the rider walks to the next stop."""
    records: Literal["mixed", "full", "beijing", "tap_on"] = "mixed"
    """What buses record. With `mixed`, routes take the other three in turn."""
    exits: bool = True
    """Whether the metro has exit gates."""
    layout: Literal["rides", "taps"] = "rides"
    gps: bool = True
    fix_interval_s: Annotated[int, Field(ge=1, le=600)] = 25
    gps_noise_m: Annotated[float, Field(ge=0)] = 12
    """The standard deviation of a fix, east and north alike."""
    wrong_clock_share: Annotated[float, Field(ge=0, le=1)] = 0.25
    """The share of bus readers that are 1 to 6 minutes fast or slow."""
    gps_offset_m: tuple[float, float] = (0, 0)
    """How far east and north of the truth every fix lies, as in another coordinate system than the stops'."""
    shared_number_share: Annotated[float, Field(ge=0, le=1)] = 0
    """The share of buses that have the same number as a bus of another route."""
    clock_reset_share: Annotated[float, Field(ge=0, le=1)] = 0
    """The share of bus readers that are reset each day: a wrong clock is put right, and a right one wrong."""
    survey_size: Annotated[int, Field(ge=0)] = 189
    """Adults with a usable answer; 0 for no survey."""

    @property
    def dates(self) -> list[date]:
        return [self.start + timedelta(days) for days in range(self.days)]

    def random(self, *topic: object) -> np.random.Generator:
        """A stream for one topic, so that a day or a setting never shifts the draws of another."""
        return np.random.default_rng([self.seed, *(zlib.crc32(str(part).encode()) for part in topic)])


_HOLIDAYS = holidays.country_holidays(COUNTRY)


def is_working_day(day: date) -> bool:
    """Weekdays but for public holidays, and the weekend days that are worked to make up for those."""
    return _HOLIDAYS.is_working_day(day)


def concatenate(parts: list[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
