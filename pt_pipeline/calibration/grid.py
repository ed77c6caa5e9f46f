"""A spatial index: which stops, or links between stops, may be near a point."""

import math
from typing import NamedTuple

import numpy as np

from pt_pipeline.arrays import Record, group_starts
from pt_pipeline.kernels import kernel

CELL_M = 250.0


class Grid(NamedTuple):
    """Square cells hashed into buckets, so that a far-off stop costs nothing. A bucket's items ascend."""

    starts: np.ndarray
    items: np.ndarray


def index_segments(items: np.ndarray, start: np.ndarray, end: np.ndarray, reach: np.ndarray | float) -> Grid:
    """Index each item under every cell within `reach` of the line from its `start` to its `end`."""
    # Long lines are cut into pieces, because a diagonal's bounding box is mostly far from it.
    pieces = 1 + (np.hypot(end["x"] - start["x"], end["y"] - start["y"]) // (4 * CELL_M)).astype(int)
    line, piece = _count_off(pieces)
    margin = np.broadcast_to(reach, len(items))[line]

    def cells(axis: str) -> tuple[np.ndarray, np.ndarray]:
        step = ((end[axis] - start[axis]) / pieces)[line]
        middle, half = start[axis][line] + (piece + 0.5) * step, abs(step) / 2 + margin
        first, last = (middle - half) // CELL_M, (middle + half) // CELL_M
        return first.astype(int), (last - first + 1).astype(int)

    (left, width), (bottom, height) = cells("x"), cells("y")
    box, cell = _count_off(width * height)
    buckets = 1 << (len(box) // 2).bit_length()
    bucket = _bucket.py_func(left[box] + cell % width[box], bottom[box] + cell // width[box], buckets)
    entries = np.sort(bucket << 32 | items[line[box]])
    entries = entries[np.diff(entries, prepend=-1) > 0]
    return Grid(group_starts(entries >> 32, buckets), entries.astype(np.int32))


def _count_off(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs (i, j) for each j below counts[i]."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


@kernel
def _bucket(column: int, row: int, buckets: int) -> int:
    return (column * 1237 + row) & (buckets - 1)


@kernel
def items_near(starts: np.ndarray, point: Record) -> tuple[int, int]:
    """The range of a grid's items that may be within reach of `point`."""
    bucket = _bucket(math.floor(point.x / CELL_M), math.floor(point.y / CELL_M), len(starts) - 1)
    return starts[bucket], starts[bucket + 1]
