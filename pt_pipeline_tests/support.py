"""Putting hand-written rows into declared tables, and reading results back."""

from datetime import date

import pyarrow as pa

from pt_pipeline.quality import inspect_table
from pt_pipeline.store.files import conform

DAY = date(2019, 5, 6)
MONTH = date(2019, 5, 1)


def load(db, table, rows=(), name=None):
    """Create `table` from dicts. Columns that they leave out are empty, and text is cast."""
    name = name or table.name
    db.execute(f"create or replace temp table {name} ({table.definition})")
    if rows := list(rows):
        columns = {key: [row.get(key) for row in rows] for key in {key for row in rows for key in row}}
        db.register("given_rows", pa.table(columns))
        db.execute(f"insert into {name} by name from given_rows")
        db.unregister("given_rows")


def keep(db, table, result, partition=None):
    """Store a step's result under the table's name, cast as the pipeline casts it."""
    partition = partition or {"day": DAY, "month": MONTH}.get(table.period)
    conform(db, table, result, partition).create_view("result_rows")
    db.execute(f"create or replace temp table {table.name} as from result_rows; drop view result_rows")
    return db.table(table.name)


def broken_rules(db, table):
    """The names of the rules that the table's rows fail."""
    return {finding.rule for finding in inspect_table(db, table).findings}
