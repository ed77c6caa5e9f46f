"""Dagster runs: the jobs and tags that a batch runs under, and telling live runs from dead ones."""

import time
from collections.abc import Iterator
from pathlib import Path

import dagster as dg

from pt_pipeline.orchestration.pipeline import STEPS
from pt_pipeline.orchestration.planner import Batch
from pt_pipeline.project import Project
from pt_pipeline.store.locks import is_locked, lock
from pt_pipeline.store.partitions import Store
from pt_pipeline.tables.schema import Period

JOB_NAMES: dict[Period, str] = {"day": "build_day", "month": "build_month", "whole": "build_project"}
LAUNCHER_TAG = "pt_pipeline/launcher"
ALONE_TAG = "pt_pipeline/whole_budget"
RUN_LOCK = "run_lock"

Status = dg.DagsterRunStatus
UNFINISHED = [Status.QUEUED, Status.NOT_STARTED, Status.STARTING, Status.STARTED, Status.CANCELING]
SECONDS_TO_LOCK = {Status.STARTED: 15, Status.CANCELING: 15, Status.NOT_STARTED: 120, Status.STARTING: 300}


def asset_keys(batch: Batch) -> list[dg.AssetKey]:
    return [dg.AssetKey(table.name) for step in STEPS if step.name in batch.steps for table in step.writes]


def run_tags(launcher: str, wave_size: int) -> dict[str, str]:
    return {LAUNCHER_TAG: launcher} | ({ALONE_TAG: "true"} if wave_size == 1 else {})


def run_lock(store: Store) -> dg.ResourceDefinition:
    @dg.resource(description="A file lock that shows that the run's process is alive.")
    def held_lock(context: dg.InitResourceContext) -> Iterator[None]:
        assert context.run
        with lock(store, f"run.{context.run.run_id}") as held:
            yield
            Path(held.lock_file).unlink()

    return held_lock


def live_runs(instance: dg.DagsterInstance, project: Project) -> list[dg.DagsterRun]:
    """The runs that are waiting or at work. One whose process died is marked failed, which frees its slot."""
    live = []
    for record in instance.get_run_records(dg.RunsFilter(statuses=UNFINISHED)):
        run, idle_seconds = record.dagster_run, time.time() - record.update_timestamp.timestamp()
        is_waiting = run.status == Status.QUEUED or (
            project.settings.cluster and run.status == Status.STARTING
        )
        if (
            is_waiting
            or idle_seconds < SECONDS_TO_LOCK[run.status]
            or is_locked(project.store, f"run.{run.run_id}")
        ):
            live.append(run)
        elif (latest := instance.get_run_by_id(run.run_id)) and latest.status == run.status:
            instance.report_run_failed(run, "The run's process died. What it left unfinished is still stale.")
    return live
