"""What each partition of a step is built from, and the fingerprint of all that."""

import functools
import hashlib
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from pt_pipeline import __version__
from pt_pipeline.database import connect
from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.orchestration.pipeline import RECEIVING, stored_reads
from pt_pipeline.orchestration.step import Reading, Step
from pt_pipeline.periods import last_day_of, month_before, month_of
from pt_pipeline.project import Project
from pt_pipeline.store.views import select_partitions
from pt_pipeline.tables.raw import SURVEY
from pt_pipeline.tables.schema import Period


@dataclass(frozen=True)
class Task:
    """One partition of one step."""

    step: Step
    partition: date | None

    @property
    def name(self) -> str:
        return f"{self.step.name}.{self.partition}" if self.partition else self.step.name

    @property
    def dates(self) -> tuple[date, date]:
        if self.partition is None:
            return date.min, date.max
        return self.partition, last_day_of(self.partition) if self.step.period == "month" else self.partition

    @property
    def file(self) -> Path | None:
        """What the task writes besides its tables, within the project folder."""
        return Path(self.step.file.format(month=self.partition)) if self.step.file else None

    @property
    def when(self) -> str:
        forms = {"day": " for {:%Y-%m-%d}", "month": " for {:%Y-%m}", "whole": ""}
        return forms[self.step.period].format(self.partition)

    def __str__(self) -> str:
        return self.step.name + self.when


class Inputs:
    """A snapshot of a project's deliveries and stamps. Make another to see later changes."""

    def __init__(self, project: Project, quiet_seconds: float = 0) -> None:
        self.project = project
        self.deliveries = Deliveries(project.root, project.settings, quiet_seconds)
        self.stamp = functools.cache(project.store.stamp)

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

    def settings(self, task: Task) -> dict[str, Any]:
        """The settings that the step asks for."""
        return {name: getattr(self.project.settings, name) for name in task.step.setting_names}

    def fingerprint(self, task: Task, problems: object) -> str:
        step, settings = task.step, self.project.settings
        day = task.partition if step.period == "day" else None
        landed = (
            [self.deliveries.intake_token(), settings.start_date, settings.end_date]
            if step is RECEIVING
            else [self.deliveries.token(source, day) for source in step.landed]
        )
        read = [self._versions(task, reading) for reading in stored_reads(step)]
        parts = [__version__, [table.definition for table in step.writes], self.settings(task)]
        return hashlib.sha256(to_json([*parts, landed, read, problems])).hexdigest()[:32]

    def _versions(self, task: Task, reading: Reading) -> list[object]:
        versions: list[object] = []
        first, last = map(str, task.dates)
        for partition in self.partitions_read(task, reading):
            stamp = self.stamp(reading.table, partition)
            if stamp and reading.table.span and task.partition:
                spans = (s for s in stamp.spans if (s.first or first) <= last and first <= (s.last or last))
                versions += [span.digest for span in spans]
            elif stamp:
                versions.append([partition, stamp.fingerprint])
        return versions
