"""Putting in order a rider's rides that have one time, as they do where an export cuts times to the hour."""

from collections.abc import Callable
from itertools import pairwise, permutations

import numpy as np
from numpy.typing import NDArray

from pt_pipeline.arrays import Flags, Ints

MOST_TIED = 4
"""More rides than this with one time are left without an order."""


def order_ties(
    is_tied: Flags,
    end_time: NDArray,
    is_transfer: Flags,
    leads_to: Callable[[Ints, Ints], Flags],
) -> tuple[Ints, Flags]:
    """The rows in the order in which they were made, and whether each place in that order is in doubt.

    `is_tied` marks a ride that has the time of the row before. `leads_to(a, b)` says whether each ride of `a`
    can have ended where that of `b` began. An order is taken only if it fits better than every other.
    """

    def evidence(a: Ints, b: Ints) -> NDArray:
        return 4 * (end_time[a] < end_time[b]) + 2 * leads_to(a, b) + (is_transfer[b] & ~is_transfer[a])

    order, is_in_doubt = np.arange(len(is_tied)), is_tied | np.roll(is_tied, -1)
    first, last = np.flatnonzero(is_in_doubt & ~is_tied), np.flatnonzero(is_tied & ~np.roll(is_tied, -1))
    for size in range(2, MOST_TIED + 1):
        rows = first[last - first + 1 == size, None] + np.arange(size)
        if len(rows):
            links = {(a, b): evidence(rows[:, a], rows[:, b]) for a, b in permutations(range(size), 2)}
            orders = list(permutations(range(size)))
            scores = np.array([sum(links[link] for link in pairwise(one)) for one in orders])
            is_clear = (scores == scores.max(axis=0)).sum(axis=0) == 1
            order[rows] = rows[:, :1] + np.array(orders)[scores.argmax(axis=0)]
            is_in_doubt[rows[is_clear]] = False
    return order, is_in_doubt
