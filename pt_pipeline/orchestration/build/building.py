"""Building one partition: run its step in private, check what it wrote, and only then publish."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from pt_pipeline.database import connect, setting
from pt_pipeline.disk import checksum, short_hash
from pt_pipeline.errors import DataError
from pt_pipeline.orchestration.build.budget import memory_share
from pt_pipeline.orchestration.build.tidying import tidy
from pt_pipeline.orchestration.plan.pipeline import RECEIVING, stored_reads
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.project import Project
from pt_pipeline.quality import inspect_table
from pt_pipeline.quality.findings import Finding, Inspection
from pt_pipeline.report.previews import previews
from pt_pipeline.store.failures import Failure, clear_failure, record_failure, recorded_failure
from pt_pipeline.store.files import Draft, Rows, draft_of
from pt_pipeline.store.locks import workspace
from pt_pipeline.store.partitions import Store, publish
from pt_pipeline.store.pictures import save_pictures
from pt_pipeline.store.stamps import Span, Stamp, digest_spans
from pt_pipeline.store.views import select_files, select_overlapping
from pt_pipeline.tables.schema import Table


class BlockedError(DataError):
    """A blocking rule failed, so nothing was published."""

    def __init__(self, findings: dict[str, list[Finding]]) -> None:
        self.findings = findings
        every = (finding for found in findings.values() for finding in found)
        super().__init__(" ".join(finding.message for finding in every if finding.check == "blocking"))


def build(
    project: Project, task: Task, is_alone: bool = False, quiet_seconds: float = 0, force: bool = False
) -> bool:
    """Build and publish a task's tables, unless they are current. Returns whether it did.

    With `is_alone`, it takes the whole memory budget.
    """
    store = project.store
    with private_connection(project, task, is_alone) as (db, folder):
        planner = Planner(project, quiet_seconds)
        # Its inputs may have come out the same, or another run may have been first.
        if task in planner.closed or (not force and planner.is_built(task)):
            return False
        # Taken before reading, so that an input which changes meanwhile leaves this partition stale.
        fingerprint = planner.fingerprint_of(task)
        with _attempt(store, task, fingerprint):
            _bind_inputs(db, planner, task)
            results = _call(db, planner, task, folder)
            if task.step is RECEIVING:  # it has just changed the archive, which its fingerprint covers
                tidy(db, project)
                planner.closed = Planner(project).closed
                fingerprint = planner.fingerprint(task, problems=[])
            drafts = {table: draft_of(db, table, rows, task.partition) for table, rows in results.items()}
            version = planner.version_of(task.step)
            stamps = {
                table: Stamp(
                    fingerprint=fingerprint,
                    version=version,
                    **vars(found),
                    **_content(db, table, results[table]),
                )
                for table, found in _check(db, project, drafts).items()
            }
            for table in stamps:
                save_pictures(
                    store, table, task.partition, previews(db, table.name, project.settings.privacy)
                )
            if task.file:
                target = project.root / task.file
                target.parent.mkdir(exist_ok=True)
                (folder / target.name).replace(target)
            for table, stamp in stamps.items():
                publish(drafts[table].path, store.path(table, task.partition), stamp)
    return True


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
        files = planner.project.store.files(reading.table, planner.partitions_read(task, reading))
        rows = select_files(reading.table, files)
        if reading.table.is_rider_level:  # for `read_riders`
            db.execute(f"set variable {reading.view}_files = ?::varchar[]", [list(map(str, files))])
        if reading.table.span and task.partition:
            rows = select_overlapping(rows, reading.table, *task.dates)
        db.execute(f"create temp view {reading.view} as {rows}")
    for table, problems in planner.problems(task).items():
        db.execute(f"create temp table {table.name} ({table.definition})")
        if problems:
            db.execute(f"insert into {table.name} by name select unnest(?, recursive := true)", [problems])


def _call(db: DuckDBPyConnection, planner: Planner, task: Task, folder: Path) -> dict[Table, Rows]:
    step = task.step
    offered = {
        "db": db,
        "deliveries": planner.deliveries,
        step.period: task.partition,
        **step.settings(planner.project.settings),
    }
    if task.file:
        offered["out"] = folder / task.file.name
    return step.run(**offered)


def _check(db: DuckDBPyConnection, project: Project, drafts: dict[Table, Draft]) -> dict[Table, Inspection]:
    working = db.execute("select table_name from duckdb_tables() where temporary").fetchall()
    for table, draft in drafts.items():
        if (table.name,) in working:  # the step used the name for a table of its own
            db.execute(f"drop table temp.{table.name}")
        db.execute(f"create or replace temp view {table.name} as {draft.query}")
    inspections = {table: inspect_table(db, table, project.suites.get(table.name, [])) for table in drafts}
    if any(inspection.of("blocking") for inspection in inspections.values()):
        raise BlockedError({table.name: inspection.findings for table, inspection in inspections.items()})
    return inspections


def _content(db: DuckDBPyConnection, table: Table, rows: Rows) -> dict[str, Any]:
    """A step that writes its own file gives the same bytes for the same rows, so they need not be read."""
    if isinstance(rows, Draft):
        digest = checksum(rows.path)
        spans = [Span(first=None, last=None, digest=digest)]
        return {"content": short_hash(table.definition, spans), "spans": spans, "checksum": digest}
    spans = digest_spans(db, table)
    return {"content": short_hash(table.definition, spans), "spans": spans}
