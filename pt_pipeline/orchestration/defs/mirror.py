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

from pt_pipeline.orchestration.defs import events
from pt_pipeline.orchestration.defs.checks import UP_TO_DATE, up_to_date
from pt_pipeline.orchestration.defs.history import History, tags_of, version_of
from pt_pipeline.orchestration.defs.lineage import parents_of
from pt_pipeline.orchestration.defs.site import Site
from pt_pipeline.orchestration.plan.pipeline import STEPS, WRITERS, stored_reads
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.quality.findings import Finding
from pt_pipeline.store.locks import lock
from pt_pipeline.store.stamps import Stamp
from pt_pipeline.tables.schema import Table


class Mirror:
    def __init__(self, site: Site, instance: dg.DagsterInstance, planner: Planner) -> None:
        self._site, self._instance, self._planner = site, instance, planner
        self._history = History(site, instance)

    def report_all(self, seconds: float = inf) -> bool:
        """For when none of the project's runs is at work. Returns whether it finished in time."""
        deadline = time.monotonic() + seconds
        with lock(self._site.project.store, "mirror"):
            for step in STEPS:
                for table in step.writes:
                    self._wipe_if_withdrawn(table)
                for task in self._planner.tasks([step]):
                    self._report(task)
                    if time.monotonic() > deadline:
                        return False
                for table in step.writes:
                    self._report_a_problem_last(table)
                    self._report_whether_up_to_date(table)
        return True

    def report(self, tasks: Iterable[Task]) -> None:
        """Report whatever Dagster does not know of some tasks, which are in the order that they run."""
        with lock(self._site.project.store, "mirror"):
            for task in tasks:
                self._report(task)

    def _report(self, task: Task) -> None:
        failure, is_current = self._planner.failure(task), self._planner.state(task) == "current"
        for table in task.step.writes:
            stamp, record = self._stamp(table, task), self._history.latest(table).get(task.partition)
            is_unknown = stamp and version_of(record) != events.data_version(table, stamp)
            if stamp and (is_unknown or (is_current and self._looks_stale(table, task, stamp))):
                self._report_materialization(table, task, stamp)
            if failure and failure.blocked:
                self._report_checks(table, task, failure.blocked[table.name], is_published=False)
            elif stamp and (is_unknown or is_current):
                self._report_checks(table, task, stamp.findings)

    def _stamp(self, table: Table, task: Task) -> Stamp | None:
        """A closed partition is shown as current, whatever built it, and with no rows if they are gone."""
        stamp = self._planner.stamp(table, task.partition)
        if task not in self._planner.closed:
            return stamp
        shown = stamp or Stamp(fingerprint="", content=events.NO_DATA)
        return shown.model_copy(update={"version": self._planner.version_of(task.step)})

    def _looks_stale(self, table: Table, task: Task, stamp: Stamp) -> bool:
        """Whether Dagster shows a partition as failed or unsynced."""
        provenance = versions.DataProvenance.from_tags(tags_of(self._history.latest(table)[task.partition]))
        return (
            provenance is None
            or provenance.code_version != stamp.version
            or provenance.input_data_versions.keys() != set(map(self._site.key, parents_of(table)))
            or any(self._has_changed(parent, task, provenance) for parent in parents_of(table))
            or task.partition in self._history.failed(table)
        )

    def _has_changed(self, parent: Table, task: Task, provenance: dg.DataProvenance) -> bool:
        key, records = self._site.key(parent), self._history.latest(parent)
        if parent.period == "whole":
            return provenance.input_data_versions[key].value != version_of(records.get(None))
        if task.partition is None:  # Dagster does not look
            return False
        since = provenance.input_storage_ids[key] or 0
        readings = (reading for reading in stored_reads(task.step) if parent in WRITERS[reading.table].writes)
        read = (one for reading in readings for one in self._planner.partitions_read(task, reading))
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
            latest = self._history.newest(parent)
            tags[versions.get_input_data_version_tag(key)] = version_of(latest)
            tags[versions.get_input_event_pointer_tag(key)] = (
                str(latest.storage_id) if latest else versions.NULL_EVENT_POINTER
            )
        self._history.add(table, task.partition, events.metadata(self._site, table, task, stamp), tags)

    def _report_checks(
        self, table: Table, task: Task, findings: list[Finding], is_published: bool = True
    ) -> None:
        record = self._history.latest(table).get(task.partition)
        for result in events.check_results(self._site, table, findings, is_published):
            said = self._history.checks(table).get((str(result.check_name), task.partition))
            is_of_record = said and said.latest_check_event_storage_id > (record.storage_id if record else 0)
            verdict = said.latest_execution_status.value if said and is_of_record else None
            if verdict != ("SUCCEEDED" if result.passed else "FAILED"):
                self._history.add_check(result, task.partition, record)

    def _report_a_problem_last(self, table: Table) -> None:
        """A check's page shows its latest execution, so a passing partition would hide a failed one."""
        problems: dict[str, tuple[dg.AssetCheckResult, date | None]] = {}
        for task in self._planner.tasks([WRITERS[table]]):
            failure, stamp = self._planner.failure(task), self._planner.stamp(table, task.partition)
            blocked = failure.blocked if failure else {}
            if findings := blocked.get(table.name, stamp.findings if stamp else []):
                results = events.check_results(self._site, table, findings, is_published=not blocked)
                problems |= {str(one.check_name): (one, task.partition) for one in results if not one.passed}
        for name, (result, partition) in problems.items():
            last = self._instance.get_latest_asset_check_evaluation_record(
                dg.AssetCheckKey(self._site.key(table), name)
            )
            if last is None or last.status.value != "FAILED":
                self._history.add_check(result, partition, self._history.latest(table).get(partition))

    def _report_whether_up_to_date(self, table: Table) -> None:
        result, newest = up_to_date(self._site, self._planner, table), self._history.newest(table)
        key = dg.AssetCheckKey(self._site.key(table), UP_TO_DATE)
        last = self._instance.get_latest_asset_check_evaluation_record(key)
        is_of_newest = (
            last
            and last.status.value != "PLANNED"
            and last.event
            and last.event.timestamp >= (newest.timestamp if newest else 0)
        )
        if not (
            last and is_of_newest and last.evaluation and last.evaluation.description == result.description
        ):
            self._history.add_check(result, None, newest)

    def _wipe_if_withdrawn(self, table: Table) -> None:
        """Dagster cannot wipe one partition, so the asset's history goes, and the rest is reported again."""
        records, store = self._history.latest(table), self._planner.project.store
        shown = {partition for partition, record in records.items() if version_of(record) != events.NO_DATA}
        shown |= self._history.failed(table) - set(self._planner.partitions(table.period))
        if not all(store.path(table, partition).exists() for partition in shown):
            self._history.wipe(table)
