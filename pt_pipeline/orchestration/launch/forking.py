"""Starting the runs of `pt-pipeline ui` from a process that has already imported what a day needs."""

import multiprocessing
from contextlib import suppress
from multiprocessing import forkserver
from multiprocessing.context import BaseContext

from dagster._grpc.server import DagsterApiServer

from pt_pipeline.orchestration.defs.sensors import LOADED_SOURCE
from pt_pipeline.versions import source_signature

PRELOADED = [
    "dagster._grpc.impl",
    "dagster._core.storage.runs.sqlite",
    "pt_pipeline.definitions",
    "pt_pipeline.orchestration.launch.sqlite",
    "pt_pipeline.orchestration.launch.forking",
    "pt_pipeline.ingest.raw.fares",
    "pt_pipeline.calibration.restoring",
    "pt_pipeline.chains.linking",
    "pt_pipeline.chains.volumes",
]


def fork_runs() -> None:
    """Dagster's code server spawns a new interpreter for each run, and has no setting for that."""
    if "forkserver" in multiprocessing.get_all_start_methods():
        multiprocessing.set_forkserver_preload(PRELOADED)
        DagsterApiServer._mp_ctx = property(_context, lambda server, spawning: None)  # type: ignore[assignment]


def _context(server: DagsterApiServer) -> BaseContext:
    """Once the code has changed on disk, what was imported is out of date."""
    with suppress(OSError):  # the server's socket cannot lie in a temporary folder with a very long path
        if source_signature() == LOADED_SOURCE:
            forkserver.ensure_running()
            return multiprocessing.get_context("forkserver")
    return multiprocessing.get_context("spawn")
