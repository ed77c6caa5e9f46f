"""Every vehicle's stop visits and reader clock, worked out a batch of vehicles at a time."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection

from pt_pipeline.calibration import SQL
from pt_pipeline.calibration.arrays import CALL, NONE, append, fetch_groups, in_time_order, kernel
from pt_pipeline.calibration.clocks import CLOCK, CORRECTED, TAP, read_clock
from pt_pipeline.calibration.fixes import FIX, clean_fixes, cruising_speed
from pt_pipeline.calibration.grid import Grid
from pt_pipeline.calibration.network import Network
from pt_pipeline.calibration.positions import index_stops, visits_by_position
from pt_pipeline.calibration.tracking import borrow_routes, follow, index_links
from pt_pipeline.calibration.trips import time_trips
from pt_pipeline.database import parts_to_fit, run_sql, scalar, setting
from pt_pipeline.settings.calibration import CalibrationSettings

BYTES_PER_FIX = 200
"""Twice what a batch holds, since that is outside DuckDB and on top of its limit."""
ROAD_WIDTH_M = 15.0
"""Added to the stop radius where it is measured over the ground, and not along a route."""
NO_VISITS, NO_TAPS = np.empty(0, CALL), np.empty(0, TAP)

ByVehicle = dict[int, np.ndarray]


class Fleet(NamedTuple):
    """By vehicle code. The last entry, which is also the one at NONE, is a vehicle that has nothing."""

    clocks: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    visits: np.ndarray
    """A vehicle's are `starts[vehicle]:ends[vehicle]`, in time order."""


def observe_fleet(db: DuckDBPyConnection, network: Network, settings: CalibrationSettings) -> Fleet:
    """Follow every vehicle, leaving the tables `coded_visits` and `coded_clocks` on the connection."""
    nearby = index_stops(network.stops, settings.stop_radius_m + ROAD_WIDTH_M)
    observer = _Observer(network, index_links(network.slots), nearby, settings)
    vehicles = scalar(db, "select count(*) from vehicle_codes") + 1
    clocks, visits = np.zeros(vehicles, CLOCK), [NO_VISITS] * vehicles

    parts = parts_to_fit(db, "raw_gps", BYTES_PER_FIX)
    with ThreadPoolExecutor(setting(db, "threads")) as pool:
        for part in range(parts):
            fixes, taps = _load_batch(db, f"hash(vehicle_id) % {parts} = {part}" if parts > 1 else "true")
            observed = pool.map(observer.observe, fixes.values(), [taps.get(code, NO_TAPS) for code in fixes])
            for vehicle, (own_visits, clock) in zip(fixes, observed, strict=True):
                visits[vehicle], clocks[vehicle] = own_visits, clock
            _store_visits(db, {vehicle: visits[vehicle] for vehicle in fixes}, settings)

    _store_clocks(db, clocks)
    db.execute("""
        insert into followed_vehicles
        select vehicle_id from vehicle_codes where code in (select vehicle from coded_visits where slot <> -1)
    """)
    counts = np.array([len(own) for own in visits])
    return Fleet(clocks, counts.cumsum() - counts, counts.cumsum(), np.concatenate(visits, dtype=CALL))


def _load_batch(db: DuckDBPyConnection, condition: str) -> tuple[ByVehicle, ByVehicle]:
    db.execute(f"""
        create or replace temp view gps_batch as from raw_gps where {condition};
        create or replace temp view vehicle_rides as
        from raw_afc where not is_paired_exit and not is_gated(mode) and {condition}
        and exists (from gps_batch)
    """)
    fixes, taps = run_sql(db, SQL / "fixes.sql"), run_sql(db, SQL / "taps.sql")
    return fetch_groups(fixes, "vehicle", FIX), fetch_groups(taps, "vehicle", TAP)


@dataclass(frozen=True)
class _Observer:
    network: Network
    links: Grid
    nearby: Grid
    settings: CalibrationSettings

    @property
    def _clock_margin(self) -> float:
        """How far a tap's time may be from the truth before its clock is read."""
        return 60.0 * self.settings.max_clock_error_minutes

    def observe(self, fixes: np.ndarray, taps: np.ndarray) -> tuple[np.ndarray, tuple]:
        """One vehicle's visits and clock."""
        network, settings = self.network, self.settings
        fixes, taps = clean_fixes(fixes), in_time_order(taps)
        borrow_routes(fixes, taps, self._clock_margin)
        path = follow(fixes, network.slots, network.routes, self.links)
        speed = cruising_speed(fixes)
        visits = time_trips(fixes, path, network.slots, network.calls, speed, settings.stop_radius_m)
        visits = self._fill_in(visits, fixes, taps) if len(visits) else self._by_position(fixes)
        return visits, read_clock(taps, visits, network.stops, settings)

    def _fill_in(self, visits: np.ndarray, fixes: np.ndarray, taps: np.ndarray) -> np.ndarray:
        """Add visits by position wherever the vehicle took fares between trips, and so was in service."""
        for index, since, until in reversed(_breaks_with_fares(visits, taps, self._clock_margin)):
            between = fixes[(fixes["time"] > since) & (fixes["time"] < until)]
            visits = np.insert(visits, index, self._by_position(between))
        return visits

    def _by_position(self, fixes: np.ndarray) -> np.ndarray:
        if len(fixes) < 2:
            return NO_VISITS
        radius, max_blind = (
            self.settings.stop_radius_m + ROAD_WIDTH_M,
            self.settings.max_interpolation_seconds,
        )
        return visits_by_position(fixes, self.network.stops, self.nearby, radius, max_blind)


@kernel
def _breaks_with_fares(visits: np.ndarray, taps: np.ndarray, margin: float) -> list[tuple[int, float, float]]:
    """Breaks between trips that hold a tap, however wrong its clock: as (next visit, start, end)."""
    breaks, tap = [], 0
    for i in range(len(visits) + 1):
        if i == len(visits) or np.isnan(visits[i].hop):
            since = visits[i - 1].departure if i > 0 else -np.inf
            until = visits[i].arrival if i < len(visits) else np.inf
            while tap < len(taps) and taps[tap].time <= since + margin:
                tap += 1
            if tap < len(taps) and taps[tap].time < until - margin:
                breaks.append((i, since, until))
    return breaks


def _store_visits(db: DuckDBPyConnection, batch: ByVehicle, settings: CalibrationSettings) -> None:
    visits = np.concatenate([NO_VISITS, *batch.values()], dtype=CALL)
    counts = np.array([len(own) for own in batch.values()], int)
    is_new_run = np.isnan(visits["hop"]) | (np.diff(visits["slot"], prepend=0) != 1)
    trips_begun = np.append(0, is_new_run & (visits["slot"] != NONE)).cumsum(dtype=np.int32)
    seen = visits["blind"] <= settings.max_interpolation_seconds
    append(
        db,
        "coded_visits",
        vehicle=np.repeat(np.array(list(batch), np.int32), counts)[seen],
        trip=(trips_begun[1:] - np.repeat(trips_begun[counts.cumsum() - counts], counts))[seen],
        **{name: visits[name][seen] for name in ("stop", "slot", "arrival", "departure", "blind")},
    )


def _store_clocks(db: DuckDBPyConnection, clocks: np.ndarray) -> None:
    append(
        db,
        "coded_clocks",
        vehicle=np.arange(len(clocks), dtype=np.int32),
        is_applied=clocks["verdict"] == CORRECTED,
        **{name: clocks[name] for name in ("taps", "error", "confidence", "verdict")},
    )
