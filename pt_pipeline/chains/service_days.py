"""Telling complete days from those delivered in part, which would make regular riders look irregular."""

from bisect import bisect
from collections.abc import Iterator
from datetime import date

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from pt_pipeline.chains.calendar import WORKING_DAY, month_calendar
from pt_pipeline.chains.fragments import fragment_faults
from pt_pipeline.chains.lasting_steps import LastingStep, lasting_steps
from pt_pipeline.chains.like_days import like_day_faults
from pt_pipeline.chains.volumes import CARD_RIDES, Fault, Volumes, is_short
from pt_pipeline.periods import month_before
from pt_pipeline.settings.chains import CalendarSettings


def judge_days(
    db: DuckDBPyConnection, month: date, country: str | None, settings: CalendarSettings
) -> pd.DataFrame:
    """Every day of the month, with its status and what is wrong with it."""
    days = month_calendar(month, country, settings)
    for name, total in [("chains", "count(*) from travel_chains"), ("rides", "sum(rides) from day_volumes")]:
        by_day = db.sql(f"select service_date, {total} group by service_date").fetchall()
        days[name] = pd.Series(dict(by_day), dtype=int).reindex(days.index, fill_value=0)

    kinds = pd.concat([month_calendar(month_before(month), country, settings).kind, days.kind])
    found, steps = _examine(Volumes.read(db, kinds), month, settings) if days.rides.any() else ([], [])
    faults = pd.DataFrame(found, columns=list(Fault._fields)).drop_duplicates("service_date")
    days = days.join(faults.set_index("service_date").astype(object))
    days["step"] = _open_steps(steps, month, settings)
    for day in days.index[days.fault.notna()]:
        if settings.ruling(day) == "complete":
            days.loc[day, "fault"] = None
            days.loc[day, "note"] = f"{days.note[day]} It counts because calendar.complete_days has it."

    failed = db.sql("select service_date, min(table_name) from failed_days group by service_date").fetchall()
    days["is_blocked"] = days.index.isin([day for day, _ in failed])
    days["status"] = np.select(
        [_has_no_service(days), days.rides == 0, days.fault.notna()],
        ["no_service", "missing", "partial"],
        "complete",
    )
    for day, table in failed:
        has = "its last good data" if days.rides[day] else "no data"
        notes = [f"The latest build of {table} failed, so the day has {has}.", days.note[day]]
        days.loc[day, "note"] = " ".join(filter(pd.notna, notes))
    return days.reset_index()


def _examine(
    volumes: Volumes, month: date, settings: CalendarSettings
) -> tuple[list[Fault], list[LastingStep]]:
    """Each fault of each day that has rides, the most telling first, and the steps in ridership."""
    ruled_out = [day for day in volumes.days if settings.ruling(day) == "partial"]
    faults = [Fault(day, "ruled_partial", "calendar.partial_days has it.") for day in ruled_out]
    steps: list[LastingStep] = []
    changes = sorted(settings.service_changes)
    for _, days in volumes.kind.drop(ruled_out).groupby(lambda day: bisect(changes, day)):
        period = volumes.on(days.index)
        strays = [
            *_strays(period.total, "rides", "stray_rows", month, settings.stray_share),
            *_strays(period.cards[CARD_RIDES], CARD_RIDES, "cards_short", month, settings.stray_share),
        ]
        period = period.on(period.days.drop([stray.service_date for stray in strays]))
        period = period.on(period.days.drop(_past_partial_days(period, month, settings)))
        own_steps = list(lasting_steps(period, settings))
        faults += [*strays, *like_day_faults(period, month, settings), *fragment_faults(period, settings)]
        faults += [
            Fault(day, str(step.fault), step.description) for step in own_steps for day in step.short_days
        ]
        steps += own_steps
    return faults, steps


def _past_partial_days(volumes: Volumes, month: date, settings: CalendarSettings) -> list[date]:
    """Last month's partial days, where a complete working day followed. They say nothing of what is usual."""
    earlier = volumes.on(volumes.days[volumes.days < month])
    faulty = {fault.service_date for fault in like_day_faults(earlier, month_before(month), settings)}
    complete = [day for day in earlier.days[earlier.kind == WORKING_DAY] if day not in faulty]
    return [day for day in earlier.days if day in faulty and complete and day < complete[-1]]


def _strays(totals: pd.Series, what: str, fault: str, month: date, share: float) -> Iterator[Fault]:
    """Days with next to none of some rides, against the busiest of their own month or a later one."""
    busiest = pd.Series(totals.max(), totals.index).where(
        totals.index < month, totals[totals.index >= month].max()
    )
    for day in totals.index[is_short(totals, busiest, share)]:
        note = f"Only {totals[day]:,} {what}, against {busiest[day]:,.0f} on the busiest day."
        yield Fault(day, fault, note)


def _open_steps(steps: list[LastingStep], month: date, settings: CalendarSettings) -> pd.Series:
    """By day, a step that awaits a ruling. One from last month is put on the first day that it costs."""
    descriptions: dict[date, str] = {}
    for step in steps:
        day = min((day for day in [step.day, *step.short_days] if day >= month), default=None)
        # A step shows in several parts of the rides, and in some a day or two later than in others.
        if day and not settings.ruling(day) and all(abs(day - other).days > 3 for other in descriptions):
            descriptions[day] = step.description
    return pd.Series(descriptions, dtype=object)


def _has_no_service(days: pd.DataFrame) -> pd.Series:
    """The days off on a day of the week that has no rides, although days before and after it have."""
    is_off, has_run = ~days.is_working_day, (days.rides > 0) & (days.fault != "stray_rows") | days.is_blocked
    is_in_span = has_run.cummax() & has_run[::-1].cummax()[::-1]
    weekday = days.index.to_series().map(date.weekday)
    idle = set(weekday[is_off & is_in_span & days.holiday.isna()]) - set(weekday[is_off & has_run])
    return is_off & weekday.isin(idle) & (days.rides == 0)
