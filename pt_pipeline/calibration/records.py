"""What calibration's kernels share: a call at a stop, and the distance and time between records.

Ids are integer codes, positions are metres on a local plane, and times are seconds since the day's midnight.
"""

import math

import numpy as np

from pt_pipeline.arrays import Record, layout
from pt_pipeline.kernels import kernel

KERB_M = 60.0
"""Stops this close may be the two kerbs of one street, which a position alone does not tell apart."""

TOP_SPEED_M_S = 35.0


CALL = layout(
    stop="i4",
    slot="i4",  # its place in the network's patterns; UNKNOWN for a visit found by position alone
    hop="f4",  # metres from the call before; NaN if nobody rides from that one to this
    arrival="f4",
    departure="f4",
    from_fix_s="f4",  # seconds from the nearest fix
)
"""A call at a stop: by a pattern, which has no times, or by a vehicle, which makes it a visit."""


@kernel
def metres(a: Record, b: Record) -> float:
    return math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2)


@kernel
def seconds_from(visit: Record, time: float) -> float:
    return max(visit.arrival - time, time - visit.departure, 0.0)


def in_time_order(records: np.ndarray) -> np.ndarray:
    """Sorted by time, and by their other fields where times are equal."""
    order = np.argsort(records["time"])
    if not np.diff(records["time"][order]).all():
        order = np.lexsort([records[name] for name in reversed(records.dtype.names or ())])
    return records.take(order)
