"""Bringing the store of an earlier release into today's folders and formats.

Old files go only once the new are in place, so the upgrade can be killed and run again.
"""

import shutil

from pt_pipeline.disk import close_to_others
from pt_pipeline.errors import DataError
from pt_pipeline.settings import Settings
from pt_pipeline.store.locks import workspace
from pt_pipeline.store.partitions import Store
from pt_pipeline.tables.catalogue import TABLES

OLD_ARCHIVE = ".received"
OLD_SCRATCH = (".work", ".locks", ".failures", ".warehouse")
OLD_DATA_FILE = "data.duckdb"


def is_old(store: Store) -> bool:
    """Whole tables are converted last, and every closed month has its `service_days`."""
    last = [store.tables.glob("*/*.duckdb"), store.archive.glob("kept/*/tables/service_days/*/*.duckdb")]
    return _has_old_folders(store) or any(map(any, last))


def upgrade(store: Store, settings: Settings) -> None:
    from pt_pipeline.upgrade.archive import move_archive
    from pt_pipeline.upgrade.tables import convert_tables

    with workspace(store, "archive") as scratch:
        move_archive(store, store.folder / OLD_ARCHIVE, settings, scratch)
        for name in OLD_SCRATCH:
            shutil.rmtree(store.folder / name, ignore_errors=True)
        for personal in store.root.glob("riders"):
            close_to_others(personal)
        for name in TABLES:
            if (store.folder / name).exists():
                shutil.rmtree(store.tables / name, ignore_errors=True)
                (store.folder / name).rename(store.tables / name)
        convert_tables(store, settings, scratch)


def read_in_place(store: Store) -> None:
    """For a read-only copy, which cannot be upgraded."""
    if any(store.tables.rglob("*.parquet")):
        raise DataError(
            f"{store.folder} is partly upgraded, and cannot be written. Make it writable, to finish that."
        )
    store.tables, store.data_file = store.folder if _has_old_folders(store) else store.tables, OLD_DATA_FILE


def _has_old_folders(store: Store) -> bool:
    return any((store.folder / name).exists() for name in (OLD_ARCHIVE, *TABLES))
