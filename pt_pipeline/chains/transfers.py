"""Judging each ride against the one before it: a transfer, or a reason to begin a new chain."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from pt_pipeline.arrays import UNKNOWN, Flags, Floats, Ints, changes, ints, pick, previous, seconds
from pt_pipeline.chains.stops import Stops
from pt_pipeline.settings.chains import ChainSettings
from pt_pipeline.tables.calibration import SOURCES
from pt_pipeline.tables.chains import MEASURES, START_REASONS, TRANSFERS

JOINS = UNKNOWN
"""In place of a start reason, for a ride that continues its chain."""


class Stages:
    """The rows of `read_stages` as arrays, with times in seconds."""

    def __init__(self, rows: pa.Table, stops: Stops, designated: Ints) -> None:
        self.stops = stops
        self.board_stop, self.alight_stop = ints(rows["board_stop"]), ints(rows["alight_stop"])
        self.is_riders_first = changes(rows["rider_id"].to_numpy())
        self.is_gated = rows["is_gated"].to_numpy()
        self.is_in_order = ~rows["is_in_doubt"].to_numpy()
        self.is_alighting_inferred = ints(rows["alight_source"]) == SOURCES.index("inferred")
        self.mode = ints(rows["mode"])
        self.route = ints(rows["route"])
        self.start = seconds(rows["start_time"])
        self.board = np.where(rows["starts_at_alighting"].to_numpy(), np.nan, self.start)
        self.alight = seconds(rows["alight_time"])
        left, entered = (
            pick(stops.station, stop, UNKNOWN) for stop in (previous(self.alight_stop), self.board_stop)
        )
        # On a vehicle, the fare system's transfer is only a cheaper fare. Between gates it is a walk.
        is_interchange = rows["is_transfer"].to_numpy() & self.is_gated & previous(self.is_gated)
        self.is_designated = is_interchange | np.isin((left << 32) + entered, designated)

    @cached_property
    def is_travel(self) -> Flags:
        return ~(self.is_gated & self.stops.is_one_station(self.board_stop, self.alight_stop))

    @cached_property
    def wait_minutes(self) -> Floats:
        return _minutes(previous(self.alight), self.board)

    @cached_property
    def is_simultaneous(self) -> Flags:
        """Nobody sets off on two journeys at once, so such a ride always joins the one before."""
        return ~self.is_riders_first & ~changes(self.start)


@dataclass(frozen=True)
class Gaps:
    """The time since the ride before, by the best measure that the two records allow.

    `transfer` and `measure` are positions in `TRANSFERS` and `MEASURES`.
    """

    minutes: Floats
    transfer: Ints
    measure: Ints


def measure_gaps(rides: Stages, settings: ChainSettings) -> Gaps:
    from_alighting = ~np.isnan(previous(rides.alight))
    to_alighting = np.isnan(rides.board)
    if settings.rule == "paper":  # Beijing's buses record no boarding time
        to_alighting |= from_alighting & ~rides.is_gated & ~np.isnan(rides.alight)
    return Gaps(
        minutes=_minutes(
            np.where(from_alighting, previous(rides.alight), previous(rides.board)),
            np.where(to_alighting, rides.alight, rides.board),
        ),
        transfer=2 * previous(rides.is_gated) + rides.is_gated,
        measure=2 * ~from_alighting + to_alighting,
    )


def threshold_minutes(transfer: str, measure: str, settings: ChainSettings) -> float | None:
    """The longest gap of a kind that is a transfer, or None if none is."""
    if transfer == "metro>metro" and (settings.rule == "paper" or settings.max_station_walk_m == 0):
        return None
    if measure == "alight_to_board":
        return settings.max_gate_wait_minutes if transfer.endswith("metro") else settings.max_wait_minutes
    if measure == "board_to_board":
        return settings.max_boarding_gap_minutes
    return settings.metro_to_bus_minutes if transfer.startswith("metro") else settings.bus_to_bus_minutes


def start_reasons(rides: Stages, gaps: Gaps, settings: ChainSettings) -> Ints:
    """For each ride, the first reason that parts it from the ride before, or `JOINS`."""
    thresholds = np.array([[threshold_minutes(t, m, settings) for m in MEASURES] for t in TRANSFERS], float)
    longest = thresholds[gaps.transfer, gaps.measure]
    if settings.rule == "wait":  # the agency's own interchanges may be long walks
        longest = np.where(rides.is_designated, np.fmax(longest, settings.max_wait_minutes), longest)
    reasons = {
        "first_ride": rides.is_riders_first,
        "not_travel": ~rides.is_travel | ~previous(rides.is_travel),
        "long_gap": gaps.minutes > longest,
        "gate_to_gate": np.isnan(longest),
    }
    if settings.rule == "wait":
        walk_m = rides.stops.metres_between(previous(rides.alight_stop), rides.board_stop)
        is_station_walk = rides.is_designated | (walk_m > 0) & (walk_m <= settings.max_station_walk_m)
        reach_m = settings.walk_allowance_m + gaps.minutes * settings.walk_speed_kmh * 1000 / 60
        reasons["gate_to_gate"] |= rides.is_gated & previous(rides.is_gated) & ~is_station_walk
        reasons["same_route"] = (rides.route != UNKNOWN) & ~changes(rides.route) & ~changes(rides.mode)
        reasons["same_route"] &= rides.is_in_order & previous(rides.is_in_order)
        # An inferred stop may be some way from the true one, so a walk from it proves nothing.
        is_walk_known = ~rides.is_designated & ~previous(rides.is_alighting_inferred)
        reasons["long_walk"] = is_walk_known & (walk_m > np.minimum(reach_m, settings.max_walk_m))
    reason = np.select(list(reasons.values()), [START_REASONS.index(name) for name in reasons], JOINS)
    return np.where(rides.is_simultaneous, JOINS, reason)


def _minutes(earlier: Floats, later: Floats) -> Floats:
    """Never negative: rides overlap when two readers' clocks disagree."""
    return np.maximum(later - earlier, 0) / 60
