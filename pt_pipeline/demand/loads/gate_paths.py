"""The trains between two gates. Changes of line leave no record, so riders are given the shortest path."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.chains.arrays import Ints
from pt_pipeline.database import run_sql

BOARDING_M = 2500  # what a train covers in the five minutes that it takes to change and wait
WALKED_M = 7  # and while a rider walks one metre
PAIRS_AT_ONCE = 2_000_000


def find_gate_paths(db: DuckDBPyConnection, station_walk_m: float) -> None:
    """Make `gate_paths`: a row for each train between two stations, for those that lines connect."""
    db.execute("""
        create or replace temp table gate_paths (
            origin integer, destination integer, board integer, alight integer, is_change boolean
        )
    """)
    edges = run_sql(
        db,
        Path(__file__).with_name("gate_edges.sql"),
        boarding_m=BOARDING_M,
        walked_m=WALKED_M,
        walk_m=station_walk_m,
    ).fetchnumpy()
    if not len(edges["cost"]):
        return
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    stations, (tails, heads) = _numbered(edges["origin"], edges["destination"])
    graph = csr_array((edges["cost"], (tails, heads)), shape=(len(stations),) * 2)
    is_train = np.zeros(graph.shape, bool)
    is_train[tails, heads] = edges["is_train"]
    for origins in np.array_split(np.arange(len(stations)), 1 + len(stations) ** 2 // PAIRS_AT_ONCE):
        _, before = dijkstra(graph, indices=origins, return_predecessors=True)
        for ends, is_change in _trains(origins, before, is_train):
            db.from_arrow(pa.table([*stations[ends], is_change], list("abcde"))).insert_into("gate_paths")


def _numbered(*columns: Ints) -> tuple[Ints, Ints]:
    stations = np.unique(columns)
    return stations, np.searchsorted(stations, columns)


def _trains(origins: Ints, before: Ints, is_train: np.ndarray) -> Iterator[tuple[Ints, np.ndarray]]:
    """Follow all paths back at once, an edge at a time. Gives the ends of each path and of its trains."""
    row, destination = np.nonzero(before >= 0)
    alight = destination
    # A train is known to be a change only once an earlier one is found, so each path holds its last back.
    held = np.full((2, len(row)), -1)
    while len(row):
        board = before[row, alight]
        rides, is_done = is_train[board, alight], board == origins[row]
        changes = rides & (held[0] >= 0)
        yield np.vstack([origins[row], destination, held])[:, changes], np.ones(changes.sum(), bool)
        held = np.where(rides, [board, alight], held)
        firsts = is_done & (held[0] >= 0)
        yield np.vstack([origins[row], destination, held])[:, firsts], np.zeros(firsts.sum(), bool)
        row, destination, alight, held = (each[..., ~is_done] for each in (row, destination, board, held))
