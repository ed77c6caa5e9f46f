"""Every vehicle's stop visits and reader clocks, worked out a batch of vehicles at a time."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import UNKNOWN, append, fetch_groups
from pt_pipeline.calibration import SQL
from pt_pipeline.calibration.clocks import CLOCK, CORRECTED, TAP
from pt_pipeline.calibration.fixes import FIX
from pt_pipeline.calibration.network import Network
from pt_pipeline.calibration.observer import NO_VISITS, Observation, Observer
from pt_pipeline.calibration.offset_records import report_offset
from pt_pipeline.calibration.offsets import Offset, OffsetFinder
from pt_pipeline.calibration.records import CALL
from pt_pipeline.calibration.tracking import index_links
from pt_pipeline.database import parts_to_fit, run_sql, scalar, setting
from pt_pipeline.settings.calibration import CalibrationSettings

BYTES_PER_FIX = 200
"""Twice what a batch holds, since that is outside DuckDB and on top of its limit."""
SAMPLED_VEHICLES = 32
"""Offsets are looked for in about this many."""
NO_TAPS = np.empty(0, TAP)

Batch = dict[int, tuple[np.ndarray, np.ndarray]]
"""Fixes and taps by vehicle code."""


class Fleet(NamedTuple):
    """By clock. A vehicle's code is that of its first, and the clock at UNKNOWN has no visits."""

    clocks: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    visits: np.ndarray
    """Those that a clock's taps may belong to are `starts[clock]:ends[clock]`, in time order."""


def observe_fleet(
    db: DuckDBPyConnection, network: Network, finder: OffsetFinder, settings: CalibrationSettings
) -> Fleet:
    """Follow every vehicle, leaving `coded_visits`, `coded_clocks` and `tap_clocks` on the connection."""
    parts = parts_to_fit(db, "raw_gps", BYTES_PER_FIX)
    batch = _load_batch(db, "true") if parts == 1 else {}
    observer = Observer(network, index_links(network.slots), finder, settings)
    observer = observer.with_offsets_of(_sample(db, batch))

    register = _Register(scalar(db, "select count(*) from vehicle_codes"))
    with ThreadPoolExecutor(setting(db, "threads")) as pool:
        for part in range(parts):
            if parts > 1:
                batch = _load_batch(db, f"hash(vehicle_id) % {parts} = {part}")
            observations = pool.map(lambda rows: observer.observe(*rows), batch.values())
            observed = dict(zip(batch, observations, strict=True))
            batch.clear()
            register.add(db, observed)
            _store_visits(db, observed, settings)

    db.execute("""
        insert into followed_vehicles
        select vehicle_id from vehicle_codes where code in (select vehicle from coded_visits where slot <> -1)
    """)
    return register.close(db)


def _load_batch(db: DuckDBPyConnection, condition: str) -> Batch:
    db.execute(f"""
        create or replace temp view gps_batch as from fixes where {condition};
        create or replace temp view vehicle_rides as
        from fares where not is_gated(mode) and {condition}
        and exists (from gps_batch)
    """)
    fixes = fetch_groups(run_sql(db, SQL / "fixes.sql"), "vehicle", FIX)
    taps = fetch_groups(run_sql(db, SQL / "taps.sql"), "vehicle", TAP)
    return {vehicle: (own, taps.get(vehicle, NO_TAPS)) for vehicle, own in fixes.items()}


def _sample(db: DuckDBPyConnection, loaded: Batch) -> list[tuple[np.ndarray, np.ndarray]]:
    """Vehicles from all through the fleet's numbers, read again only if they are not loaded."""
    db.execute(f"""
        create or replace temp table sampled_vehicles as
        from vehicle_codes where vehicle_id in (select vehicle_id from sightings where source = 'gps')
        qualify (row_number() over (order by code) - 1) % ceil(count(*) over () / {SAMPLED_VEHICLES}) = 0
    """)
    codes = [code for (code,) in db.sql("select code from sampled_vehicles order by code").fetchall()]
    if codes and not loaded:
        loaded = _load_batch(db, "vehicle_id in (select vehicle_id from sampled_vehicles)")
    return [loaded[code] for code in codes if code in loaded]


class _Register:
    """Numbers the fleet's clocks, and gathers the visits that each one's taps may belong to."""

    def __init__(self, vehicles: int) -> None:
        # For each clock: its vehicle, its first visit, the end of its visits, and the clock itself.
        self._blank = (UNKNOWN, 0, 0, np.zeros(1, CLOCK)[0])
        self._clocks, self._visits, self._visit_count = [self._blank] * vehicles, [NO_VISITS], 0
        self._offsets: Counter[Offset] = Counter()

    def add(self, db: DuckDBPyConnection, observed: dict[int, Observation]) -> None:
        """Also notes in `tap_clocks` each tap that is not read by its vehicle's first clock."""
        taps, vehicles, clocks = [NO_TAPS], [np.empty(0, np.int32)], [np.empty(0, np.int32)]
        for vehicle, seen in observed.items():
            codes = self._number_clocks(vehicle, seen)
            self._offsets.update(seen.offsets)
            if seen.tap_clocks.any():
                # Taps that are alike get one row, or the join with the rides would multiply them.
                _, first = np.unique(seen.taps, return_index=True)
                first = first[seen.tap_clocks[first] != 0]
                taps.append(seen.taps[first])
                vehicles.append(np.full(len(first), vehicle, np.int32))
                clocks.append(np.array([*codes, UNKNOWN], np.int32)[seen.tap_clocks[first]])
        rows = np.concatenate(taps, dtype=TAP)
        keys = {name: rows[name] for name in ("time", "stop", "route")}
        append(db, "tap_clocks", vehicle=np.concatenate(vehicles), clock=np.concatenate(clocks), **keys)

    def _number_clocks(self, vehicle: int, seen: Observation) -> list[int]:
        spans: list[tuple[int, int]] = []
        for visits in seen.visits:
            spans.append((self._visit_count, self._visit_count + len(visits)))
            self._visits.append(visits)
            self._visit_count += len(visits)
        first, *others = ((vehicle, *spans[int(clock["unit"])], clock) for clock in seen.clocks)
        codes = [vehicle, *range(len(self._clocks), len(self._clocks) + len(others))]
        self._clocks[vehicle] = first
        self._clocks += others
        return codes

    def close(self, db: DuckDBPyConnection) -> Fleet:
        vehicles, starts, ends, rows = zip(*self._clocks, self._blank, strict=True)
        clocks = np.array(list(rows), CLOCK)
        append(
            db,
            "coded_clocks",
            clock=np.arange(len(clocks), dtype=np.int32),
            vehicle=np.array(vehicles, np.int32),
            is_applied=clocks["verdict"] == CORRECTED,
            **{
                name: clocks[name] for name in ("unit", "taps", "first_tap", "error", "confidence", "verdict")
            },
        )
        for offset, count in self._offsets.items():
            report_offset(db, "gps", offset, count)
        return Fleet(clocks, np.array(starts), np.array(ends), np.concatenate(self._visits, dtype=CALL))


def _store_visits(
    db: DuckDBPyConnection, batch: dict[int, Observation], settings: CalibrationSettings
) -> None:
    units = [own for seen in batch.values() for own in seen.visits]
    numbers = np.array([number for seen in batch.values() for number in range(len(seen.visits))], np.int8)
    visits = np.concatenate([NO_VISITS, *units], dtype=CALL)
    counts = np.array([sum(map(len, seen.visits)) for seen in batch.values()], int)
    is_new_run = np.isnan(visits["hop"]) | (np.diff(visits["slot"], prepend=0) != 1)
    trips_begun = np.append(0, is_new_run & (visits["slot"] != UNKNOWN)).cumsum(dtype=np.int32)
    is_seen = visits["from_fix_s"] <= settings.max_interpolation_seconds
    append(
        db,
        "coded_visits",
        vehicle=np.repeat(np.array(list(batch), np.int32), counts)[is_seen],
        unit=np.repeat(numbers, np.array([len(own) for own in units], int))[is_seen],
        trip=(trips_begun[1:] - np.repeat(trips_begun[counts.cumsum() - counts], counts))[is_seen],
        **{name: visits[name][is_seen] for name in ("stop", "slot", "arrival", "departure", "from_fix_s")},
    )
