"""A month's journeys with their rides, a batch of riders at a time."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import Columns, Floats, Groups, Ints, Lookup, changes, floats, seconds
from pt_pipeline.chains.stages import holders_only, route_ids
from pt_pipeline.rider_batches import map_riders, read_riders
from pt_pipeline.rider_batches.spool import Spool
from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline.tables.graph import COMPLETED_CHAINS, PURPOSES
from pt_pipeline.tables.schema import MODES

_JOURNEYS = "rider_id service_date depart_time arrive_time origin_stop destination_stop purpose stages"
_RIDES = """
    rider_id service_date tap_time board_time alight_time board_stop alight_stop mode route_id distance_m
    traveller
"""
_DAY_SPAN = 2**20
"""Seconds: room for any time that a service day can have."""


class Batch:
    """Some riders' journeys and rides, each in order. Times are seconds from the service date's midnight."""

    def __init__(self, journeys: pa.Table, rides: pa.Table) -> None:
        self.journeys, self.rides = journeys, rides

    def rides_of(self, chosen: Ints) -> "Rides":
        """A journey holds as many of its rider's rides as it has stages, from its departure on."""
        ids, own_ids = self.rides["rider_id"].to_numpy(), self.journeys["rider_id"].to_numpy()[chosen]
        day, depart, arrive, stages = (
            floats(self.journeys[name])[chosen] for name in ("day", "depart", "arrive", "stages")
        )
        firsts = changes(ids)
        places = 32 * _DAY_SPAN * (firsts.cumsum() - 1) + floats(self.rides["position"])
        rider = ids[firsts].searchsorted(own_ids)
        first = places.searchsorted(32 * _DAY_SPAN * rider + _position(day, depart))
        latest = np.where(np.isnan(arrive), np.inf, np.maximum(depart, arrive))
        end = places.searchsorted(32 * _DAY_SPAN * rider + _position(day, latest), "right")
        end = np.minimum(end, ids.searchsorted(own_ids, "right"))
        return Rides(self.rides, chosen, first, np.clip(end - first, 0, stages).astype(int))


class Rides:
    """The rides of some journeys, in order. `journey` is each one's row among the batch's journeys."""

    def __init__(self, rides: pa.Table, chosen: Ints, first: Ints, counts: Ints) -> None:
        self.journey = np.repeat(chosen, counts)
        self.stage = 1 + np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
        self._rides, self._rows = rides, np.repeat(first, counts) + self.stage - 1

    def __getitem__(self, column: str) -> np.ndarray:
        return self._rides[column].to_numpy()[self._rows]

    def of_next(self, column: str, otherwise: float) -> np.ndarray:
        """The value of the journey's next ride."""
        return np.where(np.roll(self.stage, -1) > 1, np.roll(self[column], -1), otherwise)

    @cached_property
    def journeys(self) -> Groups:
        return Groups.beginning_at(self.stage == 1)

    @property
    def wait_minutes(self) -> Floats:
        return np.where(self.stage > 1, self["board_time"] - np.roll(self["alight_time"], 1), np.nan) / 60


class Month:
    """A stop's number is its place in `stop_ids`. A line is a mode and a route, listed in `line_numbers`."""

    def __init__(self, db: DuckDBPyConnection, stop_ids: pa.Array) -> None:
        self._db, routes = db, route_ids(db)
        self._stop, self._route, self._mode, self._purpose = map(
            Lookup.among, (stop_ids, routes, MODES, PURPOSES)
        )
        route, mode = np.divmod(np.arange((1 + len(routes)) * len(MODES)), len(MODES))
        names = {
            "mode": pa.array(MODES).take(mode),
            "route_id": pa.array([None, *routes], pa.string()).take(route),
        }
        db.register("line_numbers", pa.table({"line": np.arange(len(mode)), **names}))

    def gather(
        self, compute: Callable[[Batch], Columns], schema: pa.Schema, riders: str | None = None
    ) -> pa.RecordBatchReader:
        """The rows that `compute` gives for each batch of all the riders, or of those in a query."""
        only = None
        if riders:
            only = self._db.sql(f"select distinct rider_id from ({riders}) order by all").fetchnumpy()[
                "rider_id"
            ]
        journeys = read_riders(self._db, COMPLETED_CHAINS, _JOURNEYS, self._journeys, only)
        rides = read_riders(self._db, CALIBRATED_STAGES, _RIDES, self._rides, only)
        spool = Spool(self._db, schema)
        map_riders(self._db, [journeys, rides], lambda *tables: [compute(Batch(*tables))], [spool])
        return spool.close()

    def _journeys(self, rows: pa.Table) -> Columns:
        day, (depart, arrive) = _in_their_day(rows, rows["depart_time"], rows["arrive_time"])
        return {
            "rider_id": rows["rider_id"],
            "position": _position(day, depart),
            "stages": rows["stages"],
            "day": day,
            "depart": depart,
            "arrive": arrive,
            "depart_time": rows["depart_time"],
            "origin_stop": self._stop(rows["origin_stop"]),
            "destination_stop": self._stop(rows["destination_stop"]),
            "purpose": self._purpose(rows["purpose"]),
        }

    def _rides(self, rows: pa.Table) -> Columns:
        rows = holders_only(rows)
        times = rows["board_time"], rows["alight_time"]
        day, (start, board, alight) = _in_their_day(rows, pc.coalesce(*times, rows["tap_time"]), *times)
        return {
            "rider_id": rows["rider_id"],
            "position": _position(day, start),
            "alight_time": alight,
            "board_stop": self._stop(rows["board_stop"]),
            "alight_stop": self._stop(rows["alight_stop"]),
            "line": (1 + self._route(rows["route_id"]).astype(np.int32)) * len(MODES)
            + self._mode(rows["mode"]),
            "board_time": board,
            "start_time": start,
            "distance_m": rows["distance_m"],
        }


def mode_line(line: Ints) -> Ints:
    """The line of the same mode with no route."""
    return line % len(MODES)


def _in_their_day(rows: pa.Table, *times: pa.ChunkedArray) -> tuple[np.ndarray, Sequence[Floats]]:
    """The day of the month, and each time in seconds from that day's midnight."""
    dates = rows["service_date"].cast(pa.int32()).to_numpy()
    before = (
        np.datetime64(int(dates[0]) if len(dates) else 0, "D").astype("M8[M]").astype("M8[D]").astype(int) - 1
    )
    return (dates - before).astype(np.int8), [seconds(one) - 86_400.0 * dates for one in times]


def _position(day: np.ndarray, time: Floats) -> Floats:
    """A number that puts a rider's month in order of day, and then of time."""
    return float(_DAY_SPAN) * day + np.clip(time + _DAY_SPAN / 4, 0, _DAY_SPAN - 1)
