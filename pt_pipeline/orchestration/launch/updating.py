"""Bringing a project up to date now: wave after wave, until nothing is stale."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from datetime import date
from typing import Protocol

from pt_pipeline.ingest.archive.key import project_key
from pt_pipeline.orchestration.build.retention import expire_months
from pt_pipeline.orchestration.launch.workers import LocalWorkers
from pt_pipeline.orchestration.plan.planner import Batch, Planner
from pt_pipeline.project import Project
from pt_pipeline.settings import load_settings
from pt_pipeline.store.failures import Failure
from pt_pipeline.store.locks import COMMAND_LOCK, lock, sweep
from pt_pipeline.store.warehouse import prepare_store

ROUNDS_PER_WAVE = 3


class Workers(Protocol):
    def run(self, wave: list[Batch]) -> Iterator[Batch]: ...

    def mirror(self) -> None:
        """Show in Dagster what has changed state without a run of its own."""


def bring_up_to_date(
    project: Project,
    first: date = date.min,
    last: date = date.max,
    track: Callable[[list[Batch], Iterator[Batch]], object] = lambda wave, ended: list(ended),
    tell: Callable[[str], object] = print,
) -> Planner:
    """Build what is stale in the months from `first` to `last`, and return the state that this leaves.

    `track` is given each wave, and must exhaust the iterator of its batches as they end.
    `tell` is given a line for each month that `privacy.keep_months` removes.
    """
    project_key(project.root)
    started, rounds = time.time(), Counter[tuple[Batch, ...]]()

    def is_held_back(failure: Failure) -> bool:
        """Whatever the data did not cause is tried again in each command, and a first mishap at once."""
        return failure.is_in_the_data or (failure.at > started and failure.attempts > 1)

    with lock(project.store, COMMAND_LOCK), _workers(project, (first, last)) as workers:
        prepare_store(project.store)
        while load_settings(project.root) == project.settings:
            sweep(project.store)
            planner = Planner(project, first=first, last=last, is_held_back=is_held_back)
            # A wave that keeps coming back, as under a file that grows for ever, must not hold up the rest.
            wave = next(
                (wave for wave in planner.stale_waves() if rounds[tuple(wave)] < ROUNDS_PER_WAVE), None
            )
            if wave:
                rounds[tuple(wave)] += 1
                track(wave, workers.run(wave))
            elif [tell(line) for line in expire_months(Planner(project))]:
                rounds.clear()
            else:
                workers.mirror()
                return planner
    # pipeline.toml was edited meanwhile.
    return bring_up_to_date(Project(project.root), first, last, track, tell)


def _workers(project: Project, dates: tuple[date, date]) -> AbstractContextManager[Workers]:
    if project.settings.cluster is None:
        return LocalWorkers(project, dates)
    from pt_pipeline.orchestration.launch.cluster import ClusterWorkers

    return ClusterWorkers(project, dates)
