"""Making the tables, reports and pictures agree with the archive, whenever files have been taken in."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import TEXT, without_spare_texts
from pt_pipeline.database import setting
from pt_pipeline.disk import read_record, short_hash, write_record
from pt_pipeline.ingest.archive.removals import Removals, Tombstones, tombstone
from pt_pipeline.orchestration.build.retention import drop_unused_copies, follow_the_dates
from pt_pipeline.orchestration.plan.pipeline import RECEIVING, STEPS
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.project import Project
from pt_pipeline.store.files import Draft, arrow_types, read_groups
from pt_pipeline.store.locks import sweep, workspace
from pt_pipeline.store.partitions import Store, publish
from pt_pipeline.store.views import select_partitions
from pt_pipeline.tables.schema import Table

_RIDER_PICTURE = re.compile(r"(\d{4}-\d\d)-(\d+)\.\w+")


def tidy(db: DuckDBPyConnection, project: Project) -> None:
    """Each part does only what is left to do, so a killed run is finished by the next."""
    follow_the_dates(Planner(project))
    planner = Planner(project)
    removals = planner.deliveries.removals
    with workspace(project.store, "kept") as scratch:
        for file in planner.closed.files.values():
            file.mend(scratch)
    drop_unused_copies(project.store)
    _drop_unwanted(planner)
    _erase_from_tables(db, planner, removals)
    for picture in rider_pictures(project, removals.erased_riders, removals.expired_months):
        picture.unlink(missing_ok=True)
    sweep(project.store)


def rider_pictures(project: Project, erased: set[str], months: list[date]) -> Iterator[Path]:
    """Those in `riders/` that show an erased rider or an expired month."""
    expired = {f"{month:%Y-%m}" for month in months}
    for path in sorted(project.root.glob("riders/*")):
        if (name := _RIDER_PICTURE.fullmatch(path.name)) and (
            name[1] in expired or tombstone(int(name[2])) in erased
        ):
            yield path


def _drop_unwanted(planner: Planner) -> None:
    """Of a closed task only the kept results stay, and nothing stays of a day or month without records."""
    project, store, kept = planner.project, planner.project.store, planner.closed.files
    for step in STEPS:
        planned = set(planner.partitions(step.period))
        for table in step.writes:
            for partition in stored_partitions(store, table):
                task = Task(step, partition)
                if store.path(table, partition) not in kept and (
                    partition not in planned or task in planner.closed
                ):
                    with workspace(store, task.name):
                        if task.file and project.root / task.file not in kept:
                            (project.root / task.file).unlink(missing_ok=True)
                        store.remove(table, partition)


def _erase_from_tables(db: DuckDBPyConnection, planner: Planner, removals: Removals) -> None:
    """Building them again would take longer, and would leave the riders in any partition that fails."""
    store = planner.project.store
    done, marker = str(len(removals.erasures)), store.scratch / "erasures_done.json"
    if (read_record(marker) or b"0").decode() == done:
        return
    tombstones = Tombstones(db, removals.erased_riders)
    # In the order of the steps, and under each task's lock, so that no build under way brings a rider back.
    for task in planner.tasks([step for step in STEPS if step is not RECEIVING]):
        with workspace(store, task.name):
            for table in task.step.writes:
                if table.is_rider_level:
                    _erase_from(db, store, table, task.partition, tombstones)
    write_record(marker, done)


def _erase_from(
    db: DuckDBPyConnection, store: Store, table: Table, partition: date | None, of: Tombstones
) -> None:
    stamp, rows = store.stamp(table, partition), select_partitions(store, table, [partition])
    if stamp is None:  # a damaged file cannot be searched
        store.remove(table, partition)
    elif riders := of.among(rows):
        path, erased = store.path(table, partition), pa.array(riders, pa.uint64())
        groups = read_groups(table, path, arrow_types(db, table))
        others = (_without(erased, group) for group in groups)
        draft = Draft(db, table, partition).fill(others, setting(db, "threads"))
        count = len(db.sql(draft.query))
        stale = {
            "fingerprint": "",
            "content": short_hash(stamp.content, count),
            "rows": count,
            "checksum": "",
        }
        publish(draft.path, path, stamp.model_copy(update=stale))


def _without(riders: pa.Array, rows: pa.Table) -> pa.Table:
    """A stop that only they used, such as their own door, must leave the dictionary too."""
    rest = rows.filter(pc.invert(pc.is_in(rows["rider_id"], riders)))
    columns = map(pa.ChunkedArray.combine_chunks, rest.columns)
    return pa.table(
        [without_spare_texts(one) if one.type == TEXT else one for one in columns], rest.column_names
    )


def stored_partitions(store: Store, table: Table) -> list[date | None]:
    if table.period != "whole":
        return [*store.partitions(table)]
    return [None] if store.path(table, None).exists() else []
