"""One memory budget for all of a project's runs on a machine, whoever launched them."""

import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle
from typing import NamedTuple

from filelock import Timeout

from pt_pipeline.project import Project
from pt_pipeline.store.locks import is_locked, lock

INTERPRETER_MB = 500
DUCKDB_SHARE = 0.6  # the rest is for the batches that kernels hold


class Share(NamedTuple):
    memory_mb: int
    """DuckDB's limit."""
    busy_workers: int
    """How many are at work, counting this one."""


@contextmanager
def memory_share(project: Project, everything: bool) -> Iterator[Share]:
    """Wait for one worker's share of the budget, or for all of it."""
    resources = project.settings.resources
    names = [f"{socket.gethostname()}.{n}" for n in range(resources.worker_count)]
    shares = [lock(project.store, name) for name in names]
    with ExitStack() as held:
        if everything:
            for share in shares:
                held.enter_context(share)
        else:
            for share in cycle(shares):
                with suppress(Timeout):
                    held.enter_context(share.acquire(blocking=False))
                    break
                if share is shares[-1]:
                    time.sleep(0.1)
        spare_mb = resources.budget_mb - INTERPRETER_MB * len(shares)
        memory_mb = max(200, int(DUCKDB_SHARE * spare_mb / (1 if everything else len(shares))))
        others = (name for name, share in zip(names, shares, strict=True) if not share.is_locked)
        yield Share(memory_mb, 1 + sum(is_locked(project.store, name) for name in others))
