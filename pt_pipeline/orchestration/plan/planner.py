"""What is stale, and in what order: the one answer for `run`, `status`, the sensor and the schedule."""

import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Any, Literal

from pt_pipeline.orchestration.plan.inputs import Inputs
from pt_pipeline.orchestration.plan.pipeline import RECEIVING, STEPS, WRITERS, stored_reads, wave
from pt_pipeline.orchestration.plan.step import Reading, Step
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.periods import month_of
from pt_pipeline.project import Project
from pt_pipeline.quality.findings import Finding
from pt_pipeline.store.failures import Failure, has_failed, settled_failure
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

    Only the months from `first` to `last` are planned. `is_held_back` says whether a past failure is
    left alone, or tried again.
    """

    def __init__(
        self,
        project: Project,
        quiet_seconds: float = 0,
        first: date = date.min,
        last: date = date.max,
        is_held_back: Callable[[Failure], bool] = lambda failure: True,
    ) -> None:
        super().__init__(project, quiet_seconds)
        self._first, self._last, self._is_held_back = first, last, is_held_back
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
        if not has_failed(self.project.store, task.name) or self.is_built(task):
            return None
        return settled_failure(self.project.store, task.name, self.fingerprint_of(task))

    def prerequisites(self, task: Task) -> Iterator[tuple[Task, bool]]:
        """What a task reads, and whether it is essential: a month can do without one of its days."""
        if task in self.closed:
            return
        for reading in stored_reads(task.step):
            is_essential = reading.which == "own" and GRAIN[reading.table.period] >= GRAIN[task.step.period]
            for partition in self.partitions_read(task, reading):
                yield Task(WRITERS[reading.table], partition), is_essential
        if Reading(FAILED_CHECKS) in task.step.reads:
            yield from ((other, False) for other in self._checked_tasks(task))

    def stale_ancestors(self, task: Task) -> list[Task]:
        """The wanted tasks that must be built before this one can be, in order."""
        if not any(self.state(other) == "stale" for other in self._upstream(task)):
            return []
        stale = (one for one in _closure(self._upstream(task), self._upstream) if self.state(one) == "stale")
        return sorted(stale, key=lambda one: (STEPS.index(one.step), one.dates))

    def obstacles(self, task: Task) -> Iterator[tuple[Task, Failure]]:
        """The failures that keep a task from being built."""
        needed = _closure(
            [task], lambda one: (it for it, is_essential in self.prerequisites(one) if is_essential)
        )
        for other in [Task(RECEIVING, None), *sorted(needed, key=lambda one: STEPS.index(one.step))]:
            if other != task and self.state(other) == "failed" and (failure := self.failure(other)):
                yield other, failure

    def problems(self, task: Task) -> dict[Table, list[dict[str, Any]]]:
        """The rows of the problem tables that a step reads. They are the same whatever is being planned."""
        sources = {FAILED_DAYS: self._failed_days, FAILED_CHECKS: self._failed_checks}
        return {table: rows(task) for table, rows in sources.items() if Reading(table) in task.step.reads}

    def findings(self, task: Task) -> Iterator[tuple[str, Finding]]:
        """The warnings on a task's stored tables, and the rules that stopped newer ones, by table name."""
        for table in task.step.writes:
            if stamp := self.stamp(table, task.partition):
                yield from ((table.name, finding) for finding in stamp.findings)
        if failure := self.failure(task):
            for name, found in failure.blocked.items():
                yield from ((name, finding) for finding in found if finding.check == "blocking")

    def _fingerprint_of(self, task: Task) -> str:
        if task in self.closed:
            return "closed"
        return self.fingerprint(task, list(self.problems(task).values()))

    def _upstream(self, task: Task) -> Iterator[Task]:
        return (other for other, _ in self.prerequisites(task) if self._is_wanted(other))

    def _is_wanted(self, task: Task) -> bool:
        return self._is_in_dates(task) or task in self._read_from_earlier_months

    def _is_in_dates(self, task: Task) -> bool:
        """The survey's months are wanted whatever the dates, since every month's segments rest on them."""
        starts, ends = task.dates
        return (starts <= self._last and self._first <= ends) or month_of(starts) in self.surveyed_months

    @functools.cached_property
    def _read_from_earlier_months(self) -> set[Task]:
        """A month can do without the one before, but must not read what is stale of it."""

        def stored_inputs(task: Task) -> Iterator[Task]:
            inputs = (other for other, _ in self.prerequisites(task) if task.partition)
            return (other for other in inputs if self.stamp(other.step.writes[0], other.partition))

        return _closure(filter(self._is_in_dates, self.tasks()), stored_inputs)

    def _state(self, task: Task) -> State:
        if task in self.closed:
            return "current"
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
        if self.is_built(task):
            return "current"
        failure = self.failure(task)
        return "failed" if failure and self._is_held_back(failure) else "stale"

    def is_built(self, task: Task) -> bool:
        if task in self.closed:
            return True
        step, fingerprint = task.step, self.fingerprint_of(task)
        stamps = (self.stamp(table, task.partition) for table in step.writes)
        return all(stamp and stamp.fingerprint == fingerprint for stamp in stamps) and (
            task.file is None or (self.project.root / task.file).exists()
        )

    def _failed_days(self, month: Task) -> list[dict[str, Any]]:
        days = self.tasks([step for step in STEPS if step.period == "day"], within=month)
        failed = {day.partition: day for day in reversed(list(days)) if self.failure(day)}
        return [{"service_date": day, "table_name": task.step.name} for day, task in failed.items()]

    def _checked_tasks(self, month: Task) -> Iterator[Task]:
        read = {WRITERS[reading.table] for reading in stored_reads(month.step)} - {RECEIVING}
        return self.tasks(
            [s for s in STEPS if s is not month.step and (s.period != "whole" or s in read)], month
        )

    def _failed_checks(self, month: Task) -> list[dict[str, Any]]:
        return [
            {
                "table_name": table_name,
                "service_date": task.partition if task.step.period == "day" else None,
                "severity": "blocking" if finding.check == "blocking" else "warning",
                **{name: getattr(finding, name) for name in ("rule", "description", "violations", "rows")},
            }
            for task in self._checked_tasks(month)
            for table_name, finding in self.findings(task)
        ]


def _closure(tasks: Iterable[Task], following: Callable[[Task], Iterable[Task]]) -> set[Task]:
    """`tasks`, and all that can be reached from them."""
    reached, waiting = set[Task](), set(tasks)
    while waiting:
        reached.add(task := waiting.pop())
        waiting.update(other for other in following(task) if other not in reached)
    return reached
