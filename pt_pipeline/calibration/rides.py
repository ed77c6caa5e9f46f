"""Rides as records: one array of what a ride's two ends share, and one for each end."""

from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import (
    UNKNOWN,
    Columns,
    arrow_table,
    coded,
    floats,
    layout,
    metres_between,
    pick,
    records_of,
)
from pt_pipeline.calibration.offsets import NO_OFFSET, Offset
from pt_pipeline.tables.calibration import SOURCES
from pt_pipeline.tables.raw import TRAVELLERS
from pt_pipeline.tables.schema import CARD_TYPES, MODES

RECORDED, GPS, INFERRED, MISSING = map(SOURCES.index, ("recorded", "gps", "inferred", "missing"))
HOLDER, COMPANION = map(TRAVELLERS.index, ("holder", "companion"))

FORWARDS, BACKWARDS = 1, -1
"""The way from a boarding to the rest of its ride, and from an alighting."""

RIDE = layout(
    rider_id="u8",
    tap_time="f8",
    vehicle="i4",
    route="i4",
    direction="i4",
    distance="f4",
    passengers="i2",
    traveller="i1",
    is_transfer="?",
    card_type="i1",
    mode="i1",
    is_gated="?",
)

END = layout(
    time="f8",
    x="f4",  # the tap's own position
    y="f4",
    stop="i4",
    other_kerb="i4",  # the stop that such a position, or a name, may equally mean
    clock="i4",  # its place in the fleet's clocks, which also says whose visits it may belong to
    visit="i4",
    source="i1",
    case="i1",  # how an inferred stop was found, which sets its confidence
)


class Rides(NamedTuple):
    """Each rider's rides together, in time order."""

    rides: np.ndarray
    boardings: np.ndarray
    alightings: np.ndarray


def read_rides(rows: pa.Table, offset: Offset) -> Rides:
    """The rows of `read_fares` as records, with the offset taken off the taps' own positions."""
    columns = {name: rows[name].to_numpy() for name in rows.column_names if name != "start_time"}
    ends = []
    for side in ("board", "alight"):
        fields = ("time", "x", "y", "stop", "other_kerb", "clock")
        end = records_of({name: columns.pop(f"{side}_{name}") for name in fields}, END)
        if offset != NO_OFFSET:
            end = offset.removed_from(end)
        end["source"] = np.where(end["stop"] == UNKNOWN, MISSING, RECORDED)
        end["visit"] = end["case"] = UNKNOWN
        ends.append(end)
    return Rides(records_of(columns, RIDE), *ends)


class Decoder:
    """Turns records into the columns of `calibrated_stages`. Text stays coded, so that none is copied."""

    def __init__(self, db: DuckDBPyConnection, day: date) -> None:
        def by_code(column: str, codes: str) -> pa.Array:
            return db.sql(f"select {column} from {codes} order by code").to_arrow_table()[0].combine_chunks()

        self._midnight_us = np.datetime64(day, "us").astype(np.int64)
        self._routes = by_code("route_id", "route_codes where source = 'afc'")
        self._vehicles, self._stops = by_code("vehicle_id", "vehicle_codes"), by_code("stop_id", "stop_codes")
        self._directions = by_code("direction", "direction_codes")
        self._lat, self._lon = (floats(by_code(axis, "stop_codes")) for axis in ("lat", "lon"))
        self.schema = arrow_table(
            self.columns(Rides(*(np.empty(0, kind) for kind in (RIDE, END, END))))
        ).schema

    def columns(self, batch: Rides) -> Columns:
        """An end has its `case` in place of its confidence, which is known only once the day is done."""
        rides, boardings, alightings = batch
        columns = {
            "rider_id": rides["rider_id"],
            "card_type": coded(pa.array(CARD_TYPES), rides["card_type"]),
            "mode": coded(pa.array(MODES), rides["mode"]),
            "route_id": coded(self._routes, rides["route"]),
            "direction": coded(self._directions, rides["direction"]),
            "vehicle_id": coded(self._vehicles, rides["vehicle"]),
            "passengers": rides["passengers"],
            "traveller": coded(pa.array(TRAVELLERS), rides["traveller"]),
            "is_transfer": rides["is_transfer"],
            "tap_time": self._on_the_clock(rides["tap_time"]),
            "distance_m": self._distances(batch),
            "has_gps": (boardings["visit"] != UNKNOWN) | (alightings["visit"] != UNKNOWN),
        }
        for side, ends in (("board", boardings), ("alight", alightings)):
            columns[f"{side}_time"] = self._on_the_clock(ends["time"])
            columns[f"{side}_stop"] = coded(self._stops, ends["stop"])
            columns[f"{side}_source"] = coded(pa.array(SOURCES), ends["source"])
            columns[f"{side}_case"] = pa.array(ends["case"], mask=ends["case"] == UNKNOWN)
        return columns

    def _on_the_clock(self, seconds: np.ndarray) -> pa.Array:
        is_unknown = np.isnan(seconds)
        since_midnight = np.rint(1e6 * np.where(is_unknown, 0, seconds)).astype(np.int64)
        return pa.array(self._midnight_us + since_midnight, pa.timestamp("us"), mask=is_unknown)

    def _distances(self, batch: Rides) -> np.ndarray:
        """Straight, where a ride was not followed along its route."""
        metres = batch.rides["distance"].copy()
        rest = np.flatnonzero(np.isnan(metres))
        stops = batch.boardings["stop"][rest], batch.alightings["stop"][rest]
        metres[rest] = np.rint(
            metres_between(*(pick(axis, stop) for stop in stops for axis in (self._lat, self._lon)))
        )
        return np.rint(metres)
