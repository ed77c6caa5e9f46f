"""Dropping the fixes that a receiver repeats, freezes or throws wide."""

import numpy as np

from pt_pipeline.calibration.arrays import kernel, layout, metres

FIX = layout(time="f4", x="f4", y="f4", route="i4")

MIN_INTERVAL_S = 3.0
SPIKE_M = 250.0
"""How far out and back a single fix must go to be doubted."""
BRISK_M_S = 14.0
"""Faster than a bus averages from a standstill, or out and back."""


def clean_fixes(fixes: np.ndarray) -> np.ndarray:
    """One vehicle's fixes, in time order, without those that cannot be true."""
    fixes = fixes[_is_fresh(fixes)]
    return fixes[_is_steady(fixes)]


def cruising_speed(fixes: np.ndarray) -> float:
    """How fast the vehicle goes between stops, in metres a second."""
    speeds = np.hypot(np.diff(fixes["x"]), np.diff(fixes["y"])) / np.diff(fixes["time"])
    moving = np.sort(speeds[speeds > 2])
    return float(moving[len(moving) * 9 // 10]) if len(moving) else BRISK_M_S


@kernel
def _is_fresh(fixes: np.ndarray) -> np.ndarray:
    """False for a repeat, and for a position that stays the same while the vehicle drives on."""
    fresh = np.zeros(len(fixes), np.bool_)
    last = still_since = 0
    for i in range(len(fixes)):
        elapsed, moved = fixes[i].time - fixes[last].time, metres(fixes[i], fixes[last])
        if i > 0 and elapsed < MIN_INTERVAL_S:
            continue
        if moved > 0:
            # A standing vehicle repeats its position too. Only a leap afterwards shows that it was moving.
            while last > still_since and moved > BRISK_M_S * (fixes[i].time - fixes[last].time):
                fresh[last] = False
                last -= 1
            still_since = i
        fresh[i], last = True, i
    return fresh


@kernel
def _is_steady(fixes: np.ndarray) -> np.ndarray:
    """False for a fix that leaps away from its neighbours and back."""
    steady = np.ones(len(fixes), np.bool_)
    last = 0
    for i in range(1, len(fixes) - 1):
        before, fix, after = fixes[last], fixes[i], fixes[i + 1]
        path = metres(before, fix) + metres(fix, after)
        if path - metres(before, after) > SPIKE_M and path > BRISK_M_S * (after.time - before.time):
            steady[i] = False
        else:
            last = i
    return steady
