"""Complete-linkage clustering of many small sets at once.

Unlike single linkage, it keeps every two members of a cluster within the cut, so a dense string of stops
does not grow into one place.
"""

import numpy as np

from pt_pipeline.arrays import Floats, Groups, Ints, changes
from pt_pipeline.chains.stops import distance
from pt_pipeline.kernels import inlined, kernel


def cluster(sets: Ints, points: Floats, cut: float) -> Groups:
    """The clusters within each run of equal `sets`, in order of their first rows. A NaN point stays alone."""
    bounds = np.append(np.flatnonzero(changes(sets)), len(sets))
    largest = int(np.diff(bounds).max(initial=0))
    leader = np.arange(len(sets))
    _link_sets(bounds, points, float(cut), leader, np.empty(largest**2), np.empty(largest, np.int64))
    leaders = Groups.beginning_at(leader == np.arange(len(sets)))
    return leaders[leader]


@kernel
def _link_sets(bounds: Ints, points: Floats, cut: float, leader: Ints, apart: Floats, trail: Ints) -> None:
    """Point each row's `leader` at its cluster's first row. `apart` and `trail` are working space.

    Follows a trail of nearest neighbours to a pair that are each other's nearest, and merges them. That gives
    the same clusters as always merging the closest pair, in quadratic time.
    """
    for index in range(len(bounds) - 1):
        start, n = bounds[index], bounds[index + 1] - bounds[index]
        for a in range(n):
            apart[a * n + a] = np.inf
            for b in range(a):
                between = distance(points, start + a, start + b)
                apart[a * n + b] = apart[b * n + a] = between if between <= cut else np.inf

        for seed in range(n):
            trail[0], length = seed, 1
            while length:
                a = trail[length - 1]
                came_from = nearest = trail[length - 2] if length > 1 else a
                for b in range(n):
                    if apart[a * n + b] < apart[a * n + nearest]:
                        nearest = b
                if apart[a * n + nearest] == np.inf:
                    length -= 1
                elif nearest != came_from:
                    trail[length] = nearest
                    length += 1
                else:
                    kept, merged = min(a, nearest), max(a, nearest)
                    _merge(apart, n, kept, merged)
                    leader[start + merged] = start + kept
                    length = max(length - 2, 1)

    for row in range(len(leader)):
        leader[row] = leader[leader[row]]


@inlined
def _merge(apart: Floats, n: int, kept: int, merged: int) -> None:
    for other in range(n):
        furthest = max(apart[kept * n + other], apart[merged * n + other])
        apart[kept * n + other] = apart[other * n + kept] = furthest
        apart[merged * n + other] = apart[other * n + merged] = np.inf
