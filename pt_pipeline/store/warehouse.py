"""`warehouse.duckdb`: a view of each table, for any DuckDB client. The file is the analyst's to add to."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection

from pt_pipeline.database import connect, literal
from pt_pipeline.disk import close_to_others, read_record, short_hash, write_record
from pt_pipeline.store.locks import workspace
from pt_pipeline.store.partitions import Store, publish
from pt_pipeline.store.stamps import Stamp, read_stamp
from pt_pipeline.store.views import empty_file, select_everything
from pt_pipeline.tables.catalogue import TABLES
from pt_pipeline.tables.schema import Table

WAREHOUSE_FILE = "warehouse.duckdb"


def create_views(db: DuckDBPyConnection, store: Store, database: str = "memory") -> None:
    """A view of each table, unless the analyst has made a table of that name."""
    taken = db.execute(
        "select table_name from duckdb_tables() where database_name = ?", [database]
    ).fetchall()
    for name, table in TABLES.items():
        if (name,) not in taken:
            # Binding would open every partition, which is slow and fails if one is damaged.
            view = f"{database}.{name} with (defer_binding)"
            db.execute(f"create or replace view {view} as {select_everything(store, table)}")
            db.execute(f"comment on view {database}.{name} is {literal(f'A row is {table.row}.')}")


def prepare_store(store: Store) -> None:
    """Give each table its empty file, and point the warehouse at them: when new, moved or upgraded."""
    layout = short_hash(
        store.tables, store.data_file, [(name, table.definition) for name, table in TABLES.items()]
    )
    marker, warehouse = store.scratch / "warehouse_layout", store.root / WAREHOUSE_FILE
    lacking = [table for table in TABLES.values() if not _has_empty_file(store, table)]
    if not lacking and warehouse.exists() and read_record(marker) == layout.encode():
        return
    with workspace(store, "warehouse") as folder, connect(threads=1, spill=folder) as db:
        from pt_pipeline.store.files import Draft  # here, so that most commands do not wait for Arrow

        for table in lacking:
            draft = Draft(db, table, None).close()
            publish(draft.path, empty_file(store, table), Stamp(fingerprint=table.definition))
        if not warehouse.exists():
            with _attached(db, folder / WAREHOUSE_FILE):
                pass
            (folder / WAREHOUSE_FILE).replace(warehouse)
        close_to_others(warehouse)
        # While the analyst has the file open its views stay as they are, and a later command tries again.
        with contextlib.suppress(duckdb.IOException, duckdb.ResourceInUseException):
            with _attached(db, warehouse):
                db.execute("begin")
                create_views(db, store, "warehouse")
                db.execute("commit")
            write_record(marker, layout)


@contextlib.contextmanager
def _attached(db: DuckDBPyConnection, path: Path) -> Iterator[None]:
    """As `warehouse`. A new file has the format of DuckDB 1.5, which cannot read 2.0's."""
    with _in_a_plain_folder(path) as file:
        options = "" if file.exists() else "(storage_version 'v1.5.0')"
        db.execute(f"attach {literal(file)} as warehouse {options}")
        try:
            yield
            db.execute("checkpoint warehouse")  # unlike closing, this reports a full disk
        finally:
            db.execute("detach warehouse")


@contextlib.contextmanager
def _in_a_plain_folder(path: Path) -> Iterator[Path]:
    """DuckDB reads a database whose path has a `?`, but cannot write one: it takes the path for a URL."""
    if "?" not in str(path):
        yield path
        return
    with TemporaryDirectory() as folder:
        stand_in = Path(folder, path.name)
        if path.exists():
            shutil.copy(path, stand_in)
        yield stand_in
        Path(shutil.move(stand_in, path.with_suffix(".draft"))).replace(path)


def _has_empty_file(store: Store, table: Table) -> bool:
    stamp = read_stamp(empty_file(store, table))
    return stamp is not None and stamp.fingerprint == table.definition
