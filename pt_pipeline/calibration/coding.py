"""The day's fares as numbers, in the network's terms and with their readers' clocks corrected."""

from datetime import date

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import UNKNOWN, Columns, Lookup, arrow_table, floats
from pt_pipeline.calibration.clocks import CORRECTED
from pt_pipeline.calibration.rides import HOLDER
from pt_pipeline.rider_batches import read_riders
from pt_pipeline.rider_batches.merging import Run
from pt_pipeline.tables.raw import RAW_AFC, TRAVELLERS
from pt_pipeline.tables.schema import CARD_TYPES, IS_GATED, MODES, SERVICE_DATE

POSITIONS = (
    "select place, metres_east(lat, lon) as x, metres_north(lat) as y from ends where lon + lat is not null"
)
RESPELLED = """
    select place, ifnull(stop.code, -1) as stop, ifnull(kerb.code, -1) as other_kerb
    from respellings
    left join route_codes as routes on source = 'afc' and routes.route_id = respellings.route_id
    inner join ends
        on (ends.mode, ends.spelled, route) = (respellings.mode, respellings.spelled, ifnull(routes.code, -1))
    left join stop_codes as stop using (stop_id)
    left join stop_codes as kerb on kerb.stop_id = other_kerb
"""
# A tap is read by its vehicle's first clock, unless a reset or a shared number gave it another.
OTHER_CLOCKS = "select place, clock from ends inner join tap_clocks using (vehicle, route, stop, time)"


def read_fares(db: DuckDBPyConnection, day: date, clocks: np.ndarray) -> list[Run]:
    """The rides of the view `fares`. Reading them from `raw_afc` takes a fifth as long."""
    columns = " ".join(column.name for column in RAW_AFC.columns if column != SERVICE_DATE)
    return read_riders(db, RAW_AFC, columns, _Coder(db, day, clocks).columns)


class _Coder:
    def __init__(self, db: DuckDBPyConnection, day: date, clocks: np.ndarray) -> None:
        def lookup(query: str) -> Lookup:
            texts, codes = db.sql(query).to_arrow_table().columns
            return Lookup.among(texts.combine_chunks(), codes.to_numpy())

        self._db, self._midnight_us = db, np.datetime64(day, "us").astype(np.int64)
        self._card_type, self._mode, self._traveller = map(Lookup.among, (CARD_TYPES, MODES, TRAVELLERS))
        self._vehicle = lookup("select vehicle_id, code from vehicle_codes")
        self._route = lookup("select route_id, code from route_codes where source = 'afc'")
        self._trip_route = lookup("""
            select trip_id, code from trip_routes
            inner join route_codes on source = 'afc' and route_id = trip_route
        """)
        self._stop = lookup("select stop_id, code from stop_codes")
        self._shared = db.table("shared_cards").fetchnumpy()["rider_id"]
        self._is_respelled, self._has_other_clocks = (
            len(db.table(one)) for one in ("respellings", "tap_clocks")
        )
        self._errors = np.where(clocks["verdict"] == CORRECTED, clocks["error"], 0)

    def columns(self, rows: pa.Table) -> Columns:
        if (is_paired_exit := rows["is_paired_exit"].to_numpy()).any():
            rows = rows.filter(~is_paired_exit)
        mode, route = self._mode(rows["mode"]), self._route(rows["route_id"])
        traveller = self._traveller(rows["traveller"], HOLDER)
        traveller[np.isin(rows["rider_id"], self._shared)] = TRAVELLERS.index("shared_number")
        if rows["trip_id"].null_count < len(rows):
            route = np.where(route == UNKNOWN, self._trip_route(rows["trip_id"]), route)
        ride = {
            "vehicle": self._vehicle(rows["vehicle_id"]),
            "route": route,
            "mode": mode,
            "is_gated": np.take(IS_GATED, mode),
            "card_type": self._card_type(rows["card_type"]),
            "passengers": rows["passengers"].fill_null(1),
            "traveller": traveller,
            "is_transfer": rows["is_transfer"].fill_null(False),
        }
        ends = {side: self._ends(rows, side, ride) for side in ("board", "alight")}
        board, alight = ends.values()
        is_exit = np.isnan(board["time"])
        return {
            "rider_id": rows["rider_id"],
            "start_time": np.where(is_exit, alight["time"], board["time"]),
            "tap_time": np.where(is_exit, alight.pop("tap_time"), board.pop("tap_time")),
            **ride,
            # As Arrow's own, so that NaN stays.
            **{f"{side}_{name}": pa.array(values) for side in ends for name, values in ends[side].items()},
        }

    def _ends(self, rows: pa.Table, side: str, ride: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        spelled, lat, lon = (rows[f"{side}_{name}"] for name in ("stop", "lat", "lon"))
        time = (floats(rows[f"{side}_time"].cast(pa.int64())) - self._midnight_us) / 1e6
        ends = {
            "stop": self._stop(spelled),
            "other_kerb": np.full(len(rows), UNKNOWN, np.int32),
            "clock": ride["vehicle"].copy(),
            **{axis: np.full(len(rows), np.nan, np.float32) for axis in "xy"},
        }
        if lat.null_count < len(rows):
            self._overlay(ends, POSITIONS, lat=lat, lon=lon)
        if self._is_respelled:
            self._overlay(ends, RESPELLED, mode=rows["mode"], route=ride["route"], spelled=spelled)
        if self._has_other_clocks:
            tap = {"vehicle": ride["vehicle"], "route": ride["route"], "stop": ends["stop"]}
            self._overlay(ends, OTHER_CLOCKS, time=time.astype(np.float32), **tap)
        error = np.where(ride["is_gated"], 0, self._errors[ends["clock"]])
        return {"time": time - error, "tap_time": time, **ends}

    def _overlay(self, ends: dict[str, np.ndarray], query: str, **given: np.ndarray) -> None:
        """Replace the values that a query gives, in the places that it gives."""
        self._db.register("ends", arrow_table({"place": np.arange(len(ends["stop"])), **given}))
        found = self._db.sql(query).fetchnumpy()
        place = found.pop("place")
        for name, values in found.items():
            ends[name][place] = values
