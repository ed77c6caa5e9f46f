"""Telling apart the fixes of vehicles that share a number.

Their fixes leap to and fro. Each is assigned to the track that it continues best, and the number is taken to
have as many vehicles as there are tracks that drive smoothly, far apart and at the same time.
"""

import math

import numpy as np

from pt_pipeline.arrays import UNKNOWN, Record, layout
from pt_pipeline.calibration.records import TOP_SPEED_M_S, metres
from pt_pipeline.kernels import kernel

TRACK = layout(
    time="f4",  # this and the position are its latest fix's
    x="f4",
    y="f4",
    east_m_s="f4",
    north_m_s="f4",
    label="i4",  # the route that most of its recent fixes have
    label_lead="i4",
    run="i4",  # fixes in a row that came on time, and with no leap
    times_apart="i4",  # fixes at which it drove while every other track was live and far away
)

MAX_VEHICLES = 8
FAST_M_S, NOISE_M = 25.0, 100.0
MIN_LEAPS, MIN_LEAP_SHARE = 8, 0.01
MIN_RUN, MIN_TIMES_APART = 3, 5
OTHER_ROUTE_COST, TOO_SOON_COST = 8.0, 4.0
LABEL_MEMORY = 30
"""A track takes another route's label after this many fixes with it."""


def split_namesakes(fixes: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    """The fixes, which are in time order, of each vehicle. Those with one label tend to stay together."""
    tracks = [fixes]
    if _count_leaps(fixes) >= max(MIN_LEAPS, MIN_LEAP_SHARE * len(fixes)):
        interval = float(np.median(_intervals(fixes)))
        for count in range(2, MAX_VEHICLES + 1):
            owners, times_apart = _assign_tracks(fixes, np.ascontiguousarray(labels), count, interval)
            if times_apart >= MIN_TIMES_APART:
                tracks = [fixes[owners == track] for track in range(count)]
            elif count > len(tracks) + 1:
                break
    return tracks


@kernel
def _is_leap(before: Record, after: Record) -> bool:
    return metres(before, after) > FAST_M_S * (after.time - before.time) + NOISE_M


@kernel
def _count_leaps(fixes: np.ndarray) -> int:
    leaps = 0
    for i in range(1, len(fixes)):
        leaps += _is_leap(fixes[i - 1], fixes[i])
    return leaps


@kernel
def _intervals(fixes: np.ndarray) -> np.ndarray:
    """From each fix to the next that the same vehicle could have sent."""
    intervals = np.full(len(fixes), np.inf)
    for i, fix in enumerate(fixes):
        for later in fixes[i + 1 : i + 4 * MAX_VEHICLES]:
            if later.time > fix.time and not _is_leap(fix, later):
                intervals[i] = later.time - fix.time
                break
    return intervals


@kernel
def _assign_tracks(
    fixes: np.ndarray, labels: np.ndarray, count: int, interval: float
) -> tuple[np.ndarray, int]:
    """Each fix's track, or UNKNOWN if no track can reach it; and the tracks' least `times_apart`."""
    owners, tracks = np.full(len(fixes), UNKNOWN), np.zeros(count, TRACK)
    for track in tracks:
        track.time, track.label = fixes[0].time - 86_400, UNKNOWN
    max_silence_s = 1.6 * max(interval, 10.0)

    for i, fix in enumerate(fixes):
        least = np.inf
        for number in range(count):
            cost = _cost(tracks[number], fix, labels[i], interval)
            if cost < least:
                owners[i], least = number, cost
        if owners[i] == UNKNOWN:
            continue

        track = tracks[owners[i]]
        elapsed, far_off = fix.time - track.time, 0
        for other in tracks:
            far_off += (
                other.run >= MIN_RUN and fix.time - other.time <= max_silence_s and _is_leap(other, fix)
            )
        track.run = track.run + 1 if elapsed <= max_silence_s and not _is_leap(track, fix) else 0
        is_driving = metres(track, fix) > 2 * elapsed > 0
        track.times_apart += track.run >= MIN_RUN and is_driving and far_off == count - 1
        track.east_m_s, track.north_m_s = (fix.x - track.x) / (elapsed + 5), (fix.y - track.y) / (elapsed + 5)
        track.time, track.x, track.y = fix.time, fix.x, fix.y
        if labels[i] != UNKNOWN:
            track.label_lead = min(track.label_lead + (1 if labels[i] == track.label else -1), LABEL_MEMORY)
            if track.label_lead < 0:
                track.label, track.label_lead = labels[i], 1
    return owners, min([track.times_apart for track in tracks])


@kernel
def _cost(track: Record, fix: Record, label: int, interval: float) -> float:
    """How unlikely the track is to have sent the fix, as a negative log."""
    elapsed = fix.time - track.time
    if metres(track, fix) > TOP_SPEED_M_S * elapsed + NOISE_M:
        return np.inf
    ahead, spread = 0.7 * min(elapsed, 30.0), 15 + 2 * min(elapsed, 1800.0)
    miss = math.hypot(fix.x - track.x - ahead * track.east_m_s, fix.y - track.y - ahead * track.north_m_s)
    cost = miss / spread + 2 * math.log(spread) + TOO_SOON_COST * (elapsed < 0.8 * interval)
    return cost + OTHER_ROUTE_COST * (label != UNKNOWN and track.label != UNKNOWN and label != track.label)
