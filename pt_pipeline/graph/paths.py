"""Layer 3: the different ways in which a rider travels between two places."""

from collections.abc import Callable

import numpy as np

from pt_pipeline.arrays import UNKNOWN, Flags, Floats, Groups, Ints
from pt_pipeline.graph.journeys import Journeys
from pt_pipeline.graph.linkage import cluster
from pt_pipeline.settings.graph import GraphSettings

ROUNDING = 1e-9  # so that values exactly at a tolerance are within it
ANGLES = np.radians([*range(360), np.nan])  # the last is for an unknown heading
COMPASS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


def find_paths(journeys: Journeys, pairs: Groups, has_both_ends: Flags, settings: GraphSettings) -> Ints:
    """Each journey's path, numbered within its pair from 1 for the most travelled; or `UNKNOWN`."""
    pair, label = pairs.of_row, np.full(len(has_both_ends), UNKNOWN)

    measured = np.flatnonzero(has_both_ends & ~np.isnan(journeys.distance_m))
    ways = _by_heading(pair[measured], journeys.heading_deg[measured], settings.path_heading_tolerance_deg)
    distance_m = _agreed_distances(journeys, pair, measured)
    label[measured] = _by_distance(ways, distance_m, settings.path_distance_tolerance)

    has_routes = has_both_ends & (journeys.routes != UNKNOWN)
    routed = np.flatnonzero(has_routes & (pairs.sum(has_routes & (label == UNKNOWN)) > 0)[pair])
    label[routed] = _by_routes(Groups.by(pair[routed], journeys.routes[routed]), label[routed], len(label))

    known = np.flatnonzero(label != UNKNOWN)
    paths = Groups.by(label[known])
    path = np.full(len(label), UNKNOWN)
    path[known] = pairs[known[paths.first]].rank(paths.size)[paths.of_row]
    return path


def _agreed_distances(journeys: Journeys, pair: Ints, rows: Ints) -> Floats:
    """Journeys with the same stops, routes and heading all get the longest of their distances.

    The shorter ones were measured in a straight line, for want of a stop order or GPS.
    """
    distance_m, routes = journeys.distance_m[rows], journeys.routes[rows]
    same_stops = Groups.by(pair[rows], journeys.origin_stop[rows], journeys.destination_stop[rows])
    alike = Groups.by(same_stops.of_row, routes, journeys.heading_deg[rows])
    return np.where(routes == UNKNOWN, distance_m, distance_m[alike.best(distance_m)][alike.of_row])


def _by_routes(same_routes: Groups, label: Ints, unused_label: int) -> Ints:
    """A journey with no distance takes the path of the first measured one on the same routes."""
    measured = label[same_routes.best(label != UNKNOWN)]
    shared = np.where(measured == UNKNOWN, unused_label + same_routes.first, measured)
    return np.where(label == UNKNOWN, shared[same_routes.of_row], label)


def _by_heading(pair: Ints, heading_deg: Ints, tolerance_deg: float) -> Ints:
    """Headings as points on a circle, so that 359 degrees is close to 1."""
    chord = 2 * np.sin(np.radians(tolerance_deg) / 2)
    return _refine(pair, heading_deg, lambda degrees: COMPASS[degrees], chord)


def _by_distance(sets: Ints, distance_m: Floats, tolerance: float) -> Ints:
    """Distances as logarithms, so that a fixed cut is a fixed ratio."""
    metres = np.maximum(distance_m, 1).astype(np.int64)
    return _refine(sets, metres, lambda metres: np.log(metres)[:, None], np.log1p(tolerance))


def _refine(sets: Ints, values: Ints, as_points: Callable[[Ints], Floats], cut: float) -> Ints:
    """Split each set into clusters of its distinct values."""
    distinct = Groups.by(sets, values)
    clusters = cluster(sets[distinct.first], as_points(values[distinct.first]), cut + ROUNDING)
    return clusters.of_row[distinct.of_row]
