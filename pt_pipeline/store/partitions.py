"""Where a project's stored things lie, and how a finished partition takes its place."""

import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path

from pt_pipeline.disk import checksum, close_to_others, move_durably, read_record
from pt_pipeline.store.damage import Damage
from pt_pipeline.store.stamps import Stamp, read_stamp, stamp_file, write_stamp
from pt_pipeline.tables.schema import Table

FORMAT = "v1"
DATA_FILE = "data.parquet"


class Store:
    """The archive cannot be made again, tables can, and scratch is disposable.

    A partition is a day, a month's first day, or None for a whole table.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / "store" / FORMAT
        self.archive = self.folder / "archive"
        self.tables = self.folder / "tables"
        self.scratch = self.folder / "scratch"
        self.data_file = DATA_FILE

    def create(self) -> None:
        """Make the folders, and close them to other accounts: nearly all that they hold is personal data."""
        for folder in (self.folder.parent, self.folder, self.archive, self.tables, self.scratch):
            folder.mkdir(exist_ok=True)
            close_to_others(folder)

    def path(self, table: Table, partition: date | None) -> Path:
        subfolder = f"{table.partition_column}={partition}" if table.partition_column else ""
        return self.tables / table.name / subfolder / self.data_file

    def files(self, table: Table, partitions: Iterable[date | None]) -> list[Path]:
        """Those of these partitions that are stored now."""
        return [path for partition in partitions if (path := self.path(table, partition)).exists()]

    def partitions(self, table: Table) -> list[date]:
        """The days or months of `table` that are stored."""
        paths = (self.tables / table.name).glob(f"*=*/{self.data_file}")
        return sorted(date.fromisoformat(path.parent.name.partition("=")[2]) for path in paths)

    def stamp(self, table: Table, partition: date | None) -> Stamp | None:
        return read_stamp(self.path(table, partition))

    def remove(self, table: Table, partition: date | None) -> None:
        path = self.path(table, partition)
        stamp_file(path).unlink(missing_ok=True)  # first, so that what a kill leaves is still found
        path.unlink(missing_ok=True)
        if partition:
            shutil.rmtree(path.parent, ignore_errors=True)

    def damage(self, thorough: bool) -> Iterator[Damage]:
        suffix = Path(self.data_file).suffix
        files = (path for path in self.tables.rglob("*.*") if path.suffix in (suffix, ".json"))
        for path in sorted({file.with_suffix(suffix) for file in files}):
            if not read_stamp(path, thorough):
                at_fault = path if read_record(stamp_file(path)) else stamp_file(path)
                yield Damage(at_fault)


def is_garbled(path: Path) -> bool:
    """DuckDB checks no sums in Parquet, so it could read such a file wrongly.

    A file that has changed since it was stamped may be sound: a run may just have replaced it.
    """
    try:
        if path.stat().st_ctime_ns <= stamp_file(path).stat().st_mtime_ns or read_stamp(path):
            return False
    except FileNotFoundError:
        return False
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pa.OSFile(str(path)) as file:
            deque(pq.ParquetFile(file, page_checksum_verification=True).iter_batches(), maxlen=0)
    except (OSError, pa.ArrowException):
        return True
    return False


def publish(draft: Path, path: Path, stamp: Stamp) -> None:
    """Readers see the old file or the new one, whole. It is read-only, so that no client can change it."""
    stamp = stamp.model_copy(update={"checksum": stamp.checksum or checksum(draft)})
    close_to_others(draft, read_only=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    move_durably(draft, path)
    write_stamp(path, stamp)
