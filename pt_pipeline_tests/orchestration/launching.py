"""Launching runs as the UI does, and reading what it would show."""

import dagster as dg
from dagster._core.definitions.data_version import CachingStaleStatusResolver
from dagster._core.loader import LoadingContextForTest

from pt_pipeline import Project
from pt_pipeline.definitions import build_definitions
from pt_pipeline.orchestration.defs.runs import mirror_if_idle
from pt_pipeline.orchestration.defs.site import Site


def materialize(root, job, partition=None, **options):
    job = build_definitions(root).resolve_job_def(job)
    quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    return job.execute_in_process(quiet, partition_key=partition, raise_on_error=False, **options)


def mirror(root, instance):
    mirror_if_idle(Site(Project(root)), instance)


def unsynced(root, instance):
    """The assets that Dagster itself calls so, in any partition."""
    graph = build_definitions(root).resolve_asset_graph()
    resolver = CachingStaleStatusResolver(instance, graph, LoadingContextForTest(instance))
    return {
        node.key.to_user_string()
        for node in graph.asset_nodes
        for partition in instance.get_materialized_partitions(node.key) or [None]
        if resolver.get_status(node.key, partition).value == "STALE"
    }


def not_green(root, instance):
    """The checks whose latest execution on some partition did not pass, as `asset.check`."""
    keys = list(build_definitions(root).resolve_asset_graph().asset_check_keys)
    return {
        f"{one.check_key.asset_key.to_user_string()}.{one.check_key.name}"
        for one in instance.event_log_storage.get_asset_check_partition_info(keys)
        if one.latest_execution_status.value != "SUCCEEDED"
        and not (one.partition_key and one.check_key.name == "up_to_date")  # the UI shows it for no partition
    }


def said_by(instance, asset, check):
    key = dg.AssetCheckKey(dg.AssetKey(asset), check)
    return instance.get_latest_asset_check_evaluation_record(key).evaluation.description
