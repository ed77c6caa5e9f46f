"""Putting a day's rides on a clock that runs evenly, on the nights when the wall clock jumps."""

from datetime import UTC, datetime, timedelta
from itertools import product
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from pt_pipeline.arrays import Floats, Groups, Ints, changes, ints, seconds
from pt_pipeline.chains.stops import Stops

MAX_DOUBTFUL_RIDES = 5
OVERLAP_COST, REORDER_COST, FAR_COST = 100.0, 8.0, 10.0
"""Against the square root of a gap's minutes, so that only stops or overlaps can change the rides' order."""
GRACE_S = 120.0


def on_even_clock(rows: pa.Table, stops: Stops, timezone: str) -> tuple[pa.Table, pa.Table]:
    """The rows of `read_stages` in the order in which they were made: as written, and with even times."""
    zone, start, alight = ZoneInfo(timezone), seconds(rows["start_time"]), seconds(rows["alight_time"])
    if not len(rows) or _offset(start.min() - 7200, zone) == _offset(start.max() + 86_400, zone):
        return rows, rows

    starts, alights = _instants(start, zone), _instants(alight, zone)
    riders = Groups.beginning_at(changes(rows["rider_id"].to_numpy()))
    board_stop, alight_stop, start = ints(rows["board_stop"]), ints(rows["alight_stop"]), starts[0].copy()
    for rider in np.unique(riders.of_row[starts[0] != starts[1]]):
        own = slice(riders.first[rider], riders.last[rider] + 1)
        start[own] = _likeliest(starts[:, own], alights[:, own], board_stop[own], alight_stop[own], stops)

    even = rows
    for name, times in (("start_time", start), ("alight_time", _first_after(start, alights))):
        column = pa.array(np.round(1e6 * times), from_pandas=True).cast(pa.int64()).cast(pa.timestamp("us"))
        even = even.set_column(rows.column_names.index(name), name, column)
    order = np.lexsort((start, riders.of_row))
    return rows.take(order), even.take(order)


def _offset(wall_s: float, zone: ZoneInfo, fold: int = 0) -> float:
    wall = datetime.fromtimestamp(wall_s, UTC).replace(tzinfo=zone, fold=fold)
    return (wall.utcoffset() or timedelta()).total_seconds()


def _instants(wall: Floats, zone: ZoneInfo) -> Floats:
    """Two rows: the first and the last instant at which the clock showed each time."""
    minutes, of_time = np.unique(np.nan_to_num(wall) // 60, return_inverse=True)
    first, last = (
        wall - np.array([_offset(60 * m, zone, fold) for m in minutes])[of_time] for fold in (0, 1)
    )
    return np.array([first, np.maximum(first, last)])


def _first_after(start: Floats, alights: Floats) -> Floats:
    return np.where(alights[0] >= start, alights[0], alights[1])


def _likeliest(starts: Floats, alights: Floats, board_stop: Ints, alight_stop: Ints, stops: Stops) -> Floats:
    """When one rider's rides began, if some did in the hour that came twice: so as to follow on best."""

    def cost(start: Floats) -> float:
        order, alight = np.argsort(start, kind="stable"), _first_after(start, alights)
        end, earlier, later = np.fmax(start, alight), order[:-1], order[1:]
        gaps = start[later] - end[earlier]
        walks_m = stops.metres_between(alight_stop[earlier], board_stop[later])
        return (
            OVERLAP_COST * (np.sum(gaps < -GRACE_S) + np.sum(alight < start))
            + REORDER_COST * np.any(later < earlier)
            + np.fmin(walks_m / 100, FAR_COST).sum()
            + np.sqrt(gaps.clip(0) / 60).sum()
            + (end - start).sum() / 600
        )

    if np.count_nonzero(starts[0] != starts[1]) > MAX_DOUBTFUL_RIDES:
        return starts[0]
    return min(map(np.array, product(*(sorted(set(both)) for both in starts.T))), key=cost)
