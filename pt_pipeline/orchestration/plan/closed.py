"""The tasks that are never built again, because the riders' rows that they rest on have been removed."""

import functools
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path

from pt_pipeline.disk import short_hash
from pt_pipeline.ingest.archive.removals import ClosedMonth, Removals
from pt_pipeline.orchestration.plan.pipeline import STEPS, WRITERS, stored_reads
from pt_pipeline.orchestration.plan.step import Step
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.periods import last_day_of, month_before, month_of
from pt_pipeline.project import Project
from pt_pipeline.settings import Settings
from pt_pipeline.store.kept import KeptFile, kept_signatures
from pt_pipeline.tables.model import COMMUTER_MODEL


def closes_with_its_month(step: Step) -> bool:
    """All but the days' steps that have nothing to do with riders, such as that of the vehicles' fixes."""
    tables = [*step.writes, *(reading.table for reading in step.reads)]
    return step.period == "month" or (step.period == "day" and any(one.is_rider_level for one in tables))


def closes_with_the_month_before(step: Step) -> bool:
    return any(reading.which == "previous" and reading.table.is_rider_level for reading in step.reads)


@functools.cache
def closes_with_the_survey(step: Step) -> bool:
    """Whether it works on the respondents' travel, as the model's training does."""
    return step.period == "whole" and any(
        reading.which == "surveyed"
        or (reading.table.is_rider_level and closes_with_the_survey(WRITERS[reading.table]))
        for reading in stored_reads(step)
    )


def is_outside_dates(month: date, settings: Settings) -> bool:
    return last_day_of(month) < settings.start_date or month > (settings.end_date or date.max)


def lasting_files(project: Project, task: Task) -> Iterator[Path]:
    """What a task writes that holds no rider's row."""
    tables = (table for table in task.step.writes if not table.is_rider_level)
    yield from (project.store.path(table, task.partition) for table in tables)
    if task.file:
        yield project.root / task.file


class Closed:
    """A snapshot. `days` are those that have records, and `questionnaires` counts the survey's by month."""

    def __init__(
        self,
        project: Project,
        removals: Removals,
        days: list[date],
        questionnaires: Callable[[], dict[date, int]],
    ) -> None:
        self._project, self._questionnaires = project, questionnaires
        self._last_days = {month_of(day): day for day in days}
        self.months = {
            one.month: one
            for one in removals.months
            if one.has_expired or is_outside_dates(one.month, project.settings)
        }

    def __contains__(self, task: Task) -> bool:
        return self.kept_with(task) is not None

    def kept_with(self, task: Task) -> ClosedMonth | None:
        """The month whose closing fixed a task's results, if any."""
        step = task.step
        if not self.months:
            return None
        if task.partition is None:
            is_replaced = COMMUTER_MODEL in step.writes and self._project.settings.model.file
            return self.survey if closes_with_the_survey(step) and not is_replaced else None
        month = month_of(task.partition)
        if month in self.months:
            return self.months[month] if closes_with_its_month(step) else None
        before = self.months.get(month_before(month)) if closes_with_the_month_before(step) else None
        # A month that has gained days since is built again, with no month before it.
        is_unchanged = before and self._last_days.get(month, date.max) <= before.newest_day
        return before if before and is_unchanged and any(self._files(task, before)) else None

    @functools.cached_property
    def survey(self) -> ClosedMonth | None:
        """The month that the model is kept with, until a new wave is large enough to train another."""
        for month in reversed(self.months.values()):
            if (then := month.questionnaires) is not None:
                now = {one: count for one, count in self._questionnaires().items() if one not in self.months}
                new = sum(max(0, count - then.get(one, 0)) for one, count in now.items())
                return month if new < self._project.settings.model.min_respondents else None
        return None

    @functools.cached_property
    def files(self) -> dict[Path, KeptFile]:
        """The kept results that are in use, by the place where they are read."""
        return {file.path: file for task in self.tasks() for file in self._files(task, self.kept_with(task))}

    def token(self) -> str:
        """Changes when a kept file may need mending, or the kept model may have to be put back."""
        store = self._project.store
        files = [kept_signatures(store, month, closed.files) for month, closed in self.months.items()]
        return short_hash(files, [Task(step, None) in self for step in STEPS if step.period == "whole"])

    def tasks(self) -> Iterator[Task]:
        """Every closed one, whether or not its day had records."""
        months = sorted({*self.months, *self._last_days}) if self.months else []
        days = [month.replace(day=n + 1) for month in self.months for n in range(last_day_of(month).day)]
        partitions: dict[str, list] = {"day": days, "month": months, "whole": [None]}
        every = (Task(step, partition) for step in STEPS for partition in partitions[step.period])
        return (task for task in every if task in self)

    def _files(self, task: Task, month: ClosedMonth | None) -> Iterator[KeptFile]:
        for path in lasting_files(self._project, task):
            name = path.relative_to(self._project.root).as_posix()
            if month and name in month.files:
                yield KeptFile.of(self._project.store, month.month, name, month.files[name])
