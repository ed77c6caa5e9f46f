"""Each step as a Dagster asset."""

import inspect
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from pathlib import Path

import dagster as dg

from pt_pipeline.errors import DataError, UsageError
from pt_pipeline.orchestration import events
from pt_pipeline.orchestration.building import BlockedError, build
from pt_pipeline.orchestration.housekeeping import prepare_inputs
from pt_pipeline.orchestration.inputs import Task
from pt_pipeline.orchestration.pipeline import RECEIVING, stored_reads
from pt_pipeline.orchestration.runs import ALONE_TAG, LAUNCHER_TAG, RUN_LOCK
from pt_pipeline.orchestration.step import Reading, Step
from pt_pipeline.project import Project
from pt_pipeline.store.warehouse import prepare_store
from pt_pipeline.tables.raw import DELIVERIES

Event = dg.MaterializeResult | dg.AssetCheckResult | dg.AssetMaterialization


def asset_of(step: Step, root: Path, partitions: dg.PartitionsDefinition | None) -> dg.AssetsDefinition:
    # Of two readings of one table, the later says which partitions are shown as upstream.
    deps = {reading.table: _dependency(reading) for reading in stored_reads(step)}
    if step.landed and step is not RECEIVING:
        deps[DELIVERIES] = dg.AssetDep(DELIVERIES.name)
    follows = {later: [dg.AssetDep(earlier.name)] for earlier, later in pairwise(step.lineage)}
    specs = [
        dg.AssetSpec(
            table.name,
            deps=[*deps.values(), *follows.get(table, [])],
            description=f"{inspect.getdoc(step.function)}\n\nA row is {table.row}.",
            group_name=table.group,
            kinds={"duckdb"},
            partitions_def=partitions,
            metadata={"dagster/column_schema": events.column_schema(table), "dagster/table_name": table.name},
        )
        for table in step.writes
    ]

    @dg.multi_asset(
        name=step.name,
        specs=specs,
        check_specs=[spec for table in step.writes for spec in events.check_specs(table, partitions)],
        required_resource_keys={RUN_LOCK},
        can_subset=True,
    )
    def materialize(context: dg.AssetExecutionContext) -> Iterator[Event]:
        partition = date.fromisoformat(context.partition_key) if partitions else None
        # A step's tables are always built together. Dagster hears only of those that were asked for.
        for event in _outcome(Project(root), Task(step, partition), context):
            if _is_selected(event, context):
                yield event

    return materialize


def _outcome(project: Project, task: Task, context: dg.AssetExecutionContext) -> Iterator[Event]:
    """A fault that the user can cure ends the step with its message alone, and no traceback of ours."""
    try:
        yield from _materialize(project, task, context)
    except BlockedError as error:
        for table, inspection in error.inspections.items():
            yield from events.check_results(table, inspection, is_published=False)
        raise dg.Failure(f"Not published. {error}", allow_retries=False) from None
    except (DataError, UsageError) as error:
        raise dg.Failure(str(error), allow_retries=False) from None


def _is_selected(event: Event, context: dg.AssetExecutionContext) -> bool:
    if isinstance(event, dg.AssetCheckResult):
        return (event.asset_key, event.check_name) in context.selected_asset_check_keys
    return isinstance(event, dg.AssetMaterialization) or event.asset_key in context.selected_asset_keys


def _materialize(project: Project, task: Task, context: dg.AssetExecutionContext) -> Iterator[Event]:
    launcher = context.run.tags.get(LAUNCHER_TAG)
    if launcher is None:
        for built in prepare_inputs(project, task):
            yield dg.AssetMaterialization(built.table.name, metadata=events.metadata(built))
    quiet_seconds = project.settings.sensor.quiet_seconds if launcher == "sensor" else 0
    prepare_store(project.store)
    for built in build(project, task, ALONE_TAG in context.run.tags, quiet_seconds):
        metadata = events.metadata(built)
        if task.file:
            metadata["file"] = dg.MetadataValue.path(project.root / task.file)
        yield dg.MaterializeResult(asset_key=built.table.name, metadata=metadata)
        yield from events.check_results(built.table, built.inspection, is_published=True)


def _dependency(reading: Reading) -> dg.AssetDep:
    month_before = dg.TimeWindowPartitionMapping(
        start_offset=-1, end_offset=0, allow_nonexistent_upstream_partitions=True
    )
    return dg.AssetDep(
        reading.table.name, partition_mapping=month_before if reading.which == "previous" else None
    )
