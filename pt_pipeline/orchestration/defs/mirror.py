"""Bringing Dagster's account of a project into line with the store's.

They part whenever a partition changes state without a run of its own: it is withdrawn, it is current again
after a `forget`, it was built for another's sake or on another instance, or its input changed elsewhere.
"""

import time
from collections.abc import Iterable
from datetime import date
from math import inf

import dagster as dg
from dagster._core.definitions import data_version as versions
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData,
)
from dagster._core.storage.asset_check_execution_record import AssetCheckPartitionInfo

from pt_pipeline.orchestration.defs import events
from pt_pipeline.orchestration.defs.checks import UP_TO_DATE, up_to_date
from pt_pipeline.orchestration.defs.lineage import parents_of
from pt_pipeline.orchestration.defs.site import Site
from pt_pipeline.orchestration.plan.pipeline import STEPS
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.store.stamps import Stamp
from pt_pipeline.tables.schema import Table

Records = dict[date | None, dg.EventLogRecord]
Executions = dict[tuple[str, date | None], AssetCheckPartitionInfo]


class Mirror:
    def __init__(self, site: Site, instance: dg.DagsterInstance, planner: Planner) -> None:
        self._site, self._instance, self._planner = site, instance, planner
        self._records: dict[Table, Records] = {}
        self._executions: dict[Table, Executions] = {}

    def report_all(self, seconds: float = inf) -> bool:
        """For when none of the project's runs is at work. Returns whether it finished in time."""
        deadline = time.monotonic() + seconds
        for step in STEPS:
            for table in step.writes:
                self._wipe_if_withdrawn(table)
            for task in self._planner.tasks([step]):
                self.report([task])
                if time.monotonic() > deadline:
                    return False
            for table in step.writes:
                self._report_whether_up_to_date(table)
        return True

    def report(self, tasks: Iterable[Task]) -> None:
        """Report whatever Dagster does not know of some tasks, which are in the order that they run."""
        for task in tasks:
            failure, is_built = self._planner.failure(task), self._planner.is_built(task)
            for table in task.step.writes:
                if stamp := self._planner.stamp(table, task.partition):
                    if is_new := self._lacks(table, task, stamp, is_built):
                        self._report_materialization(table, task, stamp)
                    if not failure and (is_new or is_built):
                        self._report_checks(
                            table, task, events.check_results(self._site, table, stamp.findings), is_new
                        )
                if failure and failure.blocked:
                    findings = failure.blocked[table.name]
                    self._report_checks(
                        table, task, events.check_results(self._site, table, findings, is_published=False)
                    )

    def _lacks(self, table: Table, task: Task, stamp: Stamp, is_built: bool) -> bool:
        """Whether Dagster does not know of these rows, or wrongly shows them as failed or unsynced."""
        record = self._latest(table).get(task.partition)
        tags = _tags(record)
        if record is None or tags.get(versions.DATA_VERSION_TAG) != events.data_version(table, stamp):
            return True
        if not is_built:
            return False
        provenance = versions.DataProvenance.from_tags(tags)
        if (
            provenance is None
            or provenance.code_version != stamp.version
            or self._has_failed_since(table, task, record)
        ):
            return True
        if provenance.input_data_versions.keys() != set(map(self._site.key, parents_of(table))):
            return True
        return any(self._has_changed(parent, task, provenance) for parent in parents_of(table))

    def _has_failed_since(self, table: Table, task: Task, record: dg.EventLogRecord) -> bool:
        execution = self._executed(table).get(("blocking", task.partition))
        if execution is None or execution.latest_check_event_storage_id < record.storage_id:
            return False
        if execution.latest_execution_status.value == "SUCCEEDED" and execution.latest_planned_run_id in (
            "",
            record.run_id,
        ):
            return False
        run = self._instance.get_run_by_id(execution.latest_planned_run_id)
        return run is None or run.is_failure_or_canceled

    def _has_changed(self, parent: Table, task: Task, provenance: dg.DataProvenance) -> bool:
        key, records = self._site.key(parent), self._latest(parent)
        if parent.period == "whole":
            return provenance.input_data_versions[key].value != _data_version(records.get(None))
        if task.partition is None:  # Dagster does not look
            return False
        since = provenance.input_storage_ids[key] or 0
        read = (
            other.partition for other, _ in self._planner.prerequisites(task) if parent in other.step.writes
        )
        newer = [
            str(one) for one in {task.partition, *read} if one in records and records[one].storage_id > since
        ]
        return bool(
            newer and self._instance.event_log_storage.get_updated_data_version_partitions(key, newer, since)
        )

    def _report_materialization(self, table: Table, task: Task, stamp: Stamp) -> None:
        tags = {
            versions.DATA_VERSION_TAG: events.data_version(table, stamp),
            versions.DATA_VERSION_IS_USER_PROVIDED_TAG: "true",
            versions.CODE_VERSION_TAG: stamp.version,
        }
        for parent in parents_of(table):
            key = self._site.key(parent)
            latest = max(self._latest(parent).values(), key=lambda record: record.storage_id, default=None)
            tags[versions.get_input_data_version_tag(key)] = _data_version(latest)
            tags[versions.get_input_event_pointer_tag(key)] = (
                str(latest.storage_id) if latest else versions.NULL_EVENT_POINTER
            )
        key, metadata = self._site.key(table), events.metadata(self._site, table, task, stamp)
        self._instance.report_runless_asset_event(
            dg.AssetMaterialization(key, metadata=metadata, partition=_key(task.partition), tags=tags)
        )
        [self._latest(table)[task.partition]] = self._instance.fetch_materializations(key, limit=1).records

    def _report_checks(
        self, table: Table, task: Task, results: Iterable[dg.AssetCheckResult], is_new: bool = False
    ) -> None:
        for result in results:
            execution = self._executed(table).get((str(result.check_name), task.partition))
            status = "SUCCEEDED" if result.passed else "FAILED"
            if is_new or not (
                execution and execution.is_current and execution.latest_execution_status.value == status
            ):
                self._evaluate(result, task.partition, self._latest(table).get(task.partition))

    def _report_whether_up_to_date(self, table: Table) -> None:
        result, key = (
            up_to_date(self._site, self._planner, table),
            dg.AssetCheckKey(self._site.key(table), UP_TO_DATE),
        )
        latest = max(self._latest(table).values(), key=lambda record: record.storage_id, default=None)
        execution = self._instance.get_latest_asset_check_evaluation_record(key)
        said = execution.evaluation if execution and execution.status.value != "PLANNED" else None
        target = said and said.target_materialization_data
        if (
            not said
            or said.description != result.description
            or (target and target.storage_id) != (latest and latest.storage_id)
        ):
            self._evaluate(result, None, latest)

    def _evaluate(
        self, result: dg.AssetCheckResult, partition: date | None, of: dg.EventLogRecord | None
    ) -> None:
        assert result.asset_key and result.check_name
        self._instance.report_runless_asset_event(
            dg.AssetCheckEvaluation(
                result.asset_key,
                result.check_name,
                result.passed,
                result.metadata,
                of
                and AssetCheckEvaluationTargetMaterializationData(
                    storage_id=of.storage_id, run_id=of.run_id, timestamp=of.timestamp
                ),
                result.severity,
                result.description,
                blocking=result.check_name == "blocking",
                partition=_key(partition),
            )
        )

    def _wipe_if_withdrawn(self, table: Table) -> None:
        """Dagster cannot wipe one partition, so the asset's history goes, and the rest is reported again."""
        records, with_data = self._latest(table), set(self._planner.partitions(table.period))
        shown = {
            partition for partition, record in records.items() if _data_version(record) != events.NO_DATA
        }
        failed = {
            partition
            for (name, partition), execution in self._executed(table).items()
            if execution.latest_execution_status.value == "FAILED"
        }
        if any(
            not self._planner.project.store.path(table, partition).exists()
            for partition in shown | (failed - with_data)
        ):
            self._instance.wipe_assets([self._site.key(table)])
            self._records[table], self._executions[table] = {}, {}

    def _latest(self, table: Table) -> Records:
        """Each partition's latest materialization."""
        if table not in self._records:
            key, storage = self._site.key(table), self._instance.event_log_storage
            ids = list(
                storage.get_latest_storage_id_by_partition(
                    key, dg.DagsterEventType.ASSET_MATERIALIZATION
                ).values()
            )
            which = dg.AssetRecordsFilter(key, storage_ids=ids or None)
            found = self._instance.fetch_materializations(which, limit=len(ids) or 1).records
            self._records[table] = {_day(record.partition_key): record for record in found}
        return self._records[table]

    def _executed(self, table: Table) -> Executions:
        """The latest execution of each of its checks on each partition."""
        if table not in self._executions:
            keys = [
                dg.AssetCheckKey(self._site.key(table), name) for name in events.checks_of(self._site, table)
            ]
            found = self._instance.event_log_storage.get_asset_check_partition_info(keys)
            self._executions[table] = {(one.check_key.name, _day(one.partition_key)): one for one in found}
        return self._executions[table]


def _tags(record: dg.EventLogRecord | None) -> dict[str, str]:
    return dict(record.event_log_entry.tags or {}) if record else {}


def _data_version(record: dg.EventLogRecord | None) -> str:
    return _tags(record).get(versions.DATA_VERSION_TAG, versions.DEFAULT_DATA_VERSION.value)


def _key(partition: date | None) -> str | None:
    return str(partition) if partition else None


def _day(partition_key: str | None) -> date | None:
    return date.fromisoformat(partition_key) if partition_key else None
