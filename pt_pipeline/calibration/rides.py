"""Rides as records: one array of what a ride's two ends share, and one for each end."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import UNKNOWN, coded, layout, records_of
from pt_pipeline.calibration.offsets import NO_OFFSET, Offset
from pt_pipeline.rider_batches import Columns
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
    """The rows of rides.sql as records, with the offset taken off the taps' own positions."""
    columns = {name: rows[name].to_numpy() for name in rows.column_names}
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
    """Turns records back into columns. Each holds codes and what they mean, so that no text is copied."""

    def __init__(self, db: DuckDBPyConnection) -> None:
        def by_code(column: str, kind: str) -> pa.Array:
            return (
                db.sql(f"select {column} from {kind}_codes order by code")
                .to_arrow_table()[0]
                .combine_chunks()
            )

        self._routes, self._vehicles = by_code("route_id", "route"), by_code("vehicle_id", "vehicle")
        self._directions = by_code("direction", "direction")
        self._stops = {
            "stop": by_code("stop_id", "stop"),
            **{axis: by_code(axis, "stop") for axis in ("lat", "lon")},
        }
        self.schema = pa.table(self.columns(Rides(*(np.empty(0, kind) for kind in (RIDE, END, END))))).schema

    def columns(self, batch: Rides) -> Columns:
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
            "tap_time": rides["tap_time"],
            "distance_m": rides["distance"],
            "has_gps": (boardings["visit"] != UNKNOWN) | (alightings["visit"] != UNKNOWN),
        }
        for side, ends in (("board", boardings), ("alight", alightings)):
            columns[f"{side}_time"] = ends["time"]
            columns[f"{side}_source"] = coded(pa.array(SOURCES), ends["source"])
            columns[f"{side}_case"] = ends["case"]
            for name, meanings in self._stops.items():
                columns[f"{side}_{name}"] = coded(meanings, ends["stop"])
        return columns
