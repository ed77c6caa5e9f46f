"""Queries that read stored partitions as one table."""

import glob
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from pt_pipeline.database import identifier, literal
from pt_pipeline.store.partitions import Store
from pt_pipeline.tables.schema import Table


def select_partitions(store: Store, table: Table, partitions: Iterable[date | None]) -> str:
    """The rows of those of `partitions` that are stored now."""
    return select_files(table, store.files(table, partitions))


def select_files(table: Table, paths: Sequence[Path]) -> str:
    return _select(table, [Path(glob.escape(str(path))) for path in paths]) if paths else table.no_rows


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
    folder, files = store.tables / table.name, f"*{Path(store.data_file).suffix}"
    if not any(folder.rglob(files)):  # a read-only store may lack the empty file
        return table.no_rows
    return _select(table, [Path(glob.escape(str(folder)), "*" if table.partition_column else "", files)])


def empty_file(store: Store, table: Table) -> Path:
    """A file with the table's columns and no rows, since DuckDB refuses a pattern that matches nothing."""
    return store.path(table, date.min).with_stem("blank")


def _select(table: Table, patterns: list[Path]) -> str:
    """With today's columns, even from partitions of an earlier release that wait to be built again."""
    kind = patterns[0].suffix[1:]  # `duckdb` in a store that has not been upgraded
    # With Hive partitioning, DuckDB would take columns from the names of parent folders, such as `mode=test`.
    files = f"[{', '.join(map(literal, patterns))}], hive_partitioning = false, union_by_name = true"
    blank, values, seconds = "*", {column.name: identifier(column.name) for column in table.columns}, ""
    for name in table.times if kind == "parquet" else ():
        blank += f", null::bigint as {name}_s, null::integer as {name}_us"
        values[name] = f"make_timestamp(1000000 * ({seconds}{name}_s) + ifnull({name}_us, 0)) as {name}"
        seconds += f"ifnull({name}_s, 0) + "
    stored = f"select {blank} from ({table.no_rows}) union all by name from read_{kind}({files})"
    return f"select {', '.join(values.values())} from ({stored})"
