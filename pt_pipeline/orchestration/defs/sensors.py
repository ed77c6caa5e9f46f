"""Running unattended: one sensor builds what is stale, and the other only shows and tells."""

import time

import dagster as dg

from pt_pipeline.disk import short_hash
from pt_pipeline.errors import DataError, UsageError
from pt_pipeline.ingest.archive.catalogue import Catalogue
from pt_pipeline.ingest.archive.removals import read_removals
from pt_pipeline.orchestration.build.alerts import send_alerts
from pt_pipeline.orchestration.build.retention import expire_months, retention_notes
from pt_pipeline.orchestration.defs.mirror import Mirror
from pt_pipeline.orchestration.defs.runs import Launch, live_runs
from pt_pipeline.orchestration.defs.site import Site
from pt_pipeline.orchestration.plan.pipeline import RECEIVING
from pt_pipeline.orchestration.plan.planner import Batch, Planner
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.project import Project
from pt_pipeline.store.failures import Failure
from pt_pipeline.store.locks import COMMAND_LOCK, is_locked, sweep
from pt_pipeline.versions import source_signature

RUNS_PER_TICK = 200  # a tick has 60 s
SECONDS_TO_MIRROR = 30
LOADED_SOURCE = source_signature()


def landing_sensor(site: Site, jobs: list) -> dg.SensorDefinition:
    @dg.sensor(
        name=site.name("keep_up_to_date"),
        jobs=jobs,
        minimum_interval_seconds=5,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def keep_up_to_date(context: dg.SensorEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
        """Rebuilds what new files and changed settings have made stale: days, then months, then results."""
        if isinstance(project := _idle_project(site, context.instance), dg.SkipReason):
            return project
        sweep(project.store)
        planner = Planner(project, is_held_back=is_held_back)
        if removed := next(expire_months(planner), None):  # one month a tick, since its results are copied
            context.log.warning(removed)
            return dg.SkipReason(removed)
        if planner.state(Task(RECEIVING, None)) == "stale":
            planner = Planner(project, project.settings.sensor.quiet_seconds, is_held_back=is_held_back)
        if wave := next(planner.stale_waves(), None):
            return [_request(site, batch, is_alone=len(wave) == 1) for batch in wave[:RUNS_PER_TICK]]
        failed = planner.deliveries.failures() + [
            f"{task} failed." for task in planner.tasks() if planner.failure(task)
        ]
        return dg.SkipReason(" ".join(["Up to date.", *failed[:5], *retention_notes(planner)]))

    return keep_up_to_date


def state_sensor(site: Site) -> dg.SensorDefinition:
    @dg.sensor(
        name=site.name("show_state"),
        minimum_interval_seconds=10,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def show_state(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Builds nothing. Shows what is out of date, withdrawn or good again, and sends any alerts."""
        if isinstance(project := _idle_project(site, context.instance), dg.SkipReason):
            return project
        planner = Planner(project)
        if fault := send_alerts(planner):
            context.log.warning(fault)
        states = [(task.name, planner.state(task), planner.fingerprint_of(task)) for task in planner.tasks()]
        seen = short_hash(states, context.instance.get_run_ids(limit=1))
        if seen != context.cursor and Mirror(site, context.instance, planner).report_all(SECONDS_TO_MIRROR):
            context.update_cursor(seen)
        return dg.SkipReason(fault or "The assets show the state of the store.")

    return show_state


def is_held_back(failure: Failure) -> bool:
    """Bad data waits for a change. Any other failure is retried at once, then after 1, 4, 16... minutes."""
    pause_seconds = 0 if failure.attempts == 1 else min(60 * 4 ** (failure.attempts - 2), 24 * 3600)
    return failure.is_in_the_data or time.time() < failure.at + pause_seconds


def _idle_project(site: Site, instance: dg.DagsterInstance) -> Project | dg.SkipReason:
    if source_signature() != LOADED_SOURCE:  # runs would have the new code, and never match this one's plan
        return dg.SkipReason("pt_pipeline has changed on disk. Reload the definitions.")
    try:
        project = Project(site.root)
        read_removals(project.store, Catalogue(project.store))
    except (UsageError, DataError) as error:
        return dg.SkipReason(str(error))
    if live_runs(instance, project.store) or is_locked(project.store, COMMAND_LOCK):
        return dg.SkipReason("Waiting for the runs in progress.")
    return project


def _request(site: Site, batch: Batch, is_alone: bool) -> dg.RunRequest:
    assets, checks = site.selection(batch)
    # No run key: Dagster accepts each only once, and the planner already knows what has been built.
    return dg.RunRequest(
        job_name=site.job_name(batch.period),
        partition_key=batch.partition_key,
        asset_selection=assets,
        asset_check_keys=checks,
        tags=Launch("sensor", is_alone).tags,
    )
