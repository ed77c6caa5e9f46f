"""A fare reader's clock error, from how its taps line up with its vehicle's stop visits.

Three stories compete: the clock is right; it is off by some amount; or its taps have nothing to do with stops,
as when a conductor takes fares on the move. The third keeps a chance alignment from passing as an error.
"""

import math

import numpy as np

from pt_pipeline.calibration.arrays import NONE, Record, kernel, layout
from pt_pipeline.calibration.network import serves
from pt_pipeline.settings.calibration import CalibrationSettings
from pt_pipeline.tables.calibration import VERDICTS

TAP = layout(time="f4", stop="i4")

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
"""Errors that differ by no more than this put taps at the same stops."""
BLUR_S = 10.0
"""How far a visit's ends may be out."""
QUEUE_S = 20.0
"""Taps this close together are one piece of evidence."""
LAYOVER_S = 120.0
SEEN_S = 45.0
"""A visit further than this from any fix is too vague to time a clock by."""


def read_clock(
    taps: np.ndarray, visits: np.ndarray, stops: np.ndarray, settings: CalibrationSettings
) -> tuple:
    """The `CLOCK` of one vehicle, whose taps are in time order."""
    rounding = 30.0 if len(taps) >= 10 and not (taps["time"] % 60).any() else 0.0
    if not (len(taps) and len(visits) and settings.max_clock_error_minutes):
        return len(taps), np.nan, np.nan, UNVERIFIED, rounding

    steps = math.ceil((60 * settings.max_clock_error_minutes + TOLERANCE_S) / STEP_S)
    errors = STEP_S * np.arange(-steps, steps + 1)
    fit = _log_likelihoods(taps, visits, stops, steps, rounding)[::-1].astype(float)
    is_right = abs(errors) <= TOLERANCE_S
    prior = PRIOR_RIGHT * is_right / is_right.sum() + PRIOR_WRONG / len(errors)
    scale = max(fit.max(), 0)
    odds, unrelated = prior * np.exp(fit - scale), PRIOR_UNRELATED * math.exp(-scale)
    chance = odds / (odds.sum() + unrelated)

    near_best = abs(errors - errors[np.argmax(fit + np.log(prior))]) <= TOLERANCE_S
    weights = np.exp(fit[near_best] - fit[near_best].max())
    error, confidence = round(errors[near_best] @ weights / weights.sum()), chance[near_best].sum()
    if confidence >= settings.min_clock_confidence:
        verdict = CORRECTED if abs(error) > TOLERANCE_S else RIGHT
    else:
        verdict = DOUBTFUL if chance[abs(errors) > 2 * TOLERANCE_S].sum() > 0.5 else UNVERIFIED
    return len(taps), error, confidence, verdict, rounding


@kernel
def _log_likelihoods(
    taps: np.ndarray, visits: np.ndarray, stops: np.ndarray, steps: int, rounding: float
) -> np.ndarray:
    """For each shift of the taps, from `steps` back to as many on: how much better than chance they fit."""
    blur, span = BLUR_S + rounding, steps * STEP_S
    origin = min(taps[0].time, visits[0].arrival) - span - 2 * blur
    end = max(taps[-1].time, visits[-1].departure) + span + 2 * blur
    at_any_stop = _timeline(visits, origin, int((end - origin) / STEP_S) + 2, blur)

    fit, stray = np.zeros(2 * steps + 1, np.float32), math.log(STRAY_SHARE)
    queue_start = queue_end = nearest = 0
    for tap in taps:
        while taps[queue_start].time < tap.time - QUEUE_S:
            queue_start += 1
        while queue_end < len(taps) and taps[queue_end].time <= tap.time + QUEUE_S:
            queue_end += 1
        weight, earliest = np.float32(1 / (queue_end - queue_start)), tap.time + rounding - span

        # A tap that names its stop fits only the visits to that stop, which says far more.
        is_named = False
        while nearest < len(visits) and visits[nearest].departure < earliest:
            nearest += 1
        for i in range(nearest, len(visits) if tap.stop != NONE else 0):
            visit = visits[i]
            if visit.arrival > earliest + 2 * span:
                break
            if visit.blind <= SEEN_S and serves(stops, visit.stop, tap.stop):
                gain = math.log(1 + 2 * span / (visit.departure - visit.arrival + blur) / STRAY_SHARE)
                _add_visit(fit, earliest, visit.arrival, visit.departure, blur, weight * gain)
                is_named = True

        if is_named:
            for shift in range(len(fit)):
                fit[shift] += weight * stray
        else:
            window = at_any_stop[round((earliest - origin) / STEP_S) :]
            for shift in range(len(fit)):
                fit[shift] += weight * window[shift]
    return fit


@kernel
def _timeline(visits: np.ndarray, origin: float, length: int, blur: float) -> np.ndarray:
    """The log of how much likelier than chance a tap is at each step of the day; 0 where GPS cannot say."""
    standing = running = 0.0
    for i in range(1, len(visits)):
        if _is_watched(visits[i - 1], visits[i]):
            dwell = min(visits[i].departure - visits[i].arrival, LAYOVER_S)
            standing += dwell + blur
            running += dwell + visits[i].arrival - visits[i - 1].departure
    stray = math.log(STRAY_SHARE)
    at_stop = math.log(STRAY_SHARE + (1 - STRAY_SHARE) * max(running / max(standing, 1.0), 1.0))

    timeline = np.zeros(length, np.float32)
    for i in range(1, len(visits)):
        before, visit = visits[i - 1], visits[i]
        if _is_watched(before, visit):
            start, end = before.departure, min(visit.departure, visit.arrival + LAYOVER_S)
            for step in range(math.ceil((start - origin) / STEP_S), math.ceil((end - origin) / STEP_S)):
                time = origin + step * STEP_S
                away = max(min(time - start, visit.arrival - time), 0.0)
                timeline[step] = at_stop + (stray - at_stop) * min(away / (2 * blur), 1.0) ** 2
    return timeline


@kernel
def _is_watched(before: Record, visit: Record) -> bool:
    return not math.isnan(visit.hop) and max(before.blind, visit.blind) <= SEEN_S


@kernel
def _add_visit(
    fit: np.ndarray, origin: float, arrival: float, departure: float, blur: float, gain: float
) -> None:
    first, last = int((arrival - 2 * blur - origin) / STEP_S), int((departure + 2 * blur - origin) / STEP_S)
    for step in range(max(first, 0), min(last + 1, len(fit))):
        time = origin + step * STEP_S
        away = max(arrival - time, time - departure, 0.0)
        fit[step] += gain * (1 - min(away / (2 * blur), 1.0) ** 2)
