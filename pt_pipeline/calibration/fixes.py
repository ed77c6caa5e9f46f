"""Dropping the fixes that a receiver repeats, freezes or throws wide."""

import numpy as np

from pt_pipeline.arrays import layout
from pt_pipeline.calibration.records import TOP_SPEED_M_S, metres
from pt_pipeline.kernels import kernel

FIX = layout(time="f4", x="f4", y="f4", route="i4")

MIN_INTERVAL_S = 3.0
SPIKE_M = 250.0
"""How far out and back a single fix must go to be doubted."""
BRISK_M_S = 14.0
"""Faster than a bus averages from a standstill, or out and back."""
CRAWL_M_S = 2


def clean_fixes(fixes: np.ndarray) -> np.ndarray:
    """One vehicle's fixes, which are in time order, without those that cannot be true. Works in place."""
    return _drop_stale(_drop_spikes(fixes))


@kernel
def cruising_speed(fixes: np.ndarray) -> float:
    """How fast the vehicle goes between stops: the 90th percentile of its speeds."""
    counts, moving = np.zeros(int(TOP_SPEED_M_S), np.int64), 0
    for i in range(1, len(fixes)):
        speed = round(metres(fixes[i - 1], fixes[i]) / (fixes[i].time - fixes[i - 1].time))
        if CRAWL_M_S < speed < len(counts):
            counts[speed], moving = counts[speed] + 1, moving + 1
    faster = 0
    for speed in range(len(counts) - 1, CRAWL_M_S, -1):
        faster += counts[speed]
        if faster > moving / 10:
            return float(speed)
    return BRISK_M_S


@kernel
def _drop_stale(fixes: np.ndarray) -> np.ndarray:
    """Drop, in place, repeats and positions that stay the same while the vehicle drives on."""
    last = still_since = 0
    for fix in fixes[1:]:
        elapsed, moved = fix.time - fixes[last].time, metres(fix, fixes[last])
        if elapsed < MIN_INTERVAL_S:
            continue
        # A standing vehicle repeats its position too. Only a leap afterwards shows that it was moving.
        last = (still_since if moved > BRISK_M_S * elapsed else last) + 1
        fixes[last] = fix
        if moved > 0:
            still_since = last
    return fixes[: last + 1]


@kernel
def _drop_spikes(fixes: np.ndarray) -> np.ndarray:
    """Drop, in place, each fix that leaps away from its neighbours and back."""
    last = 0
    for i in range(1, len(fixes)):
        before, fix, after = fixes[last], fixes[i], fixes[min(i + 1, len(fixes) - 1)]
        path = metres(before, fix) + metres(fix, after)
        if path - metres(before, after) <= SPIKE_M or path <= BRISK_M_S * (after.time - before.time):
            last += 1
            fixes[last] = fix
    return fixes[: last + 1]
