"""Writing one table as one DuckDB file."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import identifier, literal
from pt_pipeline.tables.schema import Table

if TYPE_CHECKING:
    from pandas import DataFrame


@contextmanager
def new_database(db: DuckDBPyConnection, path: Path, alias: str) -> Iterator[None]:
    """Attach a new file for writing. It is complete on disk when the block ends without an error."""
    # DuckDB 1.5 cannot read 2.0's default format, and formats before 1.5 take half as long again to write.
    db.execute(f"attach {literal(path)} as {alias} (storage_version 'v1.5.0')")
    try:
        yield
        db.execute(f"checkpoint {alias}")  # unlike closing, this reports a full disk
    finally:
        db.execute(f"detach {alias}")


def conform(
    db: DuckDBPyConnection, table: Table, rows: "DuckDBPyRelation | DataFrame", partition: date | None
) -> DuckDBPyRelation:
    """`rows` with exactly the table's columns, in its order and types."""
    relation = rows if isinstance(rows, DuckDBPyRelation) else db.from_df(rows)
    values = {column.name: identifier(column.name) for column in table.columns}
    if table.partition_column:
        values[table.partition_column] = literal(partition)
    return relation.project(
        ", ".join(
            f"{values[column.name]}::{column.type} as {identifier(column.name)}" for column in table.columns
        )
    )
