"""Building one partition: run its step in private, check what it wrote, and only then publish."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from pt_pipeline.database import connect, setting
from pt_pipeline.errors import DataError
from pt_pipeline.orchestration.budget import memory_share
from pt_pipeline.orchestration.inputs import Task
from pt_pipeline.orchestration.pipeline import RECEIVING, STEPS, stored_reads
from pt_pipeline.orchestration.planner import Planner
from pt_pipeline.project import Project
from pt_pipeline.quality import Inspection, inspect_table
from pt_pipeline.report.previews import previews
from pt_pipeline.store.failures import Failure, clear_failure, record_failure, recorded_failure
from pt_pipeline.store.files import conform, writing
from pt_pipeline.store.locks import workspace
from pt_pipeline.store.partitions import Store, publish
from pt_pipeline.store.stamps import Stamp, digest_spans
from pt_pipeline.store.views import select_overlapping, select_partitions
from pt_pipeline.tables.schema import Table


@dataclass(frozen=True)
class Built:
    table: Table
    inspection: Inspection
    previews: dict[str, bytes]


class BlockedError(DataError):
    """A blocking rule failed, so nothing was published."""

    def __init__(self, inspections: dict[Table, Inspection]) -> None:
        self.inspections = inspections
        self.findings = {table.name: found.failures("blocking") for table, found in inspections.items()}
        super().__init__(" ".join(str(finding) for found in self.findings.values() for finding in found))


def build(project: Project, task: Task, is_alone: bool = False, quiet_seconds: float = 0) -> list[Built]:
    """Build and publish a task's tables. With `is_alone`, it takes the whole memory budget."""
    store = project.store
    with private_connection(project, task, is_alone) as (db, folder):
        planner = Planner(project, quiet_seconds)
        # Taken before reading, so that an input which changes meanwhile leaves this partition stale.
        fingerprint = planner.fingerprint_of(task)
        with _attempt(store, task, fingerprint):
            _bind_inputs(db, planner, task)
            results = _call(db, planner, task, folder)
            if task.step is RECEIVING:  # it has just changed the archive, which its fingerprint covers
                fingerprint = planner.fingerprint(task, problems=[])
            with ExitStack() as drafts:
                for table, rows in results.items():
                    drafts.enter_context(writing(db, folder / table.name, f"new_{table.name}"))
                    conform(db, table, rows, task.partition).create(f"new_{table.name}.{table.name}")
                inspections = _check(db, task.step.writes)
                stamps = {table: _stamp(db, table, inspections[table], fingerprint) for table in inspections}
                built = [
                    Built(table, found, _previews(db, project, table)) for table, found in inspections.items()
                ]
            if task.file:
                target = project.root / task.file
                target.parent.mkdir(exist_ok=True)
                (folder / target.name).replace(target)
            for table, stamp in stamps.items():
                publish(folder / table.name, store.path(table, task.partition), stamp)
    if task.step is RECEIVING:
        _drop_withdrawn(project)
    return built


@contextmanager
def private_connection(
    project: Project, task: Task, is_alone: bool
) -> Iterator[tuple[DuckDBPyConnection, Path]]:
    """Under the task's lock: a connection within the memory budget, and a folder for drafts."""
    with memory_share(project, is_alone) as share, workspace(project.store, task.name) as folder:
        spill = folder / ".spill"
        spill.mkdir()
        threads = project.settings.resources.threads
        with connect(share.memory_mb, threads, spill) as db:
            if not threads:  # more threads than cores would only evict each other's data from the cache
                db.execute(f"set threads = {math.ceil(setting(db, 'threads') / share.busy_workers)}")
            yield db, folder


@contextmanager
def _attempt(store: Store, task: Task, fingerprint: str) -> Iterator[None]:
    """The attempt is recorded as failed before it starts, because a killed process records nothing."""
    earlier = recorded_failure(store, task.name, fingerprint)
    attempts = earlier.attempts + 1 if earlier else 1
    record_failure(store, task.name, Failure(fingerprint=fingerprint, attempts=attempts))
    try:
        yield
    except Exception as error:
        failure = Failure(
            fingerprint=fingerprint,
            attempts=attempts,
            reason=str(error) if isinstance(error, DataError) else f"{type(error).__name__}: {error}",
            is_in_the_data=isinstance(error, DataError),
            blocked=error.findings if isinstance(error, BlockedError) else {},
        )
        record_failure(store, task.name, failure)
        raise
    clear_failure(store, task.name)


def _bind_inputs(db: DuckDBPyConnection, planner: Planner, task: Task) -> None:
    for reading in stored_reads(task.step):
        rows = select_partitions(planner.project.store, reading.table, planner.partitions_read(task, reading))
        if reading.table.span and task.partition:
            rows = select_overlapping(rows, reading.table, *task.dates)
        db.execute(f"create temp view {reading.view} as {rows}")
    for table, problems in planner.problems(task).items():
        db.execute(f"create temp table {table.name} ({table.definition})")
        if problems:
            db.execute(f"insert into {table.name} by name select unnest(?, recursive := true)", [problems])


def _call(db: DuckDBPyConnection, planner: Planner, task: Task, folder: Path) -> dict[Table, Any]:
    step = task.step
    offered = {
        "db": db,
        "deliveries": planner.deliveries,
        step.period: task.partition,
        **planner.settings(task),
    }
    if task.file:
        offered["out"] = folder / task.file.name
    return step.run(**offered)


def _check(db: DuckDBPyConnection, tables: tuple[Table, ...]) -> dict[Table, Inspection]:
    working = db.execute("select table_name from duckdb_tables() where temporary").fetchall()
    for table in tables:
        if (table.name,) in working:  # the step used the name for a table of its own
            db.execute(f"drop table temp.{table.name}")
        db.execute(f"create or replace temp view {table.name} as from new_{table.name}.{table.name}")
    inspections = {table: inspect_table(db, table) for table in tables}
    if any(inspection.failures("blocking") for inspection in inspections.values()):
        raise BlockedError(inspections)
    return inspections


def _stamp(db: DuckDBPyConnection, table: Table, inspection: Inspection, fingerprint: str) -> Stamp:
    return Stamp(
        fingerprint=fingerprint,
        rows=inspection.rows,
        warnings=inspection.failures("warning"),
        spans=digest_spans(db, table),
    )


def _previews(db: DuckDBPyConnection, project: Project, table: Table) -> dict[str, bytes]:
    if table.period == "day":
        return {}
    return previews(db, table.name, project.settings.privacy)


def _drop_withdrawn(project: Project) -> None:
    """Remove what was built for days and months whose records are all withdrawn, or now outside the dates."""
    store, planner = project.store, Planner(project)
    for step in STEPS:
        for table in step.writes:
            for partition in set(store.partitions(table)) - set(planner.partitions(step.period)):
                store.remove(table, partition)
                if file := Task(step, partition).file:
                    (project.root / file).unlink(missing_ok=True)
