"""Counting what was read from a file, and judging whether it can be used. `rows` is a `from` clause."""

from datetime import time

from duckdb import DuckDBPyConnection

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.archive import Contents, Day
from pt_pipeline.ingest.outcomes import FILTERED, cure_for, is_unreadable

EXAMPLES_SHOWN = 3
FEW_ROWS = 5
"""Fewer unreadable rows than this never cost a file its good ones."""


def service_day(day_starts_at: time) -> str:
    return f"(time - interval '{day_starts_at}')::date"


def tally(db: DuckDBPyConnection, rows: str, day_starts_at: time | None, has_cards: bool = False) -> Contents:
    """Rows by outcome and, given when a day starts, by service day."""
    days = f"{service_day(day_starts_at)}, min(time), max(time)" if day_starts_at else "null, null, null"
    cards = "[min(card_length), max(card_length)]" if has_cards else "[null]"
    groups = db.execute(f"select outcome, count(*), {cards}, {days} {rows} group by all").fetchall()
    contents, lengths = Contents(), set()
    for outcome, count, extremes, day, first, last in groups:
        if outcome:
            contents.set_aside[outcome] = count
            continue
        contents.taken += count
        lengths.update(extremes)
        if day:
            contents.days[day] = Day(rows=count, first=first, last=last)
    contents.card_length = lengths.pop() if len(lengths) == 1 else None
    return contents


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
