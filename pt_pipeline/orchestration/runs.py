"""Dagster runs: the jobs and tags that a batch runs under, and telling live runs from dead ones."""

import hashlib
import time
from collections.abc import Iterator
from pathlib import Path

import dagster as dg

from pt_pipeline.orchestration.pipeline import STEPS
from pt_pipeline.orchestration.planner import Batch
from pt_pipeline.store.locks import is_locked, lock
from pt_pipeline.store.partitions import Store
from pt_pipeline.tables.schema import Period

JOB_NAMES: dict[Period, str] = {"day": "build_day", "month": "build_month", "whole": "build_project"}
LAUNCHER_TAG = "pt_pipeline/launcher"
PROJECT_TAG = "pt_pipeline/project"
ALONE_TAG = "pt_pipeline/whole_budget"
RUN_LOCK = "run_lock"

Status = dg.DagsterRunStatus
UNFINISHED = [Status.QUEUED, Status.NOT_STARTED, Status.STARTING, Status.STARTED, Status.CANCELING]
SECONDS_TO_LOCK = 15
SECONDS_TO_START = 60


def asset_keys(batch: Batch) -> list[dg.AssetKey]:
    return [dg.AssetKey(table.name) for step in STEPS if step.name in batch.steps for table in step.writes]


def project_tag(store: Store) -> dict[str, str]:
    """Tells a project's runs from those of other cities and teams on the same instance."""
    return {PROJECT_TAG: hashlib.sha256(bytes(store.root)).hexdigest()[:16]}


def run_tags(store: Store, launcher: str, wave_size: int) -> dict[str, str]:
    return project_tag(store) | {LAUNCHER_TAG: launcher} | ({ALONE_TAG: "true"} if wave_size == 1 else {})


def run_lock(store: Store) -> dg.ResourceDefinition:
    @dg.resource(description="A file lock that shows that the run's process is alive.")
    def held_lock(context: dg.InitResourceContext) -> Iterator[None]:
        assert context.run and context.instance
        with lock(store, _lock_name(context.run)) as held:
            if PROJECT_TAG not in context.run.tags:  # it was launched by hand
                context.instance.add_run_tags(context.run.run_id, project_tag(store))
            yield
            Path(held.lock_file).unlink()

    return held_lock


def live_runs(instance: dg.DagsterInstance, store: Store) -> list[dg.DagsterRun]:
    """The project's runs that are waiting or at work. One whose process died is marked failed."""
    unfinished = instance.get_run_records(dg.RunsFilter(statuses=UNFINISHED))
    records = [
        record for record in unfinished if project_tag(store).items() <= record.dagster_run.tags.items()
    ]
    others_work = any(one.dagster_run.status == Status.STARTED for one in unfinished if one not in records)
    working = {
        record.dagster_run.run_id for record in records if is_locked(store, _lock_name(record.dagster_run))
    }
    latest = instance.get_run_records(limit=1, order_by="update_timestamp")
    # A launched run may wait long for a worker, but not while every worker is idle.
    may_wait = (
        bool(working) or others_work or any(_idle_seconds(record) < SECONDS_TO_START for record in latest)
    )
    live = []
    for record in records:
        run = record.dagster_run
        if run.status in (Status.STARTED, Status.CANCELING):
            is_live = run.run_id in working or _idle_seconds(record) < SECONDS_TO_LOCK
        else:
            is_live = run.status == Status.QUEUED or may_wait
        if is_live:
            live.append(run)
        elif (now := instance.get_run_by_id(run.run_id)) and now.status == run.status:
            instance.report_run_failed(run, "The run's process died. What it left unfinished is still stale.")
    return live


def _lock_name(run: dg.DagsterRun) -> str:
    return f"run.{run.run_id}"


def _idle_seconds(record: dg.RunRecord) -> float:
    return time.time() - record.update_timestamp.timestamp()
