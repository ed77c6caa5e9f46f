"""Running unattended: the sensor that keeps a project up to date, and the schedule that closes each month."""

import time
from pathlib import Path

import dagster as dg

from pt_pipeline.errors import UsageError
from pt_pipeline.orchestration.inputs import Task
from pt_pipeline.orchestration.pipeline import RECEIVING, STEPS
from pt_pipeline.orchestration.planner import Batch, Planner
from pt_pipeline.orchestration.runs import JOB_NAMES, asset_keys, live_runs, run_tags
from pt_pipeline.periods import month_before, month_of
from pt_pipeline.project import Project
from pt_pipeline.store.failures import Failure
from pt_pipeline.store.locks import COMMAND_LOCK, is_locked, sweep

RUNS_PER_TICK = 200  # a tick has 60 s


def landing_sensor(root: Path, jobs: list) -> dg.SensorDefinition:
    @dg.sensor(jobs=jobs, minimum_interval_seconds=5, default_status=dg.DefaultSensorStatus.RUNNING)
    def keep_up_to_date(context: dg.SensorEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
        """Rebuilds what new files and changed settings have made stale: days, then months, then results."""
        try:
            project = Project(root)
        except UsageError as error:
            return dg.SkipReason(str(error))
        runs = live_runs(context.instance, project.store)
        if runs or is_locked(project.store, COMMAND_LOCK):
            return dg.SkipReason("Waiting for the runs in progress.")
        sweep(project.store)
        planner = Planner(project, stands=is_held_back)
        if planner.state(Task(RECEIVING, None)) == "stale":
            planner = Planner(project, project.settings.sensor.quiet_seconds, stands=is_held_back)
        if wave := next(planner.stale_waves(), None):
            tags = run_tags(project.store, "sensor", len(wave))
            return [_request(batch, tags) for batch in wave[:RUNS_PER_TICK]]
        failed = planner.deliveries.failures() + [
            f"{task} failed." for task in planner.tasks() if planner.failure(task)
        ]
        return dg.SkipReason(" ".join(["Up to date.", *failed[:5]]))

    return keep_up_to_date


def closing_schedule(root: Path, job: object, timezone: str) -> dg.ScheduleDefinition:
    @dg.schedule(
        cron_schedule="0 12 2 * *",
        job=job,  # type: ignore[arg-type]
        execution_timezone=timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def close_month(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """On the 2nd, builds last month's final results from its days, even with the sensor off."""
        month = month_before(month_of(context.scheduled_execution_time.date()))
        planner = Planner(Project(root))
        if month not in planner.months:
            return dg.SkipReason(f"{month:%B %Y} has no data.")
        monthly = [step for step in STEPS if step.period == "month"]
        due = (step.name for step in monthly if step.file or planner.state(Task(step, month)) != "current")
        return _request(Batch("month", month, tuple(due)), {})

    return close_month


def is_held_back(failure: Failure) -> bool:
    """Bad data waits for a change. Any other failure is retried at once, then after 1, 4, 16... minutes."""
    pause_seconds = 0 if failure.attempts == 1 else min(60 * 4 ** (failure.attempts - 2), 24 * 3600)
    return failure.is_in_the_data or time.time() < failure.at + pause_seconds


def _request(batch: Batch, tags: dict[str, str]) -> dg.RunRequest:
    # No run key: Dagster spends one for good, and the planner already knows what has been built.
    return dg.RunRequest(
        job_name=JOB_NAMES[batch.period],
        partition_key=batch.partition_key,
        asset_selection=asset_keys(batch),
        tags=tags,
    )
