"""Running batches as Dagster runs in worker processes on this machine, which are reused from run to run."""

import functools
import gc
import importlib
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pt_pipeline.orchestration.launch.instance import prepare_instance
from pt_pipeline.orchestration.plan.planner import Batch
from pt_pipeline.project import Project

if TYPE_CHECKING:
    import dagster as dg

    from pt_pipeline.orchestration.defs.site import Site


class LocalWorkers:
    def __init__(self, project: Project, dates: tuple[date, date]) -> None:
        self._project, self._dates = project, dates
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error:  # such as Ctrl-C; an unfinished partition is simply still stale
            for worker in multiprocessing.active_children():
                worker.kill()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def run(self, wave: list[Batch]) -> Iterator[Batch]:
        """Run a wave, giving each batch as it ends. The store knows whether it succeeded."""
        pool = self._pool = self._pool or self._start()
        runs = {
            pool.submit(_execute, self._project.root, batch, len(wave) == 1, self._dates): batch
            for batch in wave
        }
        try:
            for run in as_completed(runs):
                run.result()
                yield runs[run]
        except BrokenProcessPool:  # a worker was killed, perhaps for its memory
            self._pool = None

    def mirror(self) -> None:
        if self._pool:
            with suppress(BrokenProcessPool):
                self._pool.submit(_mirror, self._project.root).result()

    def _start(self) -> ProcessPoolExecutor:
        count = self._project.settings.resources.worker_count
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), initializer=_serve_parent)
        for _ in range(count):
            pool.submit(_load, self._project.root)  # each worker imports its libraries at once
        return pool


def _serve_parent() -> None:
    """Leave Ctrl-C and the terminal to the parent, and end when it does, however it ends."""

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.lastResort = logging.NullHandler()
    threading.Thread(target=end_with_parent, daemon=True).start()


def _load(root: Path) -> None:
    gc.disable()  # imports make a million lasting objects, which it would otherwise walk again and again
    _dagster(root)
    importlib.import_module("great_expectations")
    gc.freeze()
    gc.enable()


@functools.cache
def _dagster(root: Path) -> "tuple[Site, dg.Definitions, dg.DagsterInstance]":
    import dagster as dg

    from pt_pipeline.orchestration.defs import own_definitions, own_site
    from pt_pipeline.orchestration.defs.runs import live_runs

    project = Project(root)
    instance = dg.DagsterInstance.from_config(str(prepare_instance(project)))
    live_runs(instance, project.store)
    return own_site(project), own_definitions(project), instance


def _execute(root: Path, batch: Batch, is_alone: bool, dates: tuple[date, date]) -> None:
    from pt_pipeline.orchestration.defs.runs import Launch

    site, definitions, instance = _dagster(root)
    assets, checks = site.selection(batch)
    job = definitions.resolve_job_def(site.job_name(batch.period))
    job.get_subset(asset_selection=set(assets), asset_check_selection=set(checks)).execute_in_process(
        run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
        instance=instance,
        partition_key=batch.partition_key,
        tags=Launch("command", is_alone, dates).tags,
        raise_on_error=False,
    )


def _mirror(root: Path) -> None:
    from pt_pipeline.orchestration.defs.runs import mirror_if_idle

    site, _, instance = _dagster(root)
    mirror_if_idle(site, instance)
