"""Writing one table as one DuckDB file."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import identifier, literal
from pt_pipeline.tables.schema import Table

if TYPE_CHECKING:
    from pandas import DataFrame

# DuckDB 1.5 cannot read 2.0's default format, and formats before 1.5 take half as long again to write.
_FORMAT = "storage_version 'v1.5.0'"
SMALL_ROWS = 200_000
"""With the usual blocks a file takes half a megabyte at least. Small blocks slow a large table by half."""


@contextmanager
def writing(db: DuckDBPyConnection, path: Path, alias: str, rows: int = SMALL_ROWS) -> Iterator[None]:
    """Attach a file, new or not, for about that many rows. It is complete if the block ends without error."""
    options = f"({_FORMAT}, block_size 16384)" if rows < SMALL_ROWS else f"({_FORMAT})"
    with _in_a_plain_folder(path) as file:
        db.execute(f"attach {literal(file)} as {alias} {'' if file.exists() else options}")
        try:
            yield
            db.execute(f"checkpoint {alias}")  # unlike closing, this reports a full disk
        finally:
            db.execute(f"detach {alias}")


@contextmanager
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
