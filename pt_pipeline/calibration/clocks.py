"""A fare reader's clock error, from how its taps line up with its vehicle's stop visits.

Three stories compete: the clock is right; it is off by some amount; or its taps have nothing to do with
stops, as when a conductor takes fares on the move. The third keeps a chance alignment from counting.
"""

import math

import numpy as np

from pt_pipeline.arrays import UNKNOWN, Record, layout
from pt_pipeline.calibration.network import serves
from pt_pipeline.calibration.resets import NEARBY_TAPS, chance_after_reset, spell_starts
from pt_pipeline.kernels import kernel
from pt_pipeline.settings.calibration import CalibrationSettings
from pt_pipeline.tables.calibration import VERDICTS

TAP = layout(time="f4", stop="i4", route="i4")

CLOCK = layout(
    unit="i4",  # which of the vehicles that share a number, from 0
    taps="i4",
    first_tap="f4",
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
BLOCKS = 32
"""A reset is first looked for between this many runs of taps, and tap by tap only if there is one."""
SURE_OF_SPELL = 0.8


def read_clocks(
    taps: np.ndarray, visits: np.ndarray, stops: np.ndarray, settings: CalibrationSettings
) -> tuple[np.ndarray, np.ndarray]:
    """A `CLOCK` for each spell of one reader, and each tap's spell or UNKNOWN. The taps are in time order."""
    spells = np.zeros(len(taps), int)
    if not (len(taps) and len(visits) and settings.max_clock_error_minutes):
        return np.array([(0, len(taps), np.nan, np.nan, np.nan, UNVERIFIED, _rounding(taps))], CLOCK), spells

    alignment = Alignment(taps, visits, stops, settings)
    fits = alignment.fits(min(len(taps), BLOCKS))
    starts = alignment.spell_starts(fits)
    if len(starts) > 1:
        fits = alignment.fits(len(taps))
        starts = alignment.spell_starts(fits)
    ends = [*starts[1:], len(fits)]
    totals = [fits[start:end].sum(axis=0) for start, end in zip(starts, ends, strict=True)]
    clocks = np.array(
        [
            (0, len(taps), taps["time"][start], *alignment.judge(total), alignment.rounding)
            for start, total in zip(starts, totals, strict=True)
        ],
        CLOCK,
    )
    if len(clocks) == 1:
        return clocks, spells

    # This reader's taps do follow stops at other times, so a spell that fits no error is no conductor's.
    is_unrelated = (clocks["verdict"] == UNVERIFIED) & (clocks["confidence"] < 0.5)
    clocks["verdict"][is_unrelated] = DOUBTFUL
    at_error = [fits[:, total.argmax()] * ~is_unrelated[spell] for spell, total in enumerate(totals)]
    errors, spells = np.where(is_unrelated, 0, clocks["error"]), np.repeat(range(len(ends)), ends - starts)
    for spell in range(1, len(clocks)):
        start = starts[spell]
        near = slice(max(starts[spell - 1], start - NEARBY_TAPS), min(ends[spell], start + NEARBY_TAPS))
        pair = errors[spell - 1], errors[spell]
        after = chance_after_reset(taps["time"][near], pair, at_error[spell - 1][near], at_error[spell][near])
        # Where the two errors are close, either puts a tap at its stop.
        sure = SURE_OF_SPELL if abs(pair[0] - pair[1]) > 2 * TOLERANCE_S or is_unrelated.any() else 0.5
        earlier = np.minimum(spells[near], spell - 1)
        spells[near] = np.select([after >= sure, after <= 1 - sure], [spell, earlier], UNKNOWN)
    clocks["taps"] = np.bincount(spells[spells != UNKNOWN], minlength=len(clocks))
    return clocks, spells


class Alignment:
    """How much better than chance some taps fit a vehicle's visits, as a log, at each clock error."""

    def __init__(
        self, taps: np.ndarray, visits: np.ndarray, stops: np.ndarray, settings: CalibrationSettings
    ) -> None:
        self._taps, self._visits, self._stops, self._settings = taps, visits, stops, settings
        self.rounding = _rounding(taps)
        self._tolerance = TOLERANCE_S + self.rounding
        self._steps = math.ceil((60 * settings.max_clock_error_minutes + self._tolerance) / STEP_S)
        # An error is the opposite of the shift that cures it, and shifts ascend.
        self._errors = STEP_S * np.arange(self._steps, -self._steps - 1, -1)
        is_right = abs(self._errors) <= self._tolerance
        self._log_prior = np.log(PRIOR_RIGHT * is_right / is_right.sum() + PRIOR_WRONG / len(is_right))

        margin = self._steps * STEP_S + 120
        self._origin = float(min(taps["time"][0], visits["arrival"][0]) - margin)
        end = max(taps["time"][-1], visits["departure"][-1]) + margin
        self._timeline = _timeline(visits, self._origin, int((end - self._origin) / STEP_S))
        if self.rounding:
            minute = np.full(60 // STEP_S, STEP_S / 60, np.float32)
            self._timeline = np.log(np.convolve(np.exp(self._timeline), minute, "same"))

    def fits(self, rows: int, queue_s: float = QUEUE_S) -> np.ndarray:
        """A row for each of so many equal runs of taps, and a column for each error."""
        fits = np.zeros((rows, len(self._errors)), np.float32)
        timeline, origin = self._timeline, self._origin
        _slide_taps(fits, self._taps, timeline, origin, self._visits, self._stops, self.rounding, queue_s)
        return fits

    @property
    def verified_error(self) -> int | None:
        error, _, verdict = self.judge(self.fits(1)[0])
        return error if verdict in (RIGHT, CORRECTED) else None

    def fit_at(self, error: int | None) -> float:
        """The taps' fit in all at an error, or with none given at the best."""
        [fit] = self.fits(1)
        return fit.max() if error is None else fit[abs(self._errors - error).argmin()]

    def fit_shared(self, shares: np.ndarray) -> np.ndarray:
        """Each tap's fit at the clock's error, where it has only a share of a chance to be this reader's.

        If the error is in doubt, every tap fits as chance would have it.
        """
        own = np.exp(self.fits(len(shares)))
        error, _, verdict = self.judge(np.log1p(shares[:, None] * (own - 1)).sum(axis=0))
        column = abs(self._errors - error * (verdict == CORRECTED)).argmin()
        return self.fits(len(shares), queue_s=-np.inf)[:, column] * (verdict != DOUBTFUL)

    def spell_starts(self, fits: np.ndarray) -> np.ndarray:
        return spell_starts(fits, self._log_prior, math.log(PRIOR_UNRELATED))

    def judge(self, fit: np.ndarray) -> tuple[int, float, int]:
        """The error, confidence and verdict of a clock whose taps have this fit in all."""
        errors, tolerance, fit = self._errors, self._tolerance, fit.astype(float)
        scale = max(fit.max(), 0)
        odds, unrelated = np.exp(self._log_prior + fit - scale), PRIOR_UNRELATED * math.exp(-scale)
        chance = odds / (odds.sum() + unrelated)

        near_best = abs(errors - errors[np.argmax(fit + self._log_prior)]) <= 2 * tolerance
        weights = np.exp(fit[near_best] - fit[near_best].max())
        error, confidence = round(errors[near_best] @ weights / weights.sum()), chance[near_best].sum()
        if confidence >= self._settings.min_clock_confidence:
            verdict = CORRECTED if abs(error) > tolerance else RIGHT
        else:
            verdict = DOUBTFUL if chance[abs(errors) > 2 * tolerance].sum() > 0.5 else UNVERIFIED
        return error, confidence, verdict


def _rounding(taps: np.ndarray) -> float:
    return 30.0 if len(taps) >= 10 and not (taps["time"] % 60).any() else 0.0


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
    fits: np.ndarray,
    taps: np.ndarray,
    timeline: np.ndarray,
    origin: float,
    visits: np.ndarray,
    stops: np.ndarray,
    rounding: float,
    queue_s: float,
) -> None:
    """Add each tap's fit at each shift to its row. Taps within `queue_s` of each other share one's weight."""
    span = (fits.shape[1] - 1) * STEP_S
    stray = np.full(fits.shape[1], math.log(STRAY_SHARE), np.float32)
    queue_start = queue_end = first_visit = 0
    for number, tap in enumerate(taps):
        fit = fits[number * len(fits) // len(taps)]
        while queue_start < number and taps[queue_start].time < tap.time - queue_s:
            queue_start += 1
        while queue_end <= number or (queue_end < len(taps) and taps[queue_end].time <= tap.time + queue_s):
            queue_end += 1
        weight, earliest = np.float32(1 / (queue_end - queue_start)), tap.time + rounding - span / 2
        while first_visit < len(visits) and visits[first_visit].departure < earliest:
            first_visit += 1

        window = timeline[round((earliest - origin) / STEP_S) :]
        for i in range(first_visit, len(visits)):
            visit = visits[i]
            if tap.stop == UNKNOWN or visit.arrival > earliest + span:
                break
            # A tap that names its stop fits only the visits to that stop, which says far more.
            if visit.from_fix_s <= SEEN_S and serves(stops, visit.stop, tap.stop):
                start, end = visit.arrival - rounding - earliest, visit.departure + rounding - earliest
                gain, window = math.log(1 + span / (end - start + 2 * BLUR_S) / STRAY_SHARE), stray
                first, last = int((start - 2 * BLUR_S) / STEP_S), int((end + 2 * BLUR_S) / STEP_S)
                for shift in range(max(first, 0), min(last + 1, len(fit))):
                    fit[shift] += weight * gain * _fade(max(start - shift * STEP_S, shift * STEP_S - end))
        for shift in range(len(fit)):
            fit[shift] += weight * window[shift]


@kernel
def _is_watched(before: Record, visit: Record) -> bool:
    is_running = not math.isnan(visit.hop) and visit.arrival - before.departure <= HALT_S
    return is_running and max(before.from_fix_s, visit.from_fix_s) <= SEEN_S


@kernel
def _fade(seconds_outside: float) -> float:
    """From 1 during a visit to 0 well outside it."""
    return 1 - min(max(seconds_outside, 0.0) / (2 * BLUR_S), 1.0) ** 2
