"""Where partitions lie, and how a finished one takes its place."""

import shutil
import stat
from datetime import date
from pathlib import Path

from pt_pipeline.store.stamps import Stamp, copy_stamp, file_version, read_stamp
from pt_pipeline.tables.schema import Table

FORMAT = "v1"
DATA_FILE = "data.duckdb"


class Store:
    """A project's tables. A partition is a day, a month's first day, or None for a whole table."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / "store" / FORMAT

    def path(self, table: Table, partition: date | None) -> Path:
        subfolder = f"{table.partition_column}={partition}" if table.partition_column else ""
        return self.folder / table.name / subfolder / DATA_FILE

    def partitions(self, table: Table) -> list[date]:
        """The days or months of `table` that are stored."""
        paths = (self.folder / table.name).glob(f"*=*/{DATA_FILE}")
        return sorted(date.fromisoformat(path.parent.name.partition("=")[2]) for path in paths)

    def stamp(self, table: Table, partition: date | None) -> Stamp | None:
        return read_stamp(self.path(table, partition))

    def publish(self, draft: Path, table: Table, partition: date | None, stamp: Stamp) -> None:
        path, version = self.path(table, partition), file_version(draft)
        put_in_place(draft, path)
        copy_stamp(path, version, stamp)

    def remove(self, table: Table, partition: date) -> None:
        shutil.rmtree(self.path(table, partition).parent, ignore_errors=True)


def put_in_place(draft: Path, path: Path) -> None:
    """Readers see the old file or the new one, whole. It is read-only, so that no client can change it."""
    draft.chmod(draft.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(path)
