"""Reading and adding to Dagster's record of a project's assets, outside any run."""

from datetime import date
from typing import Any

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData as Target,
)
from dagster._core.definitions.data_version import DATA_VERSION_TAG, DEFAULT_DATA_VERSION
from dagster._core.storage.asset_check_execution_record import AssetCheckPartitionInfo
from dagster._core.storage.event_log import SqlEventLogStorage
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable

from pt_pipeline.orchestration.defs.site import Site
from pt_pipeline.tables.schema import Table

Records = dict[date | None, dg.EventLogRecord]
Executions = dict[tuple[str, date | None], AssetCheckPartitionInfo]


class History:
    def __init__(self, site: Site, instance: dg.DagsterInstance) -> None:
        self._site, self._instance, self._storage = site, instance, instance.event_log_storage
        self._records: dict[Table, Records] = {}
        self._executions: dict[Table, Executions] = {}
        self._failed: dict[Table, set[date | None]] = {}

    def latest(self, table: Table) -> Records:
        """Each partition's latest materialization."""
        if table not in self._records:
            key = self._site.key(table)
            ids = self._storage.get_latest_storage_id_by_partition(
                key, dg.DagsterEventType.ASSET_MATERIALIZATION
            )
            which = dg.AssetRecordsFilter(key, storage_ids=list(ids.values()) or None)
            found = self._instance.fetch_materializations(which, limit=len(ids) or 1).records
            self._records[table] = {_partition(record.partition_key): record for record in found}
        return self._records[table]

    def newest(self, table: Table) -> dg.EventLogRecord | None:
        return max(self.latest(table).values(), key=lambda record: record.storage_id, default=None)

    def failed(self, table: Table) -> set[date | None]:
        """The partitions whose latest run failed before it materialized them."""
        if table not in self._failed:
            key, partitions = self._site.key(table), self._site.partitions[table.period]
            if partitions:
                states = self._instance.get_status_by_partition(
                    key, partitions.get_partition_keys(), partitions
                )
                failed = [one for one, state in (states or {}).items() if state and state.value == "FAILED"]
                self._failed[table] = set(map(_partition, failed))
            else:
                planned, newest = (
                    self._storage.get_latest_planned_materialization_info(key),
                    self.newest(table),
                )
                is_last = planned and planned.storage_id > (newest.storage_id if newest else 0)
                run = self._instance.get_run_by_id(planned.run_id) if planned and is_last else None
                self._failed[table] = {None} if run and run.is_failure_or_canceled else set()
        return self._failed[table]

    def checks(self, table: Table) -> Executions:
        """The latest execution of each of its checks on each partition."""
        if table not in self._executions:
            keys = [dg.AssetCheckKey(self._site.key(table), name) for name in self._site.checks_of(table)]
            found = self._storage.get_asset_check_partition_info(keys)
            self._executions[table] = {
                (one.check_key.name, _partition(one.partition_key)): one for one in found
            }
        return self._executions[table]

    def add(
        self, table: Table, partition: date | None, metadata: dict[str, Any], tags: dict[str, str]
    ) -> None:
        key = self._site.key(table)
        self._instance.report_runless_asset_event(
            dg.AssetMaterialization(key, None, metadata, _key(partition), tags)
        )
        which = dg.AssetRecordsFilter(key, asset_partitions=[str(partition)] if partition else None)
        [self.latest(table)[partition]] = self._instance.fetch_materializations(which, limit=1).records

    def add_check(
        self, result: dg.AssetCheckResult, partition: date | None, of: dg.EventLogRecord | None
    ) -> None:
        assert result.asset_key and result.check_name
        if partition and isinstance(self._storage, SqlEventLogStorage):
            # Dagster has room for only one evaluation of a partition outside a run.
            same = {"asset_key": result.asset_key.to_string(), "check_name": result.check_name, "run_id": ""}
            with self._storage.index_connection() as connection:
                connection.execute(
                    AssetCheckExecutionsTable.delete().filter_by(**same, partition=str(partition))
                )
        self._instance.report_runless_asset_event(
            dg.AssetCheckEvaluation(
                result.asset_key,
                result.check_name,
                result.passed,
                result.metadata,
                of and Target(storage_id=of.storage_id, run_id=of.run_id, timestamp=of.timestamp),
                result.severity,
                result.description,
                blocking=result.check_name == "blocking",
                partition=_key(partition),
            )
        )

    def wipe(self, table: Table) -> None:
        self._instance.wipe_assets([self._site.key(table)])
        self._records[table], self._executions[table], self._failed[table] = {}, {}, set()


def tags_of(record: dg.EventLogRecord | None) -> dict[str, str]:
    return dict(record.event_log_entry.tags or {}) if record else {}


def version_of(record: dg.EventLogRecord | None) -> str:
    return tags_of(record).get(DATA_VERSION_TAG, DEFAULT_DATA_VERSION.value)


def _key(partition: date | None) -> str | None:
    return str(partition) if partition else None


def _partition(key: str | None) -> date | None:
    return date.fromisoformat(key) if key else None
