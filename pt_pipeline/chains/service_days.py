"""Telling complete days from those delivered in part, which would make regular riders look irregular."""

from collections.abc import Hashable, Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from pt_pipeline.chains.calendar import WORKING_DAY, month_calendar
from pt_pipeline.database import run_sql
from pt_pipeline.settings.chains import CalendarSettings

VOLUMES = Path(__file__).with_name("volumes.sql")

USUAL_QUANTILE = 0.75  # above the median, so that it holds even when most like days are cut short
CHANCE_DEVIATIONS = 4  # a shortfall of fewer standard deviations is only a small network's luck
HABIT_DAYS = 3  # what happens on fewer days, such as a mode running or a Friday being quiet, is an event
COLLAPSE_SHARE = 0.25  # no event makes ordinary working days look this small
LEAST_HABIT = 0.5  # no day of the week is quieter than this by habit


class Fault(NamedTuple):
    service_date: Hashable
    fault: str
    note: str


def judge_days(
    db: DuckDBPyConnection, month: date, country: str | None, settings: CalendarSettings
) -> pd.DataFrame:
    """Every day of the month, with its status and what is wrong with it."""
    days = month_calendar(month, country, settings)
    volumes = run_sql(db, VOLUMES).df(date_as_object=True)
    volumes["kind"] = volumes.service_date.map(days.kind)
    days["chains"] = volumes.groupby("service_date").chains.sum().reindex(days.index, fill_value=0)

    faults = pd.DataFrame(_faults(volumes, settings), columns=list(Fault._fields))
    days = days.join(faults.drop_duplicates("service_date").set_index("service_date"))

    failed = db.sql("select service_date, min(table_name) from failed_days group by service_date").fetchall()
    days["is_blocked"] = days.index.isin([day for day, _ in failed])
    days["status"] = np.select(
        [_has_no_service(days), days.chains == 0, days.fault.notna()],
        ["no_service", "missing", "partial"],
        "complete",
    )
    for day, table in failed:
        has = "its last good data" if days.chains[day] else "no data"
        notes = [f"The latest build of {table} failed, so the day has {has}.", days.note[day]]
        days.loc[day, "note"] = " ".join(filter(pd.notna, notes))
    return days.reset_index()


def _has_no_service(days: pd.DataFrame) -> pd.Series:
    """The days off on a day of the week that has no rides, although days before and after it have."""
    is_off, has_run = ~days.is_working_day, (days.chains > 0) & (days.fault != "stray_rows") | days.is_blocked
    is_in_span = has_run.cummax() & has_run[::-1].cummax()[::-1]
    weekday = days.index.to_series().map(date.weekday)
    idle = set(weekday[is_off & is_in_span & days.holiday.isna()]) - set(weekday[is_off & has_run])
    return is_off & weekday.isin(idle) & (days.chains == 0)


def _faults(volumes: pd.DataFrame, settings: CalendarSettings) -> Iterator[Fault]:
    """Each fault of each day that has rides, the most telling first."""
    totals = volumes.groupby("service_date").rides.sum()
    strays = totals[_is_short(totals, totals.max(), settings.stray_share)]
    for day, rides in strays.items():
        yield Fault(day, "stray_rows", f"Only {rides:,} rides, against {totals.max():,} on the busiest day.")

    volumes = volumes.assign(is_collapsed=volumes.service_date.map(_is_collapsed(volumes)))
    volumes = volumes[~volumes.service_date.isin(strays.index)]
    mode_days = volumes.groupby("mode").service_date.nunique()
    regular_modes = mode_days.index[mode_days >= HABIT_DAYS]
    for kind, like_days in volumes.groupby("kind"):
        yield from _faults_among(like_days, str(kind), regular_modes, settings)


def _is_collapsed(volumes: pd.DataFrame) -> pd.Series:
    """By day, whether most of the feed is gone. Days off, too few to tell, go by the last working day."""
    working = volumes[volumes.kind == WORKING_DAY].groupby("service_date").rides.sum()
    level = working.reindex(sorted(set(volumes.service_date))).ffill().bfill()
    return _is_short(level, working.nlargest(HABIT_DAYS).min(), COLLAPSE_SHARE)


def _faults_among(
    like_days: pd.DataFrame, kind: str, regular_modes: pd.Index, settings: CalendarSettings
) -> Iterator[Fault]:
    totals = like_days.groupby("service_date").rides.sum().to_frame()
    # Collapsed days say nothing of what is usual, however many they are.
    sound = sorted(set(like_days.service_date[~like_days.is_collapsed])) or list(totals.index)
    usual_total = totals.loc[sound].quantile(USUAL_QUANTILE)
    hours = _rides_by(like_days, "hours").add_prefix("rides ")
    modes = _rides_by(like_days, "mode").filter(regular_modes).add_suffix(" rides")
    # Only from the days on which a mode ran, since it may have been gone for most of the month.
    usual_modes = modes[modes >= settings.stray_share * modes.max()].loc[sound].quantile(USUAL_QUANTILE)
    # A day that is small throughout lacks no hours in particular.
    size = (totals.rides / usual_total.rides).clip(upper=1)
    # Where many work from home on Fridays, a quiet Friday is a whole one.
    weekdays = size.where(size.index.isin(sound)).groupby(date.weekday)
    habit = weekdays.transform("quantile", USUAL_QUANTILE).clip(lower=LEAST_HABIT)
    habit = habit.where(weekdays.transform("count") >= HABIT_DAYS, 1)

    for fault, volumes, usual, share in [
        ("mode_short", modes, usual_modes, settings.stray_share),
        ("hours_short", hours, hours.loc[sound].quantile(USUAL_QUANTILE), settings.min_hours_share * size),
        ("day_short", totals, usual_total, settings.min_volume_share * habit),
        ("mode_short", modes, usual_modes, settings.min_volume_share * habit),
    ]:
        for what, expected in usual[usual >= settings.minor_share * usual_total.rides].items():
            for day, rides in volumes[what][_is_short(volumes[what], expected, share)].items():
                yield Fault(day, fault, f"Only {rides:,} {what}, against {expected:,.0f} on a usual {kind}.")


def _rides_by(volumes: pd.DataFrame, column: str) -> pd.DataFrame:
    return volumes.pivot_table("rides", "service_date", column, aggfunc="sum", fill_value=0)


def _is_short(rides: pd.Series, usual: float, share: float | pd.Series) -> pd.Series:
    """Less than `share` of the usual rides, and by more than chance explains."""
    return (rides < share * usual) & (usual - rides > CHANCE_DEVIATIONS * np.sqrt(usual))
