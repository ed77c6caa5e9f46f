"""Lasting steps in ridership, which like days cannot show because most of them come to share the step.

The data cannot say whether a step is a change of service or a broken export. So each is named, with the
routes behind it, and the days after a deep fall do not count until the analyst has ruled on them.
"""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from pt_pipeline.chains.calendar import WORKING_DAY
from pt_pipeline.chains.volumes import CHANCE_DEVIATIONS, REGULAR_DAYS, Volumes, is_short
from pt_pipeline.settings.chains import CalendarSettings

STEADY_BEFORE, STEADY_AFTER = 0.75, 0.9
"""More than these shares of the days on each side of a step must keep to that side's level."""
LASTING_DAYS = 8
"""A fall that ends is a step only if it lasted this many of the days that it is judged by."""
NAMED_ROUTES = 6


class LastingStep(NamedTuple):
    day: date
    """The first at the new level."""
    description: str
    fault: str | None
    short_days: list[date]
    """Those that the step makes partial, with that fault."""


class _Fall(NamedTuple):
    """Its days are in the order of the series, which is backwards for a rise."""

    edge: tuple[date, date]
    """The last day before it and the first after."""
    high: pd.Index
    low: pd.Index
    """The days that it was judged by, on each side."""
    short_days: list[date]


def lasting_steps(volumes: Volumes, settings: CalendarSettings) -> Iterator[LastingStep]:
    """The steps in each part of the rides, the most telling first."""
    for is_rise in (False, True):
        days = volumes.on(volumes.days[::-1]) if is_rise else volumes
        for fault, parts, share in [
            ("mode_short", days.modes, settings.stray_share),
            ("hours_short", days.hours, min(settings.stray_share, settings.min_hours_share)),
            ("day_short", days.total.to_frame("rides"), settings.min_volume_share),
            ("mode_short", days.modes, settings.min_volume_share),
            ("taps_unpaired", days.whole_rides, settings.min_volume_share),
            ("cards_short", days.cards, settings.min_volume_share),
            (None, _routes_that_end(days, settings.stray_share), settings.stray_share),
        ]:
            for what, rides in parts.items():
                fall = _find_fall(rides, days, share)
                if fall and _matters(fall, rides, days.total, settings.minor_share, fault is None):
                    words = _describe(
                        fall, days, rides if fault else days.total, str(what) if fault else "rides", is_rise
                    )
                    # More rides than before are no sign that any were lost.
                    yield LastingStep(
                        max(fall.edge), words, fault, fall.short_days if fault and not is_rise else []
                    )


def _routes_that_end(volumes: Volumes, stray_share: float) -> pd.DataFrame:
    """The rides of each group of routes that have the same last working day."""
    working = volumes.by_route[volumes.kind == WORKING_DAY]
    if working.empty:
        return pd.DataFrame()
    last_days = (working > stray_share * working.max())[::-1].idxmax()
    return volumes.by_route.T.groupby(last_days).sum().T


def _find_fall(rides: pd.Series, volumes: Volumes, share: float) -> _Fall | None:
    """The day from which rides stay under `share` of what like days had before, if there is one."""
    counts, kind, total = rides.to_numpy(float), volumes.kind.to_numpy(str), volumes.total.to_numpy(float)
    is_working, order, best, fewest_errors = kind == WORKING_DAY, np.arange(len(kind)), None, np.inf
    for step in range(REGULAR_DAYS, len(counts) - REGULAR_DAYS + 1):
        is_after = order >= step
        # A step is judged on working days, which vary least, or on days off if only those precede it.
        is_reference = is_working if is_working[:step].any() else ~is_working
        level = np.median(counts[is_reference & ~is_after])
        if np.sum(counts[is_reference & is_after] < share * level) < REGULAR_DAYS:
            continue

        # A day off with no like day before the step is taken to have kept its size beside those days.
        usual, is_still_high = np.empty(len(counts)), np.zeros(len(counts), bool)
        for alike in (kind == name for name in set(kind)):
            if alike[:step].any():
                usual[alike] = np.median(counts[alike & ~is_after])
            else:
                usual[alike] = level * np.median(total[alike]) / np.median(total[is_reference & is_after])
                later = np.median(counts[alike])
                ceiling = max(later / share, later + CHANCE_DEVIATIONS * np.sqrt(later + 1))
                is_still_high |= alike & (counts > ceiling)
        is_low = is_short(counts, usual, share) & ~is_still_high
        # Where the step is judged on days off, a working day is low if it is quieter than they were.
        is_low = np.where(is_working & ~is_reference, counts < level, is_low)

        last_low = order[is_low & is_reference].max(initial=0)
        goes_on = last_low == order[is_reference][-1]
        is_within = is_after & (goes_on | (order <= last_low))
        errors = np.sum(is_low != is_within)
        if (
            errors < fewest_errors
            and is_low[step]
            and np.sum(is_low & is_reference & is_within) >= (REGULAR_DAYS if goes_on else LASTING_DAYS)
            and np.mean(~is_low[is_reference & ~is_after]) > STEADY_BEFORE
            and np.mean(is_low[(is_reference | is_working) & is_within]) > STEADY_AFTER
        ):
            days, fewest_errors = rides.index, errors
            high, low = days[is_reference & ~is_after], days[is_reference & is_within]
            best = _Fall((days[step - 1], days[step]), high, low, list(days[is_low & is_within]))
    return best


def _matters(fall: _Fall, rides: pd.Series, total: pd.Series, minor_share: float, is_of_routes: bool) -> bool:
    """Whether the part is a major one. Routes that hand their rides to others were only renumbered."""
    before, lost = total[fall.high].median(), rides[fall.high].median()
    is_made_up = is_of_routes and before - total[fall.low].median() < lost / 2
    return lost >= minor_share * before and not is_made_up


def _describe(fall: _Fall, volumes: Volumes, rides: pd.Series, what: str, is_rise: bool) -> str:
    day, levels = max(fall.edge), [rides[days].median() for days in (fall.high, fall.low)]
    before, after = reversed(levels) if is_rise else levels
    kind = WORKING_DAY if volumes.kind[fall.high[0]] == WORKING_DAY else "day off"
    change = f"{what} {'rise' if is_rise else 'fall'} from {before:,.0f} to {after:,.0f} on a {kind}"

    high, low = (volumes.by_route.loc[days].median() for days in (fall.high, fall.low))
    # A route is behind the step if it changed by twice as much as the network did, or all but vanished.
    kept = low.sum() / max(high.sum(), 1)
    lost = (high - low)[low < high * kept / 2].sort_values(ascending=False, kind="stable")
    if kept >= 1 or lost.sum() < (high.sum() - low.sum()) / 2:
        return f"On {day.day} {day:%B}, {change}, on no routes in particular."
    others = f" and {len(lost) - NAMED_ROUTES} more" if len(lost) > NAMED_ROUTES else ""
    return f"On {day.day} {day:%B}, {change}, mostly on {', '.join(lost.index[:NAMED_ROUTES])}{others}."
