"""Each step as a Dagster asset."""

import inspect
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from typing import Any

import dagster as dg

from pt_pipeline.errors import DataError, UsageError
from pt_pipeline.orchestration.build.building import BlockedError, build
from pt_pipeline.orchestration.build.prerequisites import build_inputs
from pt_pipeline.orchestration.defs import events
from pt_pipeline.orchestration.defs.lineage import parents_of, partition_mapping
from pt_pipeline.orchestration.defs.mirror import Mirror
from pt_pipeline.orchestration.defs.runs import RUN_LOCK, Launch
from pt_pipeline.orchestration.defs.site import Site
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.orchestration.plan.step import Step
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.orchestration.plan.versions import step_version
from pt_pipeline.project import Project
from pt_pipeline.store.warehouse import prepare_store
from pt_pipeline.tables.schema import Table

Event = dg.MaterializeResult | dg.AssetCheckResult
GROUPS = {
    "calibration": "chains",
    "graph": "riders",
    "indicators": "riders",
    "survey": "riders",
    "model": "riders",
    "demand": "results",
}
"""The lineage opens as a row of groups, and more than four cannot be read on a laptop."""


def asset_of(step: Step, site: Site) -> dg.AssetsDefinition:
    partitions, version = site.partitions[step.period], step_version(site.project, step)
    specs = [
        dg.AssetSpec(
            site.key(table),
            deps=[
                dg.AssetDep(site.key(parent), partition_mapping=partition_mapping(table, reading))
                for parent, reading in parents_of(table).items()
            ],
            description=_description(site, step, table),
            group_name=site.name(GROUPS.get(table.group, table.group)),
            partitions_def=partitions,
            code_version=version,
            metadata={"dagster/column_schema": events.column_schema(table), "dagster/table_name": table.name},
        )
        for table in step.writes
    ]
    checks = [
        dg.AssetCheckSpec(
            name,
            asset=site.key(table),
            description=events.CHECKS[name],
            blocking=name == "blocking",
            partitions_def=partitions,
        )
        for table in step.writes
        for name in site.checks_of(table)
    ]

    @dg.multi_asset(
        name=site.name(step.name),
        description=inspect.getdoc(step.function),
        specs=specs,
        check_specs=checks,
        required_resource_keys={site.name(RUN_LOCK)},
        can_subset=True,
    )
    def materialize(context: dg.AssetExecutionContext) -> Iterator[Event]:
        task = Task(step, date.fromisoformat(context.partition_key) if partitions else None)
        # A step's tables are always built together. Dagster hears only of those that were asked for.
        results, failure = _outcome(site, task, context)
        yield from (event for event in results if _is_selected(event, context))
        if failure:
            raise dg.Failure(failure, allow_retries=False)

    return materialize


def _description(site: Site, step: Step, table: Table) -> str:
    link = ""
    if step.file and site.reports_url:
        text, page = (
            ("Open it", f"/{Path(step.file).name}") if step.period == "whole" else ("Open the latest", "")
        )
        link = f" [{text}]({site.reports_url}{page})."
    return f"{table.about}{link}\n\nA row is {table.row}."


def _outcome(site: Site, task: Task, context: dg.AssetExecutionContext) -> tuple[list[Event], str | None]:
    """A fault that the user can cure ends the step with its message alone, and no traceback of ours."""
    try:
        return list(_materialize(site, task, context)), None
    except BlockedError as error:
        checks = (
            events.check_results(site, table, error.findings[table.name], is_published=False)
            for table in task.step.writes
        )
        return [result for results in checks for result in results], f"Not published. {error}"
    except (DataError, UsageError) as error:
        return [], str(error)


def _is_selected(event: Event, context: dg.AssetExecutionContext) -> bool:
    if isinstance(event, dg.AssetCheckResult):
        return (event.asset_key, event.check_name) in context.selected_asset_check_keys
    return event.asset_key in context.selected_asset_keys


def _materialize(site: Site, task: Task, context: dg.AssetExecutionContext) -> Iterator[Event]:
    project, launch = Project(site.root), Launch.of(context.run)
    quiet_seconds = project.settings.sensor.quiet_seconds if launch.by == "sensor" else 0
    prepare_store(project.store)
    planner = _build_inputs(
        site, task, context, lambda: launch.planner(project, quiet_seconds), launch.by == "hand"
    )
    has_data = task.partition in planner.partitions(task.step.period)
    is_new = has_data and build(project, task, launch.is_alone, quiet_seconds, force=launch.by == "hand")
    for table in task.step.writes:
        stamp = project.store.stamp(table, task.partition) if has_data else None
        if stamp is None:
            nothing: dict[str, Any] = {
                "dagster/row_count": 0,
                "Note": "The month is closed, and its riders' rows were removed."
                if task in planner.closed
                else "There are no records for these dates.",
            }
            yield dg.MaterializeResult(
                asset_key=site.key(table), metadata=nothing, data_version=dg.DataVersion(events.NO_DATA)
            )
        elif is_new:
            yield dg.MaterializeResult(
                asset_key=site.key(table),
                metadata=events.metadata(site, table, task, stamp),
                data_version=dg.DataVersion(events.data_version(table, stamp)),
            )
        yield from events.check_results(site, table, stamp.findings if stamp else [])


def _build_inputs(
    site: Site,
    task: Task,
    context: dg.AssetExecutionContext,
    plan: Callable[[], Planner],
    reads_new_files: bool,
) -> Planner:
    """Dagster and the run's log hear of each input that had to be built, also if the task then cannot be."""
    built: list[Task] = []
    try:
        return build_inputs(task, plan, reads_new_files, on_built=built.append)
    finally:
        if built:
            planner = plan()
            for other in built:
                context.log.info(f"Built {other} first.")
                for name, finding in planner.findings(other):
                    context.log.warning(f"{name}{other.when}: {finding.message}")
            Mirror(site, context.instance, planner).report(built)
            # Dagster noted the inputs' versions when the step began.
            context.get_step_execution_context().fetch_external_input_asset_version_info()
