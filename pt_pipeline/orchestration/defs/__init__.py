"""What Dagster sees of a project: its assets, checks, jobs, sensors and schedule."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import dagster as dg

from pt_pipeline.folders import SETTINGS_FILE
from pt_pipeline.orchestration.defs.assets import asset_of
from pt_pipeline.orchestration.defs.checks import up_to_date_checks
from pt_pipeline.orchestration.defs.events import as_text
from pt_pipeline.orchestration.defs.runs import RUN_LOCK, project_tag, run_lock
from pt_pipeline.orchestration.defs.schedules import closing_schedule
from pt_pipeline.orchestration.defs.sensors import landing_sensor, state_sensor
from pt_pipeline.orchestration.defs.site import Site
from pt_pipeline.orchestration.plan.pipeline import STEPS
from pt_pipeline.project import Project
from pt_pipeline.report.serving import reports_url
from pt_pipeline.tables.schema import Period

JOB_DESCRIPTIONS: dict[Period, str] = {
    "day": "One service day, from fare records to chains.",
    "month": "One month, from chains to segments and the report. It first builds whatever it needs.",
    "whole": "The tables without partitions: deliveries, the network, the survey and the model.",
}


def build_definitions(
    project: str | os.PathLike[str], key_prefix: str | Sequence[str] | None = None
) -> dg.Definitions:
    """A project's definitions, for a deployment of your own.

    `key_prefix` goes before each asset's key, and before the name of each job, sensor and schedule.
    """
    prefix = [key_prefix] if isinstance(key_prefix, str) else key_prefix or []
    return _definitions(Site(Project(project), tuple(prefix)))


def own_site(project: Project) -> Site:
    """The project as `pt-pipeline ui` serves it, with its reports."""
    return Site(project, reports_url=reports_url(project.root))


def own_definitions(project: Project) -> dg.Definitions:
    """Here we also choose the executor for the assets that are launched outside our jobs."""
    return dg.Definitions.merge(
        _definitions(own_site(project)), dg.Definitions(executor=dg.in_process_executor)
    )


def fault_definitions(root: Path, error: Exception) -> dg.Definitions:
    """One asset that says what is wrong, where Dagster would show an empty graph and a traceback."""
    fault = as_text(str(error).replace(f"{root / SETTINGS_FILE}: ", ""))
    name = "pipeline_toml_has_a_fault" if SETTINGS_FILE in str(error) else "the_project_has_a_fault"
    description = f"{fault}\n\nNothing runs in {as_text(str(root))} until this is mended."
    return dg.Definitions([dg.AssetSpec(name, description=description, metadata={"Fault": str(error)})])


def _definitions(site: Site) -> dg.Definitions:
    warnings.filterwarnings("ignore", "Specifying a partitions_def on an AssetCheckSpec", dg.PreviewWarning)
    warnings.filterwarnings("ignore", "Parameter `allow_nonexistent_upstream_partitions`", dg.BetaWarning)
    assets, up_to_date = {step: asset_of(step, site) for step in STEPS}, up_to_date_checks(site)
    jobs = {
        period: dg.define_asset_job(
            site.job_name(period),
            dg.AssetSelection.assets(*(asset for step, asset in assets.items() if step.period == period))
            - dg.AssetSelection.checks(up_to_date),
            description=description,
            run_tags=project_tag(site.project.store),
            # A run's steps share one process, since importing their libraries takes longer than a small day.
            executor_def=dg.in_process_executor,
        )
        for period, description in JOB_DESCRIPTIONS.items()
    }
    return dg.Definitions(
        assets=assets.values(),
        asset_checks=[up_to_date],
        jobs=jobs.values(),
        sensors=[landing_sensor(site, list(jobs.values())), state_sensor(site)],
        schedules=[closing_schedule(site, jobs["month"])],
        resources={site.name(RUN_LOCK): run_lock(site)},
    )
