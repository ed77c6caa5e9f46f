"""The day's stops and stop orders, as arrays."""

from datetime import date
from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import UNKNOWN, Record, fetch, group_starts, layout
from pt_pipeline.calibration import SQL
from pt_pipeline.calibration.records import CALL
from pt_pipeline.database import run_sql
from pt_pipeline.geometry import METRES_PER_DEGREE
from pt_pipeline.kernels import subroutine
from pt_pipeline.route_spellings import define_spellings

STOP = layout(x="f4", y="f4", parent="i4", name="i4", spot="i4")
"""Stops that have the same position have the same `spot`."""

SLOT = layout(
    x="f4",
    y="f4",
    along="f8",
    first="i4",
    last="i4",
    lap="i4",
    route="i4",
    direction="i4",
    can_board="?",
    can_alight="?",
)
"""A stop's place in a pattern. `first` and `last` are the slots of the pattern's termini."""

ROUTE = layout(first="i4", last="i4", spelling="i4")
"""The slots of a route's patterns: none, if its stop order is unknown.

The fares and the fixes have codes of their own. Two that are written alike have the same `spelling`.
"""


class Network(NamedTuple):
    stops: np.ndarray
    slots: np.ndarray
    calls: np.ndarray
    """The slots again, in the form that rides follow."""
    routes: np.ndarray
    """By code. The last, which is also the one at UNKNOWN, has every slot."""
    stop_starts: np.ndarray
    stop_slots: np.ndarray
    """The slots of each stop, or of its platforms, grouped by `stop_starts`."""
    spot_starts: np.ndarray
    spot_slots: np.ndarray


def load_network(db: DuckDBPyConnection, day: date) -> Network:
    """Read the network, leaving on the connection the tables of codes that the other queries join."""
    run_sql(db, SQL / "codes.sql", day=day, metres_per_degree=METRES_PER_DEGREE)
    stops = fetch(
        db.sql("""
            select
                ifnull(stop.x, 'nan') as x,
                ifnull(stop.y, 'nan') as y,
                ifnull(parent.code, stop.code) as parent,
                stop.name_code as name,
                min(stop.code) over (partition by stop.x, stop.y) as spot
            from stop_codes as stop
            left join stop_codes as parent on parent.stop_id = stop.parent_station
            order by stop.code
        """),
        STOP,
    )
    slots = fetch(
        db.sql("""
            select x, y, first, last, lap, route, ifnull(code, -1) as direction, can_board, can_alight
            from slots
            left join direction_codes using (direction)
            order by slot
        """),
        SLOT,
    )
    calls = fetch(db.sql("select stop, slot, ifnull(hop, 'nan') as hop from slots order by slot"), CALL)
    calls["arrival"] = calls["departure"] = calls["from_fix_s"] = np.nan
    slots["along"] = np.nancumsum(calls["hop"], dtype=float)
    define_spellings(db)
    routes = fetch(run_sql(db, SQL / "route_slots.sql"), ROUTE)
    any_route = np.array([(0, len(slots) - 1, UNKNOWN)], ROUTE)

    own = calls[slots["lap"] == 0]
    stop = np.concatenate([own["stop"], stops["parent"][own["stop"]]])
    by_stop = _grouped(stop, np.tile(own["slot"], 2), len(stops))
    by_spot = _grouped(stops["spot"][own["stop"]], own["slot"], len(stops))
    return Network(stops, slots, calls, np.append(routes, any_route), *by_stop, *by_spot)


def _grouped(groups: np.ndarray, slots: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    pairs = np.unique(groups.astype(int) << 32 | slots)
    return group_starts(pairs >> 32, count), pairs.astype(np.int32)


def are_within(stops: np.ndarray, a: np.ndarray, b: np.ndarray, reach: float) -> np.ndarray:
    """Whether each two stops are known, and are of one station or within `reach` metres."""
    apart = np.hypot(stops["x"][a] - stops["x"][b], stops["y"][a] - stops["y"][b])
    return (a != UNKNOWN) & (b != UNKNOWN) & ((stops["parent"][a] == stops["parent"][b]) | (apart <= reach))


@subroutine
def has_order(route: Record) -> bool:
    return route.first <= route.last


@subroutine
def is_on_route(stop: int, route: Record, stop_starts: np.ndarray, stop_slots: np.ndarray) -> bool:
    is_served = False
    for entry in range(stop_starts[stop], stop_starts[stop + 1]):
        is_served |= route.first <= stop_slots[entry] <= route.last
    return is_served


@subroutine
def passes(pattern: Record, stop: int, network: Network) -> bool:
    """Whether a slot's pattern calls at a stop, at one of its platforms, or at another in its very place."""
    return is_on_route(stop, pattern, network.stop_starts, network.stop_slots) or is_on_route(
        network.stops[stop].spot, pattern, network.spot_starts, network.spot_slots
    )


@subroutine
def serves(stops: np.ndarray, called_at: int, stop: int) -> bool:
    """Whether a call at one stop counts as a call at another: itself, or its station."""
    return called_at == stop or stops[called_at].parent == stop


@subroutine
def is_in_doubt(stops: np.ndarray, end: Record) -> bool:
    """Whether a recorded stop may mean another of its name: across the street or, if unplaced, anywhere."""
    return end.other_kerb != UNKNOWN or np.isnan(stops[end.stop].x)
