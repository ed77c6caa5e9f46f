"""Where a ride may end when no stop order says: a line serves the stops where people are seen to use it.

A line is a route. Behind gates, where riders change unseen, and for rides with no route, it is a whole mode.
"""

import math
from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import UNKNOWN, Record, group_starts, layout, records_of
from pt_pipeline.calibration import SQL
from pt_pipeline.calibration.grid import Grid
from pt_pipeline.calibration.matching import snap_to_stops
from pt_pipeline.calibration.network import Network
from pt_pipeline.calibration.offsets import NO_OFFSET, Offset
from pt_pipeline.calibration.records import metres
from pt_pipeline.calibration.rides import END, RIDE
from pt_pipeline.database import run_sql
from pt_pipeline.kernels import kernel
from pt_pipeline.tables.schema import MODES

SERVED = layout(stop="i4", easting="f8")
FIRST_ROUTE = len(MODES)
"""The modes' lines come first, and then the routes'."""
OFF_THE_MAP_M = 1e9


class Lines(NamedTuple):
    starts: np.ndarray
    served: np.ndarray
    """Each line's stops from west to east, grouped by `starts`."""


def load_lines(
    db: DuckDBPyConnection, side: str, network: Network, nearby: Grid, radius: float, offset: Offset
) -> Lines:
    """The lines as the day's taps of one side, `board` or `alight`, show them.

    Alightings are inferred among the stops of boardings, so the audit cannot see the stops that it hides.
    """
    taps = run_sql(db, SQL / "line_taps.sql", side=side, modes=list(MODES)).fetchnumpy()
    ends = records_of({name: taps.pop(name) for name in ("stop", "x", "y")}, END)
    rides = records_of(taps, RIDE)
    if offset != NO_OFFSET:
        ends = offset.removed_from(ends)
    snap_to_stops(rides, ends, network, nearby, radius)

    is_placed = ends["stop"] != UNKNOWN
    line, stop = _lines_of(rides)[is_placed], ends["stop"][is_placed]
    line, stop = np.divmod(np.unique(line << 32 | stop), 1 << 32)
    served = np.zeros(len(stop), SERVED)
    served["stop"], served["easting"] = stop, _eastings(network.stops, stop)
    order = np.lexsort((served["easting"], line))
    return Lines(group_starts(line, FIRST_ROUTE + len(network.routes)), served[order])


@kernel
def nearest_on_line(ride: Record, goal: int, reach: float, lines: Lines, stops: np.ndarray) -> int:
    """The stop of a ride's line that is nearest to the stop `goal`, if one is within `reach` metres."""
    line, easting = _line_of(ride), _easting(stops, goal)
    served = lines.served[lines.starts[line] : lines.starts[line + 1]]
    nearest, middle = UNKNOWN, np.searchsorted(served["easting"], easting)
    for i, step in ((middle, 1), (middle - 1, -1)):
        while 0 <= i < len(served) and abs(served[i].easting - easting) <= reach:
            stop = served[i].stop
            if stop == goal:
                return goal
            if metres(stops[stop], stops[goal]) < reach:
                nearest, reach = stop, metres(stops[stop], stops[goal])
            i += step
    return nearest


@kernel
def _line_of(ride: Record) -> int:
    return ride.mode if ride.is_gated or ride.route == UNKNOWN else FIRST_ROUTE + ride.route


@kernel
def _easting(stops: np.ndarray, stop: int) -> float:
    """A stop with no position is given one far from all others, so that it is found only as itself."""
    return OFF_THE_MAP_M * (stop + 1) if math.isnan(stops[stop].x) else stops[stop].x


@kernel
def _lines_of(rides: np.ndarray) -> np.ndarray:
    return np.array([_line_of(ride) for ride in rides], np.int64)


@kernel
def _eastings(stops: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return np.array([_easting(stops, stop) for stop in chosen])
