"""The lasting copy of every delivery: its typed rows as Parquet, and a small manifest that describes them.

Writing a manifest is what makes a delivery exist. Its rows are whole on disk by then, and never change.
"""

import glob
import hashlib
import os
import shutil
from collections.abc import Iterable
from datetime import date, datetime, time
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from pt_pipeline.database import literal


class _Record(BaseModel):
    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Day(_Record):
    """A delivery's records on one service day."""

    rows: int
    first: datetime
    last: datetime


class Contents(_Record):
    """What reading a file found."""

    layout: str | None = None
    error: str | None = None
    taken: int = 0
    set_aside: dict[str, int] = {}
    """Rows by the reason that they were not taken."""
    days: dict[date, Day] = {}
    has_taps: bool = False
    card_length: int | None = None
    """The length of its card numbers, if they all have the same."""
    operator: str | None = None
    starts: date | None = None
    """Whose GTFS feed it is, and its first day."""

    @property
    def rows(self) -> int:
        return sum(self.set_aside.values()) + self.taken


class Delivery(_Record):
    number: int
    """Its place in the order of arrival."""
    source: str
    name: str
    size: int
    digest: str
    signature: str
    """The file's size and times when it last had that digest."""
    recipe: str
    """A hash of the settings that it was read with."""
    day_starts_at: time
    replaces: int | None = None
    """The delivery of the same file from before it grew."""
    is_forgotten: bool = False
    contents: Contents = Contents()

    @property
    def reading(self) -> str:
        """Names these bytes, read with these settings."""
        return f"{self.number:06}-{self.digest[:8]}-{self.recipe[:8]}"

    @property
    def is_in_force(self) -> bool:
        return not self.is_forgotten and self.contents.error is None


class Archive:
    def __init__(self, root: Path) -> None:
        self.folder = root / "store" / "v1" / ".received"

    def manifests(self) -> list[Delivery]:
        found = []
        for path in self.folder.glob("*.json"):
            try:
                found.append(Delivery.model_validate_json(path.read_bytes()))
            except FileNotFoundError:  # another process has just replaced that delivery
                continue
        replaced = {delivery.replaces for delivery in found}
        return sorted((one for one in found if one.number not in replaced), key=lambda one: one.number)

    def save(self, delivery: Delivery, rows: Path | None = None) -> None:
        """Write a manifest, after moving in the folder that holds the delivery's rows."""
        if rows:
            for file in rows.rglob("*.parquet"):
                _flush(file)
            shutil.rmtree(self.rows_of(delivery), ignore_errors=True)
            rows.rename(self.rows_of(delivery))
        draft = self.folder / "manifest.draft"
        draft.write_text(delivery.model_dump_json(exclude_defaults=True), encoding="utf-8")
        _flush(draft)
        draft.replace(self._manifest(delivery))

    def remove(self, delivery: Delivery) -> None:
        self._manifest(delivery).unlink()

    def sweep(self) -> None:
        """Delete what has been replaced or withdrawn, and what a killed process left."""
        deliveries = self.manifests()
        for path in set(self.folder.glob("*.json")) - set(map(self._manifest, deliveries)):
            path.unlink()
        for folder in set(self.folder.glob("*/")) - {
            self.rows_of(one) for one in deliveries if one.is_in_force
        }:
            shutil.rmtree(folder)

    def rows_of(self, delivery: Delivery) -> Path:
        return self.folder / delivery.reading

    def _manifest(self, delivery: Delivery) -> Path:
        return self.folder / f"{delivery.number:06}.json"


def read_rows(folders: Iterable[Path]) -> str:
    """SQL for every data row of some deliveries. Those that were taken have no `outcome`."""
    patterns = ", ".join(literal(f"{glob.escape(str(folder))}/**/*.parquet") for folder in folders)
    return f"from read_parquet([{patterns}], hive_partitioning = false)"


def short_hash(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
