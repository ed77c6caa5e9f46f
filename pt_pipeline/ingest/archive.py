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
from pt_pipeline.errors import DataError
from pt_pipeline.ingest.landing import Landed, label
from pt_pipeline.store.partitions import Store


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
    ends: date | None = None
    """Whose GTFS feed it is, and its first and last days."""
    marks: frozenset[str] = frozenset()
    """Keyed hashes of a failed file's first rows, by which a mended copy is known."""

    @property
    def rows(self) -> int:
        return sum(self.set_aside.values()) + self.taken


class Delivery(_Record):
    number: int
    """Its place in the order of arrival."""
    batch: int = 0
    """Files that were found together have the same, and later ones a higher."""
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
    """The delivery of the same file from before it grew. That returns if this one is forgotten."""
    earlier: list[tuple[int, int]] = []
    """The last row and the number of each shorter version."""
    is_landed: bool = True
    """Whether its file still held these bytes when last looked at."""
    is_mended: bool = False
    """Whether it failed, and another file has since brought its rows."""
    is_forgotten: bool = False
    contents: Contents = Contents()

    @classmethod
    def of(cls, file: Landed, number: int, digest: str, recipe: str, day_starts_at: time) -> Self:
        return cls(
            number=number,
            source=file.source,
            name=file.name,
            size=file.size,
            digest=digest,
            signature=file.signature,
            recipe=recipe,
            day_starts_at=day_starts_at,
        )

    @property
    def label(self) -> str:
        return label(self.source, self.name)

    @property
    def reading(self) -> str:
        """Names these bytes, read with these settings."""
        return f"{self.number:06}-{self.digest[:8]}-{self.recipe[:8]}"

    @property
    def is_in_force(self) -> bool:
        return not self.is_forgotten and self.contents.error is None


class Archive:
    def __init__(self, root: Path) -> None:
        self.folder = Store(root).folder / ".received"

    def manifests(self) -> list[Delivery]:
        """Every delivery that no longer copy has replaced, oldest first."""
        found = list(filter(None, map(_read_manifest, self.folder.glob("*.json"))))
        replaced = {delivery.replaces for delivery in found if not delivery.is_forgotten}
        return sorted((one for one in found if one.number not in replaced), key=lambda one: one.number)

    def version_before(self, delivery: Delivery) -> Delivery | None:
        return _read_manifest(self._manifest(delivery.replaces)) if delivery.replaces else None

    def save(self, delivery: Delivery, rows: Path | None = None) -> None:
        """Write a manifest, after moving in the folder that holds the delivery's rows."""
        draft = self.folder / "manifest.draft"
        draft.write_text(delivery.model_dump_json(exclude_defaults=True), encoding="utf-8")
        _flush(draft)
        if rows:
            for file in rows.rglob("*.parquet"):
                _flush(file)
            shutil.rmtree(self.rows_of(delivery), ignore_errors=True)
            rows.rename(self.rows_of(delivery))
        draft.replace(self._manifest(delivery.number))

    def remove(self, delivery: Delivery) -> None:
        self._manifest(delivery.number).unlink()

    def sweep(self) -> None:
        """Delete what was withdrawn or replaced twice over, and what a killed process left."""
        recorded = {path.stem for path in self.folder.glob("*.json")}
        deliveries = self.manifests()
        deliveries += list(filter(None, (self.version_before(one) for one in deliveries if one.is_in_force)))
        for path in set(self.folder.glob("*.json")) - {self._manifest(one.number) for one in deliveries}:
            path.unlink()
        for folder in set(self.folder.glob("*/")) - {
            self.rows_of(one) for one in deliveries if one.is_in_force
        }:
            if folder.name.partition("-")[0] not in recorded:
                raise DataError(f"{folder} has no manifest beside it. Restore that from a backup.")
            shutil.rmtree(folder)

    def rows_of(self, delivery: Delivery) -> Path:
        return self.folder / delivery.reading

    def _manifest(self, number: int) -> Path:
        return self.folder / f"{number:06}.json"


def _read_manifest(path: Path) -> Delivery | None:
    try:
        return Delivery.model_validate_json(path.read_bytes())
    except FileNotFoundError:  # it has been swept away, perhaps just now by another process
        return None


def read_rows(folders: Iterable[Path]) -> str:
    """SQL for every data row of some deliveries. Those that were taken have no `outcome`."""
    patterns = ", ".join(literal(f"{glob.escape(str(folder))}/**/*.parquet") for folder in folders)
    return f"from read_parquet([{patterns}], hive_partitioning = false)"


def short_hash(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
