"""What each partition of a step is built from, and the fingerprint of all that."""

import functools
import hashlib
from datetime import date

from pydantic_core import to_json

from pt_pipeline.database import connect
from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.orchestration.plan.pipeline import RECEIVING, stored_reads
from pt_pipeline.orchestration.plan.step import Reading
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.orchestration.plan.versions import step_version
from pt_pipeline.periods import month_before, month_of
from pt_pipeline.project import Project
from pt_pipeline.store.views import select_partitions
from pt_pipeline.tables.raw import SURVEY
from pt_pipeline.tables.schema import Period


class Inputs:
    """A snapshot of a project's deliveries and stamps. Make another to see later changes."""

    def __init__(self, project: Project, quiet_seconds: float = 0) -> None:
        self.project = project
        self.deliveries = Deliveries(project.root, project.settings, quiet_seconds)
        self.stamp = functools.cache(project.store.stamp)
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
        survey = select_partitions(self.project.store, SURVEY, [None])
        with connect(threads=1) as db:
            dates = db.sql(f"select distinct survey_date from ({survey})").fetchall()
        return sorted({month_of(day) for (day,) in dates} & set(self.months))

    def partitions(self, period: Period, within: Task | None = None) -> list[date | None]:
        """The partitions that have data: all of them, or those that overlap a task's."""
        if period == "whole":
            return [None]
        first, last = within.dates if within else (date.min, date.max)
        if period == "day" and first == last:
            return [first]
        return [start for start in (self.days if period == "day" else self.months) if first <= start <= last]

    def partitions_read(self, task: Task, reading: Reading) -> list[date | None]:
        if reading.which == "surveyed":
            return [*self.surveyed_months]
        if reading.which == "previous":
            starts = self.days if reading.table.period == "day" else self.months
            return [start for start in starts if month_of(start) == month_before(task.dates[0])]
        return self.partitions(reading.table.period, within=task)

    def fingerprint(self, task: Task, problems: object) -> str:
        """Of the step's code and settings, and of the content of what this partition reads."""
        step, settings = task.step, self.project.settings
        day = task.partition if step.period == "day" else None
        landed = (
            [self.deliveries.intake_token(), settings.start_date, settings.end_date]
            if step is RECEIVING
            else [self.deliveries.token(source, day) for source in step.landed]
        )
        read = [self._versions(task, reading) for reading in stored_reads(step)]
        return hashlib.sha256(to_json([self.version_of(step), landed, read, problems])).hexdigest()[:32]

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
