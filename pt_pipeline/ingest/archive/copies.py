"""The lasting copy of each delivery: a folder with its rows as Parquet, and a description of them.

Both carry checksums, and nothing else is needed to use them. Writing the description is what changes a copy.
"""

import os
import shutil
import time
from collections.abc import Iterable
from pathlib import Path

from pt_pipeline.disk import (
    checksum,
    close_to_others,
    move_durably,
    read_record,
    short_hash,
    signature,
    write_record,
)
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.store.partitions import Store

DESCRIPTION = "delivery.json"
DRAFT = "draft"


class Copies:
    def __init__(self, store: Store) -> None:
        self.folder = store.archive / "deliveries"

    def numbers(self) -> set[int]:
        names = os.listdir(self.folder) if self.folder.exists() else []  # noqa: PTH208 (there are many)
        return {int(name) for name in names if name.isdecimal()}

    def description_of(self, number: int) -> Path:
        return self._folder_of(number) / DESCRIPTION

    def rows_of(self, delivery: Delivery) -> list[Path]:
        return [self._folder_of(delivery.number) / f"{name}.parquet" for name in delivery.row_files]

    def describe(self, number: int) -> Delivery | None:
        """A delivery as its copy describes it, unless the description is missing or damaged."""
        record = read_record(self.description_of(number))
        return Delivery.model_validate_json(record) if record else None

    def damaged_rows(self, delivery: Delivery) -> list[Path]:
        return [path for path in self.rows_of(delivery) if not path.is_file() or checksum(path) != path.stem]

    def signature(self, delivery: Delivery) -> str:
        folder = f"{self.folder}/{delivery.number:06}"
        names = [DESCRIPTION, *(f"{name}.parquet" for name in delivery.row_files)]
        return short_hash([signature(f"{folder}/{name}") for name in names])

    def save(self, delivery: Delivery, new_rows: list[Path] | None = None) -> Delivery:
        """Describe a delivery, with `new_rows` moved in as its rows. The old ones stay until `tidy`."""
        folder = target = self._folder_of(delivery.number)
        if not target.exists():  # so that no copy is ever seen without its description
            folder = self.folder / DRAFT
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
        if new_rows is not None:
            named = {checksum(path): path for path in new_rows}
            for name, path in named.items():
                close_to_others(path, read_only=True)
                move_durably(path, folder / f"{name}.parquet")
            delivery = delivery.but(row_files=tuple(sorted(named)))
        delivery = delivery.but(revision=max(time.time_ns(), delivery.revision + 1), copy_signature="")
        write_record(folder / DESCRIPTION, delivery.model_dump_json(exclude_defaults=True))
        if folder != target:
            move_durably(folder, target)
        return delivery.but(copy_signature=self.signature(delivery))

    def tidy(self, whole: Iterable[Delivery]) -> None:
        """Delete drafts, and the rows that whole copies' descriptions have replaced or withdrawn."""
        shutil.rmtree(self.folder / DRAFT, ignore_errors=True)
        for delivery in whole:
            for path in self._folder_of(delivery.number).iterdir():
                if path.suffix in (".parquet", ".draft") and path.stem not in delivery.row_files:
                    path.unlink()

    def remove(self, number: int) -> None:
        shutil.rmtree(self._folder_of(number), ignore_errors=True)

    def _folder_of(self, number: int) -> Path:
        return self.folder / f"{number:06}"
