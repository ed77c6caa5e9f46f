"""Reading one table of a file into typed records."""

import calendar
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from pt_pipeline.database import scalar
from pt_pipeline.errors import DataError
from pt_pipeline.ingest.cells import Cells
from pt_pipeline.ingest.layouts import type_of
from pt_pipeline.ingest.mapping import Mapping
from pt_pipeline.ingest.queries import records_query, texts_query
from pt_pipeline.riders import define_rider_id

SAMPLE_ROWS = 2000
YEAR_LAST = r"^([0-9]{1,2})[/.-]([0-9]{1,2})[/.-][0-9]{4}\b"
YEAR_FIRST = "%Y-%m-%d"
_NO_SHAPE = "^$"


def prepare(db: DuckDBPyConnection, timezone: str, key: str) -> None:
    """Give a connection what reading needs."""
    define_rider_id(db, key)
    db.execute("set variable timezone = ?", [timezone])
    db.execute("set variable card_shapes = ?", [_NO_SHAPE])
    db.execute("set variable date_order = ?", [YEAR_FIRST])
    db.execute(Path(__file__).with_name("values.sql").read_text(encoding="utf-8"))


@contextmanager
def records_of(db: DuckDBPyConnection, mapping: Mapping) -> Iterator[str]:
    """A query, to be run once, for each data row's number, outcome and record."""
    require_columns(db, mapping)
    cells = Cells(mapping)
    try:
        has_year_last = _sample(db, mapping, cells)
        date_order = _date_order(db, mapping, cells) if has_year_last else YEAR_FIRST
        db.execute("set variable date_order = ?", [date_order])
        with cells.offered_to(db):
            yield records_query(mapping)
    except (duckdb.BinderException, duckdb.ParserException, duckdb.CatalogException) as error:
        # These arise before any row is read, so they quote none.
        reason = str(error).partition("\n")[0].partition(": ")[2]
        raise DataError(f"the sql or where {{block}} cannot be run: {reason}") from None


def require_columns(db: DuckDBPyConnection, mapping: Mapping) -> None:
    if mapping.missing:
        wanted = [
            f'"{column}" for {field}' if (column := mapping.spec(field).column) else f"for {field}"
            for field in mapping.missing
        ]
        raise DataError(
            f"it has no column {' or '.join(wanted)}. Its columns are "
            f"{', '.join(shown_names(mapping.table.columns))}. Name the right ones {{block}}; "
            "`pt-pipeline inspect FILE` prints a block to start from."
        )
    if mapping.ambiguous:
        raise DataError(f'it has two columns called "{mapping.ambiguous[0]}". Rename or remove one.')


def shown_names(names: list[str]) -> list[str]:
    """Column names for a message. A file without a header has a row of data, and so a card, in their place."""
    is_data = any(re.search(r"\d{5}|\d[:/-]\d\d", name) for name in names)
    return [re.sub(r"[0-9A-Za-z]", "#", name[:40]) if is_data else name[:40] for name in names[:50]]


def _time_cells(mapping: Mapping) -> list[str]:
    if getattr(mapping.block, "time_format", None):
        return []
    return [
        field for field in mapping.layout.fields if type_of(field) in ("time", "date") and mapping.has(field)
    ]


def _sample(db: DuckDBPyConnection, mapping: Mapping, cells: Cells) -> bool:
    """Learn from the first rows what card numbers look like, and whether any date has its year last."""
    card = "card_id_cell" if "card_id" in mapping.layout.fields else "null::varchar"
    year_last = [f"regexp_matches({field}_cell, '{YEAR_LAST}')" for field in _time_cells(mapping)]
    db.register("cells", cells.first.slice(0, SAMPLE_ROWS))
    [(shapes, has_year_last)] = db.execute(f"""
        select string_agg(distinct regexp_escape(shape_of({card})), '|') filter (strlen({card}) between 5 and 64),
            bool_or({" or ".join(year_last) or "false"})
        from ({texts_query(mapping)})
    """).fetchall()
    db.execute("set variable card_shapes = ?", [shapes or _NO_SHAPE])
    if spelling := getattr(mapping.block, "time_format", None):
        _check_time_format(db, spelling)
    return bool(has_year_last)


def _check_time_format(db: DuckDBPyConnection, spelling: str) -> None:
    try:
        scalar(db, "select try_strptime('', ?) is null", spelling)
    except duckdb.InvalidInputException as error:
        raise DataError(f"time_format {{block}} is wrong: {str(error).partition(': ')[2]}") from None


def _date_order(db: DuckDBPyConnection, mapping: Mapping, cells: Cells) -> str:
    """Whether days or months come first, if the whole file leaves no doubt."""
    fields = _time_cells(mapping)
    dates = ", ".join(f"{{'field': '{field}', 'cell': {field}_cell}}" for field in fields)
    with cells.offered_to(db):
        [(day_first, month_first, doubtful)] = db.execute(f"""
            with dates as (select unnest([{dates}], recursive := true) from ({texts_query(mapping)})),
            distinct_dates as (
                select field, regexp_extract(cell, '{YEAR_LAST}') as day, count(*) as rows from dates group by all
            ),
            split as (
                select *, try_cast(regexp_extract(day, '{YEAR_LAST}', 1) as int) as first,
                    try_cast(regexp_extract(day, '{YEAR_LAST}', 2) as int) as second
                from distinct_dates
            )
            select
                min(day) filter (first between 13 and 31 and second between 1 and 12),
                min(day) filter (second between 13 and 31 and first between 1 and 12),
                min((day, field, first, second)) filter (first <> second and greatest(first, second) <= 12 and least(first, second) > 0)
            from split
        """).fetchall()
    cure = 'Set time_format {block}, for example "%d/%m/%Y %H:%M".'
    if day_first and month_first:
        raise DataError(f'"{day_first}" has the day first and "{month_first}" the month. {cure}')
    if doubtful and not day_first and not month_first:
        day, field, first, second = doubtful
        raise DataError(
            f'"{day}" in {field} could be {first} {calendar.month_name[second]} or {second} {calendar.month_name[first]}. {cure}'
        )
    return "%m-%d-%Y" if month_first else "%d-%m-%Y"
