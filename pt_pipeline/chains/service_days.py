"""Telling complete days from those delivered in part, which would make regular riders look irregular."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from pt_pipeline.chains.calendar import month_calendar
from pt_pipeline.database import run_sql
from pt_pipeline.settings.chains import CalendarSettings

VOLUMES = Path(__file__).with_name("volumes.sql")

USUAL_QUANTILE = 0.75  # above the median, so that it holds even when most like days are cut short
CHANCE_DEVIATIONS = 4  # a shortfall of fewer standard deviations is only a small network's luck
MIN_MODE_DAYS = 3  # a mode that ran on fewer days served an event, and is not missed on the others


@dataclass(frozen=True)
class Fault:
    service_date: date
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

    faults = pd.DataFrame(_faults(volumes, settings), columns=["service_date", "fault", "note"])
    days = days.join(faults.drop_duplicates("service_date").set_index("service_date"))
    days["status"] = np.select([days.chains == 0, days.fault.notna()], ["missing", "partial"], "complete")

    failed = db.sql("select service_date, min(table_name) from failed_days group by service_date").fetchall()
    days["is_blocked"] = days.index.isin([day for day, _ in failed])
    for day, table in failed:
        has = "its last good data" if days.chains[day] else "no data"
        notes = [f"The latest build of {table} failed, so the day has {has}.", days.note[day]]
        days.loc[day, "note"] = " ".join(filter(pd.notna, notes))
    return days.reset_index()


def _faults(volumes: pd.DataFrame, settings: CalendarSettings) -> Iterator[Fault]:
    """Each fault of each day that has rides, the most telling first."""
    totals = volumes.groupby("service_date").rides.sum()
    strays = _short_days(totals, totals.max(), settings.stray_share)
    for day, rides in strays.items():
        yield Fault(day, "stray_rows", f"Only {rides:,} rides, against {totals.max():,} on the busiest day.")

    volumes = volumes[~volumes.service_date.isin(strays)]
    mode_days = volumes.groupby("mode").service_date.nunique()
    regular_modes = set(mode_days.index[mode_days >= MIN_MODE_DAYS])
    for kind, like_days in volumes.groupby("kind"):
        yield from _faults_among(like_days, str(kind), regular_modes, settings)


def _faults_among(
    like_days: pd.DataFrame, kind: str, regular_modes: set[str], settings: CalendarSettings
) -> Iterator[Fault]:
    totals = like_days.groupby("service_date").rides.sum()
    usual_total = totals.quantile(USUAL_QUANTILE)

    def shortfalls(fault: str, what: str, rides: pd.Series, usual: float, share: float) -> Iterator[Fault]:
        if usual >= settings.minor_share * usual_total:
            for day, few in _short_days(rides, usual, share).items():
                yield Fault(day, fault, f"Only {few:,} {what}, against {usual:,.0f} on a usual {kind}.")

    by_mode = _rides_by(like_days, "mode")
    modes = {mode: rides for mode, rides in by_mode.items() if mode in regular_modes}
    # A mode's usual volume comes from the days on which it ran: it may have been gone for most of the month.
    usual = {
        m: rides[rides >= settings.stray_share * rides.max()].quantile(USUAL_QUANTILE)
        for m, rides in modes.items()
    }
    for mode, rides in modes.items():
        yield from shortfalls("mode_short", f"{mode} rides", rides, usual[mode], settings.stray_share)
    for hours, rides in _rides_by(like_days, "hours").items():
        usual_rides = rides.quantile(USUAL_QUANTILE)
        yield from shortfalls("hours_short", f"rides {hours}", rides, usual_rides, settings.min_hours_share)
    yield from shortfalls("day_short", "rides", totals, usual_total, settings.min_volume_share)
    for mode, rides in modes.items():
        yield from shortfalls("mode_short", f"{mode} rides", rides, usual[mode], settings.min_volume_share)


def _rides_by(volumes: pd.DataFrame, column: str) -> pd.DataFrame:
    return volumes.pivot_table("rides", "service_date", column, aggfunc="sum", fill_value=0)


def _short_days(rides: pd.Series, usual: float, share: float) -> dict[Any, int]:
    """The days with less than `share` of the usual rides, beyond what chance explains."""
    return rides[(rides < share * usual) & (usual - rides > CHANCE_DEVIATIONS * np.sqrt(usual))].to_dict()
