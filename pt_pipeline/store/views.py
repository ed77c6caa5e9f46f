"""Queries that read stored partitions as one table."""

import glob
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from pt_pipeline.database import identifier, literal
from pt_pipeline.store.partitions import Store
from pt_pipeline.tables.schema import Table


def select_partitions(store: Store, table: Table, partitions: Iterable[date | None]) -> str:
    """The rows of those of `partitions` that are stored now."""
    paths = [path for partition in partitions if (path := store.path(table, partition)).exists()]
    if not paths:
        return table.no_rows
    files = ", ".join(literal(glob.escape(str(path))) for path in paths)
    return _select(table, f"[{files}]")


def select_overlapping(rows: str, table: Table, first: date, last: date) -> str:
    """Those of `rows` whose span overlaps the dates, and of several editions of a key the latest."""
    assert table.span
    starts, ends = table.span
    overlapping = f"""
        select * from ({rows})
        where coalesce({starts} <= '{last}', true) and coalesce({ends} >= '{first}', true)
    """
    if first == last or starts not in table.key:
        return overlapping
    key = ", ".join(identifier(column) for column in table.key if column != starts)
    return f"{overlapping} qualify row_number() over (partition by {key} order by {starts} desc) = 1"


def select_everything(store: Store, table: Table) -> str:
    """The whole table, including partitions that are stored later."""
    if not any((store.tables / table.name).rglob("*.duckdb")):  # a read-only store may lack the empty file
        return table.no_rows
    folder = Path(glob.escape(str(store.tables / table.name)))
    files = folder / ("*/*.duckdb" if table.partition_column else "*.duckdb")
    return _select(table, literal(files))


def empty_file(store: Store, table: Table) -> Path:
    """A file with the table's columns and no rows, since DuckDB refuses a pattern that matches nothing."""
    return store.path(table, date.min).with_name("blank.duckdb")


def _select(table: Table, files: str) -> str:
    """With today's columns, even from partitions of an earlier release that wait to be built again."""
    # With Hive partitioning, DuckDB would take columns from the names of parent folders, such as `mode=test`.
    stored = f"from read_duckdb({files}, hive_partitioning = false, union_by_name = true)"
    columns = ", ".join(identifier(column.name) for column in table.columns)
    return f"select {columns} from ({table.no_rows} union all by name {stored})"
