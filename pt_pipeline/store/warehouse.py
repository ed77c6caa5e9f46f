"""`warehouse.duckdb`: a view of each table, for any DuckDB client. The file is the analyst's to add to."""

import contextlib

import duckdb
from duckdb import DuckDBPyConnection

from pt_pipeline.database import connect, literal
from pt_pipeline.disk import close_to_others, read_record, short_hash, write_record
from pt_pipeline.store.files import writing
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
    layout = short_hash(store.tables, [(name, table.definition) for name, table in TABLES.items()])
    marker, warehouse = store.scratch / "warehouse_layout", store.root / WAREHOUSE_FILE
    lacking = [table for table in TABLES.values() if not _has_empty_file(store, table)]
    if not lacking and warehouse.exists() and read_record(marker) == layout.encode():
        return
    with workspace(store, "warehouse") as folder, connect(threads=1) as db:
        for table in lacking:
            with writing(db, folder / table.name, "draft", rows=0):
                db.execute(f"create table draft.{table.name} ({table.definition})")
            publish(folder / table.name, empty_file(store, table), Stamp(fingerprint=table.definition))
        if not warehouse.exists():
            with writing(db, folder / WAREHOUSE_FILE, "warehouse"):
                pass
            (folder / WAREHOUSE_FILE).replace(warehouse)
        close_to_others(warehouse)
        # While the analyst has the file open its views stay as they are, and a later command tries again.
        with contextlib.suppress(duckdb.IOException, duckdb.ResourceInUseException):
            with writing(db, warehouse, "warehouse"):
                db.execute("begin")
                create_views(db, store, "warehouse")
                db.execute("commit")
            write_record(marker, layout)


def _has_empty_file(store: Store, table: Table) -> bool:
    stamp = read_stamp(empty_file(store, table))
    return stamp is not None and stamp.fingerprint == table.definition
