"""Running batches on Celery workers, which share the project's folder and a Dagster instance in Postgres."""

import os
import time
import uuid
from collections.abc import Iterator
from datetime import date
from typing import Any, Self

import dagster as dg
from dagster._core.definitions.reconstruct import ReconstructableRepository

from pt_pipeline.errors import UsageError
from pt_pipeline.folders import PROJECT_VARIABLE
from pt_pipeline.orchestration.defs import own_site
from pt_pipeline.orchestration.defs.runs import Launch, live_runs, mirror_if_idle, project_tag
from pt_pipeline.orchestration.launch.instance import prepare_instance
from pt_pipeline.orchestration.plan.planner import Batch
from pt_pipeline.project import Project


class ClusterWorkers:
    def __init__(self, project: Project, dates: tuple[date, date]) -> None:
        os.environ[PROJECT_VARIABLE] = str(project.root)
        self._project, self._dates, self._site = project, dates, own_site(project)
        self._instance = dg.DagsterInstance.from_config(str(prepare_instance(project)))
        self._code = ReconstructableRepository.for_module("pt_pipeline.definitions", "defs")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._instance.dispose()

    def run(self, wave: list[Batch]) -> Iterator[Batch]:
        """Queue a wave, and give each batch as it ends or its worker dies."""
        if not self._instance.run_launcher.celery.control.ping(timeout=5, limit=1):  # type: ignore[attr-defined]
            raise UsageError("No worker answers. Start one with `pt-pipeline worker`.")
        waiting = {self._launch(batch, len(wave)): batch for batch in wave}
        while waiting:
            time.sleep(0.3)
            live = {run.run_id for run in live_runs(self._instance, self._project.store)}
            for run_id in waiting.keys() - live:
                yield waiting.pop(run_id)

    def mirror(self) -> None:
        mirror_if_idle(self._site, self._instance)

    def _launch(self, batch: Batch, wave_size: int) -> str:
        assets, checks = self._site.selection(batch)
        selection: dict[str, Any] = {"asset_selection": set(assets), "asset_check_selection": set(checks)}
        job = self._code.get_reconstructable_job(self._site.job_name(batch.period)).get_subset(**selection)
        partition = {"dagster/partition": batch.partition_key} if batch.partition_key else {}
        run = self._instance.create_run_for_job(
            job.get_definition(),
            **selection,
            job_code_origin=job.get_python_origin(),
            tags=Launch("command", wave_size == 1, self._dates).tags
            | project_tag(self._project.store)
            | partition,
        )
        self._instance.launch_run(run.run_id, workspace=None)  # type: ignore[arg-type]
        return run.run_id


def work(project: Project) -> None:
    """Be a worker until stopped, taking as many runs at once as this machine's budget allows."""
    from dagster_celery.tasks import create_execute_job_task

    queue = dg.DagsterInstance.get().run_launcher.celery  # type: ignore[attr-defined]
    create_execute_job_task(queue)
    queue.worker_main(
        [
            "worker",
            f"--concurrency={project.settings.resources.worker_count}",
            f"--hostname={uuid.uuid4().hex[:8]}@%h",
            "--disable-prefetch",  # a killed worker would keep what it had reserved for an hour
            "--loglevel=warning",
        ]
    )
