"""Dagster runs: who launched one, and telling live runs from dead ones."""

import time
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple, Self

import dagster as dg

from pt_pipeline.disk import short_hash
from pt_pipeline.errors import DataError, UsageError
from pt_pipeline.orchestration.build.alerts import send_alerts
from pt_pipeline.orchestration.defs.mirror import Mirror
from pt_pipeline.orchestration.defs.site import Site
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.project import Project
from pt_pipeline.store.locks import is_locked, lock
from pt_pipeline.store.partitions import Store

LAUNCHER_TAG = "pt_pipeline/launcher"
PROJECT_TAG = "pt_pipeline/project"
ALONE_TAG = "pt_pipeline/whole_budget"
DATES_TAG = "pt_pipeline/dates"
RUN_LOCK = "run_lock"
ALL_DATES = (date.min, date.max)

Status = dg.DagsterRunStatus
UNFINISHED = [Status.QUEUED, Status.NOT_STARTED, Status.STARTING, Status.STARTED, Status.CANCELING]
SECONDS_TO_LOCK = 15
SECONDS_TO_START = 60


class Launch(NamedTuple):
    """How a run was launched, which its tags carry."""

    by: str
    """`command`, `sensor`, or `hand` for any that the planner did not ask for."""
    is_alone: bool = False
    """Whether it may take the whole memory budget."""
    dates: tuple[date, date] = ALL_DATES
    """The months that the command was limited to."""

    @classmethod
    def of(cls, run: dg.DagsterRun) -> Self:
        first, last = (
            map(date.fromisoformat, run.tags[DATES_TAG].split()) if DATES_TAG in run.tags else ALL_DATES
        )
        # To re-execute a run in the UI copies its tags.
        by = "hand" if run.parent_run_id else run.tags.get(LAUNCHER_TAG, "hand")
        return cls(by, ALONE_TAG in run.tags, (first, last))

    @property
    def tags(self) -> dict[str, str]:
        dates = {DATES_TAG: " ".join(map(str, self.dates))} if self.dates != ALL_DATES else {}
        return {LAUNCHER_TAG: self.by} | ({ALONE_TAG: "true"} if self.is_alone else {}) | dates

    def planner(self, project: Project, quiet_seconds: float) -> Planner:
        """To launch by hand is also to try again whatever a crash or a full disk stopped."""
        return Planner(
            project, quiet_seconds, *self.dates, lambda failure: failure.is_in_the_data or self.by != "hand"
        )


def project_tag(store: Store) -> dict[str, str]:
    """Tells a project's runs from those of other cities and teams on the same instance."""
    return {PROJECT_TAG: short_hash(str(store.root))}


def run_lock(site: Site) -> dg.ResourceDefinition:
    store = site.project.store

    @dg.resource(description="A file lock that shows that the run's process is alive.")
    def held_lock(context: dg.InitResourceContext) -> Iterator[None]:
        run, instance = context.run, context.instance
        assert run and instance
        with lock(store, _lock_name(run)) if _has_one_process(instance, run) else nullcontext() as held:
            if held and PROJECT_TAG not in run.tags:  # it was launched outside our jobs
                instance.add_run_tags(run.run_id, project_tag(store))
            yield
            if held:
                if Launch.of(run).by == "hand":
                    with suppress(UsageError, DataError):  # the run has failed with that message
                        mirror_if_idle(site, instance, but_for=run)
                        send_alerts(Planner(Project(site.root)))
                Path(held.lock_file).unlink()

    return held_lock


def mirror_if_idle(site: Site, instance: dg.DagsterInstance, but_for: dg.DagsterRun | None = None) -> None:
    """The last run to end shows the state that they all leave."""
    if all(but_for and run.run_id == but_for.run_id for run in live_runs(instance, site.project.store)):
        Mirror(site, instance, Planner(Project(site.root))).report_all()


def _has_one_process(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    """A deployment's own executor may give each step a process. No lock then lasts as long as the run."""
    snapshot = run.execution_plan_snapshot_id
    return not snapshot or instance.get_execution_plan_snapshot(snapshot).executor_name in (
        None,
        "in_process",
    )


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
