"""The trains between two gates. Changes of line leave no record, so riders are given the shortest path."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import Ints
from pt_pipeline.database import run_sql, scalar

BOARDING_M = 2500  # what a train covers in the five minutes that it takes to change and wait
WALKED_M = 7  # and while a rider walks one metre
CELLS_AT_ONCE = 10_000_000
PAIRS = """
    select distinct origin, destination from routed_flows
    where is_gated(mode) and origin <> destination
    order by origin
"""


def find_gate_paths(db: DuckDBPyConnection, station_walk_m: float) -> None:
    """Make `gate_paths`: a row for each train between the two stations of a flow, if lines connect them."""
    db.execute("""
        create or replace temp table gate_paths (
            origin integer, destination integer, board integer, alight integer, is_change boolean
        )
    """)
    costs = {"boarding_m": BOARDING_M, "walked_m": WALKED_M, "walk_m": station_walk_m}
    edges = run_sql(db, Path(__file__).with_name("gate_edges.sql"), **costs).fetchnumpy()
    if not len(edges["cost"]):
        return
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    ends, shape = (
        (edges["origin"], edges["destination"]),
        (scalar(db, "select max(station) + 1 from stations"),) * 2,
    )
    graph, trains = (csr_array((edges[name], ends), shape=shape) for name in ("cost", "is_train"))
    pairs = db.sql(PAIRS).fetchnumpy()
    origins, row = np.unique(pairs["origin"], return_inverse=True)
    step = 1 + CELLS_AT_ONCE // shape[0]
    for first in range(0, len(origins), step):
        _, before = dijkstra(graph, indices=origins[first : first + step], return_predecessors=True)
        some = slice(*np.searchsorted(row, [first, first + step]))
        origin, destination = pairs["origin"][some], pairs["destination"][some]
        pair, board, alight = _edges(before, row[some] - first, destination)
        rides = np.flatnonzero(trains[board, alight]) if len(pair) else pair
        pair, board, alight = pair[rides], board[rides], alight[rides]
        is_change = np.ones(len(pair), bool)
        is_change[np.unique(pair, return_index=True)[1]] = False
        legs = pa.table([origin[pair], destination[pair], board, alight, is_change], list("abcde"))
        db.from_arrow(legs).insert_into("gate_paths")


def _edges(before: Ints, row: Ints, station: Ints) -> Ints:
    """Follow all paths back at once. Gives each edge's path and two ends, earlier edges first."""
    edges, path = [], np.arange(len(row))
    while len(path):
        previous = before[row[path], station]
        edges.append(np.array([path, previous, station])[:, previous >= 0])
        path, station = edges[-1][:2]
    return np.hstack(edges[::-1])
