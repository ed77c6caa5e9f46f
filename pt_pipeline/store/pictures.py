"""The charts that the UI shows of a partition."""

import base64
import json
from datetime import date
from pathlib import Path

from pt_pipeline.disk import read_record, write_record
from pt_pipeline.store.partitions import Store
from pt_pipeline.tables.schema import Table


def save_pictures(store: Store, table: Table, partition: date | None, pictures: dict[str, bytes]) -> None:
    """Keep some PNG files by title, in place of any earlier ones."""
    path = _path(store, table, partition)
    path.unlink(missing_ok=True)
    if pictures:
        path.parent.mkdir(exist_ok=True)
        write_record(
            path, json.dumps({title: base64.b64encode(png).decode() for title, png in pictures.items()})
        )


def saved_pictures(store: Store, table: Table, partition: date | None) -> dict[str, str]:
    """In base 64, by title."""
    return json.loads(read_record(_path(store, table, partition)) or "{}")


def _path(store: Store, table: Table, partition: date | None) -> Path:
    return store.scratch / "pictures" / f"{table.name}.{partition}.json"
