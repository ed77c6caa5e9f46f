"""What each partition of a step is built from, and the fingerprint of all that."""

import functools
import hashlib
from datetime import date

from pydantic_core import to_json

from pt_pipeline.database import connect
from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.orchestration.plan.closed import Closed
from pt_pipeline.orchestration.plan.pipeline import RECEIVING, stored_reads
from pt_pipeline.orchestration.plan.step import Reading
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.orchestration.plan.versions import step_version
from pt_pipeline.periods import month_before, month_of
from pt_pipeline.project import Project
from pt_pipeline.store.views import select_partitions
from pt_pipeline.tables.raw import SURVEY
from pt_pipeline.tables.schema import Period, Table


class Inputs:
    """A snapshot of a project's deliveries and stamps. Make another to see later changes."""

    def __init__(self, project: Project, quiet_seconds: float = 0) -> None:
        self.project = project
        self.deliveries = Deliveries(project.root, project.settings, quiet_seconds)
        self.stamp = functools.cache(project.store.stamp)
        self.questionnaires = functools.cache(self._count_questionnaires)
        self.version_of = functools.cache(functools.partial(step_version, project))

    @functools.cached_property
    def days(self) -> list[date]:
        """The service days that have records, between `start_date` and `end_date`."""
        first, last = self.project.settings.start_date, self.project.settings.last_day
        return sorted(day for day in self.deliveries.days() if first <= day <= last)

    @functools.cached_property
    def months(self) -> list[date]:
        return sorted(set(map(month_of, self.days)))

    @functools.cached_property
    def surveyed_months(self) -> list[date]:
        return sorted(self.questionnaires().keys() & set(self.months))

    @functools.cached_property
    def closed(self) -> Closed:
        return Closed(self.project, self.deliveries.removals, self.days, self.questionnaires)

    def has_data(self, task: Task) -> bool:
        return task.partition in (self.days if task.step.period == "day" else [None, *self.months])

    def partitions(self, period: Period, within: Task | None = None) -> list[date | None]:
        """The partitions that have data: all of them, or those that overlap a task's."""
        if period == "whole":
            return [None]
        first, last = within.dates if within else (date.min, date.max)
        if period == "day" and first == last:
            return [first]
        return [start for start in (self.days if period == "day" else self.months) if first <= start <= last]

    def partitions_read(self, task: Task, reading: Reading) -> list[date | None]:
        table = reading.table
        if reading.which == "surveyed":
            return [month for month in self.surveyed_months if month not in self.closed.months]
        if reading.which == "previous":
            month = month_before(task.dates[0])
            return [start for start in self._planned_or_kept(table) if month_of(start) == month]
        if task.partition is None and table.period != "whole":
            return [*self._planned_or_kept(table)]
        return self.partitions(table.period, within=task)

    def fingerprint(self, task: Task, problems: object) -> str:
        """Of the step's code and settings, and of the content of what this partition reads."""
        step, settings = task.step, self.project.settings
        day = task.partition if step.period == "day" else None
        landed = (
            [self.deliveries.intake_token(), settings.start_date, settings.end_date, self.closed.token()]
            if step is RECEIVING
            else [self.deliveries.token(source, day) for source in step.landed]
        )
        read = [self._versions(task, reading) for reading in stored_reads(step)]
        return hashlib.sha256(to_json([self.version_of(step), landed, read, problems])).hexdigest()[:32]

    def _planned_or_kept(self, table: Table) -> list[date]:
        """A month outside the dates is not planned, but its totals are still read."""
        planned = self.days if table.period == "day" else self.months
        if self.closed.months.keys() <= set(self.months):
            return planned
        stored = self.project.store.partitions(table)
        return sorted({*planned, *(start for start in stored if month_of(start) in self.closed.months)})

    def _count_questionnaires(self) -> dict[date, int]:
        """By month."""
        if not self.stamp(SURVEY, None):
            return {}
        survey = select_partitions(self.project.store, SURVEY, [None])
        with connect(threads=1) as db:
            months = f"select date_trunc('month', survey_date)::date, count(*) from ({survey}) group by all"
            return dict(db.sql(months).fetchall())

    def _versions(self, task: Task, reading: Reading) -> list[object]:
        versions: list[object] = []
        first, last = map(str, task.dates)
        for partition in self.partitions_read(task, reading):
            stamp = self.stamp(reading.table, partition)
            if stamp and reading.table.span and task.partition:
                spans = (s for s in stamp.spans if (s.first or first) <= last and first <= (s.last or last))
                versions += [span.digest for span in spans]
            elif stamp:
                versions.append([partition, stamp.content])
        return versions
