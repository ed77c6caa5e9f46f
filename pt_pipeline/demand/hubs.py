"""Stops within a short walk of each other, gathered round the busiest."""

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import UNKNOWN
from pt_pipeline.chains.stops import Stops


def find_hubs(db: DuckDBPyConnection, stops: Stops, uses: str, radius_m: float) -> pa.Table:
    """The `hub` of each `stop_id` in the query `uses`, which also gives its `weight`.

    The busiest stop takes its station's other stops and all within the radius; then the busiest that is left.
    """
    from scipy.spatial import KDTree

    busiest_first = db.sql(f"""
        select number from ({uses}) inner join stop_numbers using (stop_id) order by weight desc, number
    """).fetchnumpy()["number"]
    _, first, station = np.unique(stops.station[busiest_first], return_index=True, return_inverse=True)
    points = stops.points[busiest_first[first]]
    located = np.flatnonzero(np.isfinite(points).all(axis=1))
    tree, hub = KDTree(points[located]), np.full(len(first), UNKNOWN)
    for leader in located[np.argsort(first[located])]:
        if hub[leader] == UNKNOWN:
            near = located[tree.query_ball_point(points[leader], radius_m)]
            hub[near[hub[near] == UNKNOWN]] = leader
    hub = np.where(hub == UNKNOWN, np.arange(len(hub)), hub)
    return pa.table(
        {"stop_id": stops.id.take(busiest_first), "hub": stops.id.take(busiest_first[first[hub[station]]])}
    )
