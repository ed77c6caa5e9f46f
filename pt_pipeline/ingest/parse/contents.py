"""A file's parsed rows: storing and counting them, and judging whether it can be used.

`rows` is a `from` clause.
"""

import glob
from collections.abc import Iterable
from datetime import date, datetime, time
from pathlib import Path
from typing import Self

from duckdb import DuckDBPyConnection
from pydantic import BaseModel, Field

from pt_pipeline.database import literal
from pt_pipeline.errors import DataError
from pt_pipeline.ingest.parse.layouts import ADDED_COLUMNS, sql_type
from pt_pipeline.ingest.parse.outcomes import FILTERED, cure_for, is_unreadable

EXAMPLES_SHOWN = 3
FEW_ROWS = 5
"""Fewer unreadable rows than this never cost a file its good ones."""
THIN_DAY_ROWS = 10
# Dictionaries of routes and of an hour's times save room. Larger ones are slow to write, and save none.
_PARQUET = (
    "format parquet, parquet_version v2, compression zstd, compression_level 1, dictionary_size_limit 16000, "
    "write_bloom_filter false"
)


class Record(BaseModel):
    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Day(Record):
    """A file's records on one service day."""

    rows: int
    first: datetime
    last: datetime


class Contents(Record):
    layout: str | None = None
    taken: int = 0
    set_aside: dict[str, int] = Field(default_factory=dict)
    """Rows by the reason that they were not taken."""
    last_row: int = 0
    days: dict[date, Day] = Field(default_factory=dict)
    day_starts_at: time | None = None
    """When those days start."""
    has_taps: bool = False
    card_lengths: tuple[int, int] | None = None
    """Of its shortest and longest card numbers."""
    cards_removed: int = 0
    """Different values that were card numbers in other columns."""
    operator: str | None = None
    starts: date | None = None
    ends: date | None = None
    """Whose GTFS feed it is, and its first and last days."""

    @property
    def rows(self) -> int:
        return sum(self.set_aside.values()) + self.taken


def read_rows(files: Iterable[Path]) -> str:
    """SQL for every data row in some files of parsed rows. Those that were taken have no `outcome`."""
    patterns = ", ".join(literal(glob.escape(str(file))) for file in files)
    return f"from read_parquet([{patterns}], hive_partitioning = false, union_by_name = true)"


def with_columns(rows: str, columns: Iterable[str]) -> str:
    """`rows`, with an empty column for each of these that older copies lack."""
    empty = [f"null::{sql_type(name)} as {name}" for name in columns if name in ADDED_COLUMNS]
    return f"from ({rows} union all by name select {', '.join(empty)} where false)" if empty else rows


def write_rows(db: DuckDBPyConnection, query: str, target: Path, *options: str) -> None:
    db.execute(f"copy ({query}) to {literal(target)} ({', '.join([_PARQUET, *options])})")


def service_day(day_starts_at: time) -> str:
    return f"(time - interval '{day_starts_at}')::date"


def tally(db: DuckDBPyConnection, rows: str, contents: Contents) -> Contents:
    """`contents`, with its rows counted afresh: by outcome and, if it has a start of day, by service day."""
    starts = contents.day_starts_at
    by_day = f"{service_day(starts)}, min(time), max(time)" if starts else "null, null, null"
    cards = "min(card_length), max(card_length)" if contents.card_lengths else "null, null"
    groups = db.execute(f"select outcome, count(*), max(row), [{cards}], {by_day} {rows} group by all")
    counted, lengths = contents.but(taken=0, set_aside={}, last_row=0, days={}), set[int]()
    for outcome, count, last_row, extremes, day, first, last in sorted(groups.fetchall(), key=repr):
        counted.last_row = max(counted.last_row, last_row)
        if outcome:
            counted.set_aside[outcome] = count + counted.set_aside.get(outcome, 0)
            continue
        counted.taken += count
        lengths.update(filter(None, extremes))
        if day:
            counted.days[day] = Day(rows=count, first=first, last=last)
    return counted.but(card_lengths=(min(lengths), max(lengths)) if lengths else None)


def examples_of(db: DuckDBPyConnection, rows: str, outcome: str) -> str:
    first = db.execute(
        f"select row, detail {rows} where outcome = ? order by row limit {EXAMPLES_SHOWN}", [outcome]
    )
    return ", ".join(
        f'"{detail}" in row {row}' if detail else f"row {row}" for row, detail in first.fetchall()
    )


def require_mostly_readable(db: DuckDBPyConnection, rows: str, contents: Contents, max_share: float) -> None:
    unreadable = sum(count for outcome, count in contents.set_aside.items() if is_unreadable(outcome))
    if contents.taken or FILTERED in contents.set_aside:
        if unreadable < FEW_ROWS or unreadable <= max_share * (contents.taken + unreadable):
            return
    elif not unreadable and contents.rows < FEW_ROWS:
        return
    faults = {outcome: count for outcome, count in contents.set_aside.items() if outcome != FILTERED}
    commonest = max(sorted(faults), key=faults.__getitem__)
    raise DataError(
        f"{sum(faults.values()):,} of its {contents.rows:,} rows cannot be read, so none is used "
        f"({commonest}: {examples_of(db, rows, commonest)}). {cure_for(commonest)}"
    )


def require_few_thin_days(contents: Contents, first: date, last: date, limit: int) -> None:
    """Each day costs about a second and a megabyte to build, however few its rows."""
    rows = {day: span.rows for day, span in contents.days.items() if first <= day <= last}
    thin = {day: count for day, count in rows.items() if count < THIN_DAY_ROWS}
    if len(thin) > limit and 2 * sum(thin.values()) > sum(rows.values()):
        raise DataError(
            f"{sum(thin.values()):,} of its rows are spread over {len(thin):,} days, from {min(thin)} to "
            f"{max(thin)}. Check that the right column is read as the time. If it is, narrow start_date and "
            "end_date, or raise ingest.max_thin_days."
        )
