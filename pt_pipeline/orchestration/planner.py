"""What is stale, and in what order: the one answer for `run`, `status`, the sensor and the schedule."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Any, Literal

from pt_pipeline.orchestration.inputs import Inputs, Task
from pt_pipeline.orchestration.pipeline import RECEIVING, STEPS, WRITERS, stored_reads, wave
from pt_pipeline.orchestration.step import Reading, Step
from pt_pipeline.periods import month_of
from pt_pipeline.project import Project
from pt_pipeline.quality import Finding
from pt_pipeline.store.failures import Failure, settled_failure
from pt_pipeline.tables.problems import FAILED_CHECKS, FAILED_DAYS
from pt_pipeline.tables.schema import Period, Table

State = Literal["current", "stale", "failed", "blocked"]
"""`blocked`: something that it cannot do without has failed."""

GRAIN = {"day": 0, "month": 1, "whole": 2}


@dataclass(frozen=True)
class Batch:
    """The stale steps of one partition that can go in one run."""

    period: Period
    partition: date | None
    steps: tuple[str, ...]

    @property
    def partition_key(self) -> str | None:
        return str(self.partition) if self.partition else None


class Planner(Inputs):
    """The state of each task, in one snapshot.

    Only the months from `first` to `last` are planned. `stands` says whether a past failure is left alone.
    """

    def __init__(
        self,
        project: Project,
        quiet_seconds: float = 0,
        first: date = date.min,
        last: date = date.max,
        stands: Callable[[Failure], bool] = lambda failure: True,
    ) -> None:
        super().__init__(project, quiet_seconds)
        self._first, self._last, self._stands = first, last, stands
        self.state = functools.cache(self._state)
        self.failure = functools.cache(self._failure)
        self.fingerprint_of = functools.cache(self._fingerprint_of)

    def tasks(self, steps: list[Step] = STEPS, within: Task | None = None) -> Iterator[Task]:
        return (Task(step, part) for step in steps for part in self.partitions(step.period, within))

    def wanted_tasks(self, steps: list[Step] = STEPS) -> Iterator[Task]:
        return filter(self._is_wanted, self.tasks(steps))

    def stale_waves(self) -> Iterator[list[Batch]]:
        """Stale work, in order. Plan again after each wave, which may settle or add to the later ones."""
        for _, steps in groupby(STEPS, wave):
            stale: dict[tuple[Period, date | None], list[str]] = {}
            for task in self.wanted_tasks(list(steps)):
                if self.state(task) == "stale":
                    stale.setdefault((task.step.period, task.partition), []).append(task.step.name)
            if stale:
                yield [Batch(period, partition, tuple(names)) for (period, partition), names in stale.items()]

    def _failure(self, task: Task) -> Failure | None:
        """Why the task is not built from its present inputs, if that has been tried."""
        if self._is_built(task):
            return None
        return settled_failure(self.project.store, task.name, self.fingerprint_of(task))

    def prerequisites(self, task: Task) -> Iterator[tuple[Task, bool]]:
        """What a task reads, and whether it is essential: a month can do without one of its days."""
        for reading in stored_reads(task.step):
            is_essential = reading.which == "own" and GRAIN[reading.table.period] >= GRAIN[task.step.period]
            for partition in self.partitions_read(task, reading):
                yield Task(WRITERS[reading.table], partition), is_essential

    def problems(self, task: Task) -> dict[Table, list[dict[str, Any]]]:
        """The rows of the problem tables that a step reads. They are the same whatever is being planned."""
        sources = {FAILED_DAYS: self._failed_days, FAILED_CHECKS: self._failed_checks}
        return {table: rows(task) for table, rows in sources.items() if Reading(table) in task.step.reads}

    def broken_rules(self, task: Task) -> Iterator[tuple[str, Finding]]:
        """The warnings on a task's stored tables, and the rules that stopped newer ones, by table name."""
        for table in task.step.writes:
            if stamp := self.stamp(table, task.partition):
                yield from ((table.name, finding) for finding in stamp.warnings)
        if failure := self.failure(task):
            yield from ((name, finding) for name, found in failure.blocked.items() for finding in found)

    def _fingerprint_of(self, task: Task) -> str:
        return self.fingerprint(task, list(self.problems(task).values()))

    def _is_wanted(self, task: Task) -> bool:
        """The survey's months are wanted whatever the dates, since every month's segments rest on them."""
        starts, ends = task.dates
        return (starts <= self._last and self._first <= ends) or month_of(starts) in self.surveyed_months

    def _state(self, task: Task) -> State:
        upstream = [
            (self.state(other), is_essential)
            for other, is_essential in self.prerequisites(task)
            if self._is_wanted(other)
        ]
        if task.step.landed and task.step is not RECEIVING and self.failure(Task(RECEIVING, None)):
            return "blocked"  # the archive may lack rows that the stored tables still have
        if any(is_essential and state in ("failed", "blocked") for state, is_essential in upstream):
            return "blocked"
        if any(state == "stale" for state, is_essential in upstream):
            return "stale"
        if self._is_built(task):
            return "current"
        failure = self.failure(task)
        return "failed" if failure and self._stands(failure) else "stale"

    def _is_built(self, task: Task) -> bool:
        step, fingerprint = task.step, self.fingerprint_of(task)
        stamps = (self.stamp(table, task.partition) for table in step.writes)
        return all(stamp and stamp.fingerprint == fingerprint for stamp in stamps) and (
            task.file is None or (self.project.root / task.file).exists()
        )

    def _failed_days(self, month: Task) -> list[dict[str, Any]]:
        days = self.tasks([step for step in STEPS if step.period == "day"], within=month)
        failed = {day.partition: day for day in reversed(list(days)) if self.failure(day)}
        return [{"service_date": day, "table_name": task.step.name} for day, task in failed.items()]

    def _failed_checks(self, month: Task) -> list[dict[str, Any]]:
        read = {WRITERS[reading.table] for reading in stored_reads(month.step)}
        steps = [s for s in STEPS if s is not month.step and (s.period != "whole" or s in read - {RECEIVING})]
        columns = {column.name for column in FAILED_CHECKS.columns}
        return [
            {
                "table_name": table_name,
                "service_date": task.partition if task.step.period == "day" else None,
                **{name: value for name, value in vars(finding).items() if name in columns},
            }
            for task in self.tasks(steps, within=month)
            for table_name, finding in self.broken_rules(task)
        ]
