"""Named file locks, and the private folders that they guard. A killed process gives up its locks."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from pt_pipeline.store.partitions import Store

COMMAND_LOCK = "command"
"""Held by `pt-pipeline run`. A second command waits for it, and the sensor leaves the work to it."""


def lock(store: Store, name: str) -> FileLock:
    return FileLock(store.scratch / "locks" / name)


def is_locked(store: Store, name: str) -> bool:
    try:
        with lock(store, name).acquire(blocking=False):
            return False
    except Timeout:
        return True


@contextmanager
def workspace(store: Store, name: str) -> Iterator[Path]:
    """Hold the lock `name`, with an empty folder that only its owner can read and that goes with it."""
    folder = store.scratch / "work" / name
    with lock(store, name):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700, parents=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def sweep(store: Store) -> None:
    """Remove the folders that killed processes left behind."""
    for folder in (store.scratch / "work").glob("*"):
        with suppress(Timeout), lock(store, folder.name).acquire(blocking=False):
            shutil.rmtree(folder, ignore_errors=True)
