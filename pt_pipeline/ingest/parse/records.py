"""Reading one table of a file into typed records."""

import re
from calendar import month_name
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.database import run_sql, scalar, setting
from pt_pipeline.errors import DataError
from pt_pipeline.ingest.parse.cells import Cells, offered
from pt_pipeline.ingest.parse.layouts import type_of
from pt_pipeline.ingest.parse.mapping import Mapping
from pt_pipeline.ingest.parse.record_sql import records_query, texts_query
from pt_pipeline.ingest.parse.zones import abbreviations, full_names
from pt_pipeline.riders import define_rider_id
from pt_pipeline.settings.sources import TimedSource

SAMPLE_ROWS = 2000
YEAR_LAST = r"^([0-9]{1,2})[/.-]([0-9]{1,2})[/.-][0-9]{4}\b"
YEAR_FIRST, DAY_FIRST, MONTH_FIRST = "%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y"
LIKE_A_CARD = (
    r"\d{5}|\d{4}[ .-]\d{3}|\d{3}[ .-]\d{3}[ .-]\d"  # digits, perhaps in groups
    r"|[0-9A-Fa-f]{7}|([0-9A-Fa-f]{2}:){3}|([0-9A-Fa-f]{2} ){3}|([0-9A-Fa-f]{2}-){3}"  # hexadecimal
    r"|[0-9A-Fa-f]{4}[ -][0-9A-Fa-f]{4}"
)
"""For text that is quoted before the project's cards are known. Those are then sought by their hashes."""


class MissingColumnsError(DataError):
    """The file needs a block that names its columns."""


def prepare(db: DuckDBPyConnection, timezone: str, key: str) -> None:
    """Give a connection what reading needs."""
    define_rider_id(db, key)
    db.execute("set timezone = ?", [timezone])
    run_sql(db, Path(__file__).with_name("ids.sql"))
    macros = Path(__file__).with_name("values.sql")
    db.execute("set variable zone_offsets = map {}::map(varchar, integer)")
    run_sql(db, macros, like_a_card=LIKE_A_CARD, date_order=YEAR_FIRST, zone_names=full_names())


class Plan(NamedTuple):
    """All that decides what becomes of a table's cells."""

    query: str
    date_order: str


class Records:
    """A table's data rows, each with its number, its outcome and, if it is taken, its record."""

    def __init__(self, db: DuckDBPyConnection, mapping: Mapping, delivery: int = 0) -> None:
        _require_columns(mapping)
        _require_zone(mapping)
        self._db = db
        self.mapping = mapping
        self.cells = Cells(mapping, delivery)
        if mapping.time_format:
            _check_time_format(db, mapping.time_format)
        self._unformatted_times = [
            field
            for field in mapping.layout.fields
            if type_of(field) in ("time", "date") and mapping.has(field) and not mapping.time_format
        ]
        self.plan = Plan(records_query(mapping), self._date_order() if self._has_year_last() else YEAR_FIRST)

    @contextmanager
    def query(self, cells: pa.Table | None = None) -> Iterator[str]:
        """SQL for them, or for other `cells` that have the same plan. It can be run once."""
        self._db.execute("set variable date_order = ?", [self.plan.date_order])
        self._db.execute("set variable zone_offsets = ?::map(varchar, integer)", [self._zone_offsets()])
        with offered(self._db, self.cells if cells is None else cells):
            yield self.plan.query

    def _zone_offsets(self) -> dict[str, int | None]:
        """Abbreviations such as CST mean different things across the world, so only local ones are read."""
        zones = [setting(self._db, "timezone"), _zone_of(self.mapping)]
        return {name: minutes for zone in zones if zone for name, minutes in abbreviations(zone).items()}

    def _has_year_last(self) -> bool:
        """Whether any date in the first rows has its year last. This also tries the user's SQL."""
        tests = [f"regexp_matches({field}_cell, '{YEAR_LAST}')" for field in self._unformatted_times]
        query = f"select bool_or({' or '.join(tests) or 'false'}) from ({texts_query(self.mapping)})"
        try:
            with offered(self._db, self.cells.first[:SAMPLE_ROWS]):
                return bool(scalar(self._db, query))
        except (duckdb.ProgrammingError, duckdb.NotSupportedError) as error:
            # Errors in rows are caught row by row, so this one quotes none.
            reason = str(error).partition("\n")[0].partition(": ")[2]
            raise DataError(f"the sql or where {{block}} cannot be run: {reason}") from None

    def _date_order(self) -> str:
        """Whether days or months come first, if the whole file leaves no doubt."""
        fields = self._unformatted_times
        dates = ", ".join(f"regexp_extract({field}_cell, '{YEAR_LAST}')" for field in fields)
        with offered(self._db, self.cells):
            found = self._db.execute(f"""
                select distinct unnest([{dates}]) as day, unnest({fields}) as field
                from ({texts_query(self.mapping)}) order by day, field
            """).fetchall()
        return _settle_order([(day, field) for day, field in found if day])


def shown_names(names: list[str]) -> list[str]:
    """Column names for a message. A file without a header has data, and so a card, in their place."""
    is_data = any(re.search(rf"{LIKE_A_CARD}|\d[:/-]\d\d", name) for name in names)
    return [re.sub(r"[0-9A-Za-z]", "#", name[:40]) if is_data else name[:40] for name in names[:50]]


def _require_columns(mapping: Mapping) -> None:
    if mapping.missing:
        wanted = [
            f'"{column}" for {field}' if (column := mapping.spec(field).column) else f"for {field}"
            for field in mapping.missing
        ]
        columns = ", ".join(shown_names(mapping.table.columns))
        raise MissingColumnsError(f"it has no column {' or '.join(wanted)}. Its columns are {columns}.")
    if mapping.ambiguous:
        raise DataError(f'it has two columns called "{mapping.ambiguous[0]}". Rename or remove one.')


def _zone_of(mapping: Mapping) -> str | None:
    return mapping.block.timezone if isinstance(mapping.block, TimedSource) else None


def _require_zone(mapping: Mapping) -> None:
    read = [at for field, at in mapping.positions.items() if type_of(field) == "time"]
    if any(spec.sql and type_of(field) == "time" for field, spec in mapping.block.columns.items()):
        read += mapping.sql_columns.values()
    if (doubtful := [at for at in read if at in mapping.table.in_unknown_zone]) and not _zone_of(mapping):
        raise DataError(
            f"its column {mapping.table.columns[doubtful[0]]} has INT96 times, which do not say their zone. "
            'Set timezone {block}: "UTC" if Spark or Hive wrote it, or the local zone if Impala did.'
        )


def _check_time_format(db: DuckDBPyConnection, time_format: str) -> None:
    try:
        scalar(db, "select try_strptime('', ?) is null", time_format)
    except duckdb.Error as error:
        raise DataError(f"time_format {{block}} is wrong: {str(error).partition(': ')[2]}") from None


def _settle_order(dates: list[tuple[str, str]]) -> str:
    proofs, doubt = {}, None
    for day, field in dates:
        first, second, _ = map(int, re.split(r"[/.-]", day))
        low, high = sorted((first, second))
        if 1 <= low <= 12 < high <= 31:
            proofs[DAY_FIRST if first == high else MONTH_FIRST] = day
        elif 1 <= low < high <= 12 and not doubt:
            doubt = (
                f'"{day}" in {field} could be {first} {month_name[second]} or {second} {month_name[first]}.'
            )
    if len(proofs) == 2:
        doubt = f'"{proofs[DAY_FIRST]}" has the day first, but "{proofs[MONTH_FIRST]}" has the month first.'
    if doubt and len(proofs) != 1:
        raise DataError(f'{doubt} Set time_format {{block}}, for example "%d/%m/%Y %H:%M".')
    return next(iter(proofs), DAY_FIRST)
