"""`warehouse.duckdb`: a view of each table, for any DuckDB client. The file is the analyst's to add to."""

import contextlib
import hashlib
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from pt_pipeline.database import connect, literal
from pt_pipeline.store.files import new_database
from pt_pipeline.store.locks import workspace
from pt_pipeline.store.partitions import Store, put_in_place
from pt_pipeline.store.views import empty_file, select_everything
from pt_pipeline.tables.catalogue import TABLES

WAREHOUSE_FILE = "warehouse.duckdb"


def create_views(db: DuckDBPyConnection, store: Store, database: str = "memory") -> None:
    """A view of each table, unless the analyst has made a table of that name."""
    taken = db.execute(
        "select table_name from duckdb_tables() where database_name = ?", [database]
    ).fetchall()
    for name, table in TABLES.items():
        if (name,) not in taken:
            db.execute(f"create or replace view {database}.{name} as {select_everything(store, table)}")
            db.execute(f"comment on view {database}.{name} is {literal(f'A row is {table.row}.')}")


def prepare_store(store: Store) -> None:
    """Give each table its empty file, and point the warehouse at them: when new, moved or upgraded."""
    layout = repr([store.folder, *((name, table.definition) for name, table in TABLES.items())])
    marker = store.folder / ".warehouse" / hashlib.sha256(layout.encode()).hexdigest()[:16]
    warehouse = store.root / WAREHOUSE_FILE
    if marker.exists() and warehouse.exists() and all(empty_file(store, t).exists() for t in TABLES.values()):
        return
    with workspace(store, "warehouse") as folder, connect(threads=1) as db:
        _write_empty_files(db, store, folder)
        if not warehouse.exists():
            with new_database(db, folder / WAREHOUSE_FILE, "warehouse"):
                pass
            (folder / WAREHOUSE_FILE).replace(warehouse)
        # While the analyst has the file open its views stay as they are, and a later command tries again.
        with contextlib.suppress(duckdb.IOException, duckdb.ResourceInUseException):
            db.execute(f"attach {literal(warehouse)} as warehouse; begin")
            create_views(db, store, "warehouse")
            db.execute("commit; detach warehouse")
            _leave_only(marker)


def _write_empty_files(db: DuckDBPyConnection, store: Store, folder: Path) -> None:
    for name, table in TABLES.items():
        with new_database(db, folder / name, "draft"):
            db.execute(f"create table draft.{name} ({table.definition})")
        put_in_place(folder / name, empty_file(store, table))


def _leave_only(marker: Path) -> None:
    marker.parent.mkdir(exist_ok=True)
    for other in marker.parent.iterdir():
        other.unlink()
    marker.touch()
