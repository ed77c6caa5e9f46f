"""Faults that a day shows beside other days of its kind."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import pandas as pd

from pt_pipeline.chains.calendar import HOLIDAY, WORKING_DAY
from pt_pipeline.chains.volumes import REGULAR_DAYS, Fault, Volumes, is_short
from pt_pipeline.settings.chains import CalendarSettings

USUAL_QUANTILE = 0.75  # above the median, so that it holds even when most like days are cut short
COLLAPSE_SHARE = 0.25  # no event makes ordinary working days look this small
LEAST_WEEKDAY_SHARE = 0.5  # no day of the week is regularly quieter than this
BORROWED_DAYS = 5  # from last month, for a kind of which this month has too few


def like_day_faults(volumes: Volumes, month: date, settings: CalendarSettings) -> Iterator[Fault]:
    """Each fault of each day, the most telling first."""
    own, earlier = volumes.on(volumes.days[volumes.days >= month]), volumes.kind[volumes.days < month]
    is_collapsed = _is_collapsed(own)
    for kind in own.kind.unique():
        days = list(own.days[own.kind == kind])
        if len(days) < REGULAR_DAYS and kind != HOLIDAY:
            days = [*earlier.index[earlier == kind][-BORROWED_DAYS:], *days]
        # Collapsed days say nothing of what is usual, however many they are.
        trusted = [day for day in days if not is_collapsed.get(day, False)] or days
        is_regular = ((volumes.by_mode > 0).sum() >= REGULAR_DAYS).to_numpy()
        yield from _faults_among(volumes.on(days), trusted, is_regular, settings)


def _is_collapsed(volumes: Volumes) -> pd.Series:
    """By day, whether most of the feed is gone.

    A month has too few days off to set their usual volume, so each is judged by the working day before it.
    """
    working = volumes.total[volumes.kind == WORKING_DAY]
    level = working.reindex(volumes.days).ffill().bfill()
    return is_short(level, working.nlargest(REGULAR_DAYS).min(), COLLAPSE_SHARE)


def _faults_among(
    like_days: Volumes, trusted: list[date], is_regular: np.ndarray, settings: CalendarSettings
) -> Iterator[Fault]:
    def usual(parts: pd.DataFrame) -> pd.Series:
        return parts.loc[trusted].quantile(USUAL_QUANTILE)

    kind, totals = like_days.kind.iloc[0], like_days.total.to_frame("rides")
    hours, modes, whole_rides = (
        like_days.hours,
        like_days.modes.loc[:, is_regular],
        like_days.whole_rides.loc[:, is_regular],
    )
    # Only from the days on which a mode ran, since it may have been gone for most of the month.
    usual_modes = usual(modes[modes >= settings.stray_share * modes.max()])
    # A day that is small throughout lacks no hours in particular.
    usual_total = usual(totals)
    size = (totals.rides / usual_total.rides).clip(upper=1)
    # Where many work from home on Fridays, a quiet Friday is a whole one.
    weekdays = size.where(size.index.isin(trusted)).groupby(date.weekday)
    weekday_share = weekdays.transform("quantile", USUAL_QUANTILE).clip(lower=LEAST_WEEKDAY_SHARE)
    weekday_share = weekday_share.where(weekdays.transform("count") >= REGULAR_DAYS, 1)

    for fault, parts, usual_parts, share in [
        ("mode_short", modes, usual_modes, settings.stray_share),
        ("hours_short", hours, usual(hours), settings.min_hours_share * size),
        ("day_short", totals, usual_total, settings.min_volume_share * weekday_share),
        ("mode_short", modes, usual_modes, settings.min_volume_share * weekday_share),
        ("taps_unpaired", whole_rides, usual(whole_rides), settings.min_volume_share * weekday_share),
        ("cards_short", like_days.cards, usual(like_days.cards), settings.min_volume_share * weekday_share),
    ]:
        for what, expected in usual_parts[usual_parts >= settings.minor_share * usual_total.rides].items():
            for day, rides in parts[what][is_short(parts[what], expected, share)].items():
                yield Fault(day, fault, f"Only {rides:,} {what}, against {expected:,.0f} on a usual {kind}.")
