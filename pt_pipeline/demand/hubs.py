"""Stops within a short walk of each other, gathered round the busiest."""

import numpy as np

from pt_pipeline.arrays import UNKNOWN, Ints
from pt_pipeline.chains.stops import Stops


def find_hubs(stops: Stops, weights: np.ndarray, radius_m: float) -> Ints:
    """The hub of each stop that has any weight, by their numbers.

    The busiest stop takes its station's other stops and all within the radius; then the busiest that is left.
    """
    from scipy.spatial import KDTree

    busiest_first = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
    _, first, station = np.unique(stops.station[busiest_first], return_index=True, return_inverse=True)
    points = stops.points[busiest_first[first]]
    located = np.flatnonzero(np.isfinite(points).all(axis=1))
    tree, hub = KDTree(points[located]), np.full(len(first), UNKNOWN)
    for leader in located[np.argsort(first[located])]:
        if hub[leader] == UNKNOWN:
            near = located[tree.query_ball_point(points[leader], radius_m)]
            hub[near[hub[near] == UNKNOWN]] = leader
    hub = np.where(hub == UNKNOWN, np.arange(len(hub)), hub)
    hubs = np.full(len(weights), UNKNOWN)
    hubs[busiest_first] = busiest_first[first[hub[station]]]
    return hubs
