"""A fare reader's clock error, from how its taps line up with its vehicle's stop visits.

Three stories compete: the clock is right; it is off by some amount; or its taps have nothing to do with
stops, as when a conductor takes fares on the move. The third keeps a chance alignment from counting.
"""

import math

import numpy as np

from pt_pipeline.calibration.arrays import NONE, Record, kernel, layout
from pt_pipeline.calibration.network import serves
from pt_pipeline.settings.calibration import CalibrationSettings
from pt_pipeline.tables.calibration import VERDICTS

TAP = layout(time="f4", stop="i4", route="i4")

CLOCK = layout(
    taps="i4",
    error="f4",
    confidence="f4",
    verdict="i1",
    rounding="f4",  # what to add, on average, to times that were cut to the minute
)

UNVERIFIED, RIGHT, CORRECTED, DOUBTFUL = map(VERDICTS.index, ("unverified", "right", "corrected", "doubtful"))

PRIOR_RIGHT, PRIOR_WRONG, PRIOR_UNRELATED = 0.75, 0.24, 0.01
STRAY_SHARE = 0.1
"""Taps that are made away from any stop even so."""
STEP_S = 4
TOLERANCE_S = 16
"""An error this small is no error, and one of twice this still leaves most taps at their stops."""
BLUR_S = 10.0
"""How far a visit's ends may be out."""
QUEUE_S = 20.0
"""Taps this close together are one piece of evidence."""
LAYOVER_S, HALT_S = 120.0, 360.0
"""Past this long at a stop, or between two, a tap is neither likelier nor less likely than chance."""
SEEN_S = 45.0
"""A visit further than this from any fix is too vague to time a clock by."""


def read_clock(
    taps: np.ndarray, visits: np.ndarray, stops: np.ndarray, settings: CalibrationSettings
) -> tuple:
    """The `CLOCK` of one vehicle, whose taps are in time order."""
    rounding = 30.0 if len(taps) >= 10 and not (taps["time"] % 60).any() else 0.0
    if not (len(taps) and len(visits) and settings.max_clock_error_minutes):
        return len(taps), np.nan, np.nan, UNVERIFIED, rounding

    tolerance = TOLERANCE_S + rounding
    steps = math.ceil((60 * settings.max_clock_error_minutes + tolerance) / STEP_S)
    errors = STEP_S * np.arange(-steps, steps + 1)
    fit = _log_likelihoods(taps, visits, stops, steps, rounding)[::-1].astype(float)
    is_right = abs(errors) <= tolerance
    prior = PRIOR_RIGHT * is_right / is_right.sum() + PRIOR_WRONG / len(errors)
    scale = max(fit.max(), 0)
    odds, unrelated = prior * np.exp(fit - scale), PRIOR_UNRELATED * math.exp(-scale)
    chance = odds / (odds.sum() + unrelated)

    near_best = abs(errors - errors[np.argmax(fit + np.log(prior))]) <= 2 * tolerance
    weights = np.exp(fit[near_best] - fit[near_best].max())
    error, confidence = round(errors[near_best] @ weights / weights.sum()), chance[near_best].sum()
    if confidence >= settings.min_clock_confidence:
        verdict = CORRECTED if abs(error) > tolerance else RIGHT
    else:
        verdict = DOUBTFUL if chance[abs(errors) > 2 * tolerance].sum() > 0.5 else UNVERIFIED
    return len(taps), error, confidence, verdict, rounding


def _log_likelihoods(
    taps: np.ndarray, visits: np.ndarray, stops: np.ndarray, steps: int, rounding: float
) -> np.ndarray:
    """For each shift of the taps, from `steps` back to as many on: how much better than chance they fit."""
    margin = steps * STEP_S + 120
    origin = min(taps["time"][0], visits["arrival"][0]) - margin
    end = max(taps["time"][-1], visits["departure"][-1]) + margin
    timeline = _timeline(visits, float(origin), int((end - origin) / STEP_S))
    if rounding:
        minute = 60 // STEP_S
        timeline = np.log(np.convolve(np.exp(timeline), np.full(minute, 1 / minute, np.float32), "same"))
    return _slide_taps(taps, timeline, float(origin), visits, stops, steps, rounding)


@kernel
def _timeline(visits: np.ndarray, origin: float, length: int) -> np.ndarray:
    """The log of how much likelier than chance a tap is at each step of the day; 0 where GPS cannot say."""
    standing = running = 0.0
    for i in range(1, len(visits)):
        if _is_watched(visits[i - 1], visits[i]):
            dwell, drive = (
                visits[i].departure - visits[i].arrival,
                visits[i].arrival - visits[i - 1].departure,
            )
            standing += min(dwell, LAYOVER_S) + min(drive, 2 * BLUR_S)
            running += min(dwell, LAYOVER_S) + drive
    stray = math.log(STRAY_SHARE)
    at_stop = math.log(STRAY_SHARE + (1 - STRAY_SHARE) * running / max(standing, 1.0))

    timeline = np.zeros(length, np.float32)
    for i in range(1, len(visits)):
        before, visit = visits[i - 1], visits[i]
        if _is_watched(before, visit):
            start, end = before.departure, min(visit.departure, visit.arrival + LAYOVER_S)
            for step in range(math.ceil((start - origin) / STEP_S), math.ceil((end - origin) / STEP_S)):
                time = origin + step * STEP_S
                timeline[step] = stray + (at_stop - stray) * _fade(min(time - start, visit.arrival - time))
    return timeline


@kernel
def _slide_taps(
    taps: np.ndarray,
    timeline: np.ndarray,
    origin: float,
    visits: np.ndarray,
    stops: np.ndarray,
    steps: int,
    rounding: float,
) -> np.ndarray:
    fit, span = np.zeros(2 * steps + 1, np.float32), 2 * steps * STEP_S
    stray = np.full(len(fit), math.log(STRAY_SHARE), np.float32)
    queue_start = queue_end = first_visit = 0
    for tap in taps:
        while taps[queue_start].time < tap.time - QUEUE_S:
            queue_start += 1
        while queue_end < len(taps) and taps[queue_end].time <= tap.time + QUEUE_S:
            queue_end += 1
        weight, earliest = np.float32(1 / (queue_end - queue_start)), tap.time + rounding - span / 2
        while first_visit < len(visits) and visits[first_visit].departure < earliest:
            first_visit += 1

        window = timeline[round((earliest - origin) / STEP_S) :]
        for i in range(first_visit, len(visits)):
            visit = visits[i]
            if tap.stop == NONE or visit.arrival > earliest + span:
                break
            # A tap that names its stop fits only the visits to that stop, which says far more.
            if visit.blind <= SEEN_S and serves(stops, visit.stop, tap.stop):
                start, end = visit.arrival - rounding - earliest, visit.departure + rounding - earliest
                gain, window = math.log(1 + span / (end - start + 2 * BLUR_S) / STRAY_SHARE), stray
                first, last = int((start - 2 * BLUR_S) / STEP_S), int((end + 2 * BLUR_S) / STEP_S)
                for shift in range(max(first, 0), min(last + 1, len(fit))):
                    fit[shift] += weight * gain * _fade(max(start - shift * STEP_S, shift * STEP_S - end))
        for shift in range(len(fit)):
            fit[shift] += weight * window[shift]
    return fit


@kernel
def _is_watched(before: Record, visit: Record) -> bool:
    is_running = not math.isnan(visit.hop) and visit.arrival - before.departure <= HALT_S
    return is_running and max(before.blind, visit.blind) <= SEEN_S


@kernel
def _fade(seconds_outside: float) -> float:
    """From 1 during a visit to 0 well outside it."""
    return 1 - min(max(seconds_outside, 0.0) / (2 * BLUR_S), 1.0) ** 2
