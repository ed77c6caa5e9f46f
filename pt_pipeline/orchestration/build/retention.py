"""Closing months: their results go into the archive, so that their riders' rows can be removed."""

import shutil
from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from pt_pipeline.database import connect
from pt_pipeline.disk import checksum
from pt_pipeline.ingest.archive.catalogue import Catalogue
from pt_pipeline.ingest.archive.removals import ClosedMonth, changing_removals, exit_hash, read_removals
from pt_pipeline.orchestration.plan.closed import (
    closes_with_its_month,
    closes_with_the_month_before,
    closes_with_the_survey,
    is_outside_dates,
    lasting_files,
)
from pt_pipeline.orchestration.plan.pipeline import RECEIVING, STEPS, WRITERS
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.periods import last_day_of, month_after, month_of
from pt_pipeline.store.kept import kept_folder
from pt_pipeline.store.locks import workspace
from pt_pipeline.store.partitions import Store
from pt_pipeline.store.views import select_partitions
from pt_pipeline.tables.model import COMMUTER_MODEL
from pt_pipeline.tables.raw import RAW_AFC

STRAY_DAY_SHARE = 0.05
"""A day with fewer fares than this share of the busiest may be a reader's wrong date, and ages no month."""


class Expiry(NamedTuple):
    """A month that is older than `privacy.keep_months` allows."""

    month: date
    fares: int
    questionnaires: int
    waits_until: str | None
    """What must happen before its rows go."""


def overdue_months(planner: Planner) -> list[Expiry]:
    """Months are counted back from the newest that has fares, so that no wrong clock can remove one."""
    settings = planner.project.settings
    if settings.privacy.keep_months is None:
        return []
    by_day, by_month = Counter[date](), Counter[date]()
    for delivery in planner.deliveries.listed("afc"):
        for day, span in delivery.contents.days.items():
            by_day[day] += span.rows
            by_month[month_of(day)] += span.rows
    least = max(1, STRAY_DAY_SHARE * max(by_day.values(), default=0))
    newest = max((day for day in planner.days if by_day[day] >= least), default=date.min)
    asked, expired = planner.questionnaires(), planner.deliveries.removals.expired_months
    return [
        Expiry(month, by_month[month], asked.get(month, 0), _obstacle(planner, month))
        for month in sorted({*+by_month, *asked} - {*expired})
        if 12 * (newest.year - month.year) + newest.month - month.month >= settings.privacy.keep_months
    ]


def expire_months(planner: Planner) -> Iterator[str]:
    """Close each overdue month that is ready, and say so. The next intake of files removes its rows."""
    settings = planner.project.settings
    for expiry in overdue_months(planner):
        if expiry.waits_until is None:
            closed = _close(planner, expiry.month, has_expired=True)
            has_report = any(name.endswith(".html") for name in closed.files)
            yield " ".join(
                [
                    f"{expiry.month:%B %Y} is past privacy.keep_months = {settings.privacy.keep_months}.",
                    f"Removed its {expiry.fares:,} fare records,",
                    *[f"its {expiry.questionnaires:,} questionnaires,"] * bool(expiry.questionnaires),
                    "and every rider's rows that were built from them.",
                    "Its report and totals are kept." if has_report else "It had no results to keep.",
                    *["So is the model."] * (has_report and closed.questionnaires is not None),
                ]
            )


def retention_notes(planner: Planner) -> Iterator[str]:
    """What a user should know of closed months, and of those that should be closed and are not."""
    for expiry in overdue_months(planner):
        if expiry.waits_until:
            yield (
                f"{expiry.month:%B %Y} is past privacy.keep_months, but keeps its riders' rows until "
                f"{expiry.waits_until}."
            )
    closed = planner.closed.months
    late = {
        month: one.label
        for one in planner.deliveries.listed("afc")
        for month in map(month_of, one.expired_days)
        if one.is_landed
        and month in closed
        and closed[month].deliveries.isdisjoint(it.number for it in (one, *one.grew_from))
    }
    for month, label in sorted(late.items()):
        yield (
            f"{label} was read after {month:%B %Y} was closed, so its rows of that month went unused. "
            f"`pt-pipeline reopen {month:%Y-%m}` builds the month again."
        )
    if outside := [f"{one.month:%Y-%m}" for one in closed.values() if not one.has_expired]:
        yield (
            f"Outside the dates: {', '.join(sorted(outside))}. Reports and totals stay as they were. Riders' "
            "rows stay in the archive, until privacy.keep_months removes them."
        )
    if (surveyed := planner.closed.survey) and Task(WRITERS[COMMUTER_MODEL], None) in planner.closed:
        yield f"The model stays as it was when {surveyed.month:%B %Y} was closed, until a new survey lands."


def follow_the_dates(planner: Planner) -> None:
    """Close the built months that now lie outside the dates, and open those that are inside them again."""
    project, delivered = planner.project, set(map(month_of, planner.deliveries.days()))
    outside = {month for month in delivered if is_outside_dates(month, project.settings)}
    recorded = planner.deliveries.removals.months
    if over := [one for one in recorded if not one.has_expired and one.month not in outside]:
        with changing_removals(project.store) as removals:
            removals.months = [one for one in removals.months if one not in over]
    for month in sorted(outside - {one.month for one in recorded}):
        if _has_results(planner, month):
            _close(planner, month, has_expired=False)


def _obstacle(planner: Planner, month: date) -> str | None:
    """A month outside the dates has no results to wait for. A file that failed may be of any month."""
    has_results = month in planner.months
    for one in planner.deliveries.listed() if has_results else ():
        if one.failure and one.is_landed and not one.is_in_force:
            return f"{one.label} is corrected or removed"
    tasks = filter(planner.has_data, _closing_tasks(planner, month) if has_results else ())
    unbuilt = (task for task in [Task(RECEIVING, None), *tasks] if planner.state(task) != "current")
    return next((f"{task} is built" for task in unbuilt), None)


def _has_results(planner: Planner, month: date) -> bool:
    monthly = (Task(step, month) for step in STEPS if step.period == "month")
    return any(path.exists() for task in monthly for path in lasting_files(planner.project, task))


def _is_surveyed(planner: Planner, month: date) -> bool:
    """Whether the model rests on it. A questionnaire with a stray date must not close the model."""
    return month in planner.questionnaires() and _has_results(planner, month)


def _closing_tasks(planner: Planner, month: date) -> Iterator[Task]:
    days = [month.replace(day=n + 1) for n in range(last_day_of(month).day)]
    for step in STEPS:
        if closes_with_its_month(step):
            yield from (Task(step, partition) for partition in (days if step.period == "day" else [month]))
        if closes_with_the_month_before(step):
            yield Task(step, month_after(month))
        if closes_with_the_survey(step) and _is_surveyed(planner, month):
            yield Task(step, None)


def _close(planner: Planner, month: date, has_expired: bool) -> ClosedMonth:
    """The copies come first, so a month that the record lists is whole in the archive."""
    store, closed = planner.project.store, planner.closed.months.get(month) or _describe(planner, month)
    closed = closed.model_copy(update={"has_expired": has_expired, "day": planner.project.settings.today})
    with changing_removals(store):  # kept results without a record would look like a lost record
        pass
    with workspace(store, "kept") as scratch:
        for file in closed.kept(store):
            file.mend(scratch)
        with changing_removals(store) as removals:
            by_month = {one.month: one for one in [*removals.months, closed]}
            removals.months = list(by_month.values())
    return closed


def _describe(planner: Planner, month: date) -> ClosedMonth:
    project = planner.project
    paths = (path for task in _closing_tasks(planner, month) for path in lasting_files(project, task))
    return ClosedMonth(
        month=month,
        day=project.settings.today,
        files={path.relative_to(project.root).as_posix(): checksum(path) for path in paths if path.exists()},
        deliveries={
            one.number
            for one in planner.deliveries.listed("afc")
            if month in map(month_of, one.contents.days)
        },
        newest_day=max(planner.days, default=date.min),
        late_exits=_late_exits(project.store, month),
        questionnaires=planner.questionnaires() if _is_surveyed(planner, month) else None,
    )


def _late_exits(store: Store, month: date) -> set[str]:
    last, following = (
        select_partitions(store, RAW_AFC, [day]) for day in (last_day_of(month), month_after(month))
    )
    with connect(threads=1) as db:
        exits = db.sql(f"""
            select {exit_hash("rider_id")} from ({following}) as exits
            semi join (from ({last}) where alight_time >= '{month_after(month)}')
                using (rider_id, alight_time)
            where is_paired_exit
        """)
        return {found for (found,) in exits.fetchall()}


def drop_unused_copies(store: Store) -> None:
    """Those of months that are open again, or whose closing was cut short."""
    with workspace(store, "kept"):
        used = {kept_folder(store, one.month) for one in read_removals(store, Catalogue(store)).months}
        for folder in set(kept_folder(store).glob("*")) - used:
            shutil.rmtree(folder)
