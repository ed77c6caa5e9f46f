"""A project's Dagster definitions."""

import warnings
from pathlib import Path

import dagster as dg

from pt_pipeline.orchestration.automation import closing_schedule, landing_sensor
from pt_pipeline.orchestration.dagster_assets import asset_of
from pt_pipeline.orchestration.partitions import partitions_by_period
from pt_pipeline.orchestration.pipeline import STEPS
from pt_pipeline.orchestration.runs import JOB_NAMES, RUN_LOCK, run_lock
from pt_pipeline.project import Project

JOB_DESCRIPTIONS = {
    "day": "One service day, from fare records to chains.",
    "month": "One month, from chains to segments and the report.",
    "whole": "The tables without partitions: deliveries, the network, the survey and the model.",
}


def definitions_of(root: Path) -> dg.Definitions:
    project = Project(root)
    partitions = partitions_by_period(project.settings)
    warnings.filterwarnings("ignore", "Specifying a partitions_def on an AssetCheckSpec", dg.PreviewWarning)
    warnings.filterwarnings("ignore", "Parameter `allow_nonexistent_upstream_partitions`", dg.BetaWarning)
    assets = {step: asset_of(step, project.root, partitions[step.period]) for step in STEPS}
    jobs = {
        period: dg.define_asset_job(
            name,
            selection=[asset for step, asset in assets.items() if step.period == period],
            description=JOB_DESCRIPTIONS[period],
        )
        for period, name in JOB_NAMES.items()
    }
    return dg.Definitions(
        assets=assets.values(),
        jobs=jobs.values(),
        sensors=[landing_sensor(project.root, list(jobs.values()))],
        schedules=[closing_schedule(project.root, jobs["month"], project.settings.timezone)],
        resources={RUN_LOCK: run_lock(project.store)},
        # A run's steps share one process, since importing their libraries takes longer than a small day.
        executor=dg.in_process_executor,
    )
