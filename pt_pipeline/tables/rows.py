"""Small results that were worked out in Python, as relations."""

from collections.abc import Iterable, Mapping

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.tables.schema import Table


def as_rows(db: DuckDBPyConnection, table: Table, rows: Iterable[Mapping[str, object]]) -> DuckDBPyRelation:
    """`rows`, of which there may be none, under the table's columns. What a row leaves out is empty."""
    rows = list(rows)
    return db.from_arrow(
        pa.table({column.name: [row.get(column.name) for row in rows] for column in table.columns})
    )
