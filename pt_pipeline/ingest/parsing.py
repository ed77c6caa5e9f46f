"""Turning one landed file into the rows that the archive keeps of it."""

import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.database import literal, scalar
from pt_pipeline.errors import DataError
from pt_pipeline.ingest.archive import Contents, read_rows, short_hash
from pt_pipeline.ingest.blocks import blocks_for
from pt_pipeline.ingest.cells import is_filled
from pt_pipeline.ingest.formats import File, blaming_the_file
from pt_pipeline.ingest.gtfs import feed_in, load_feed
from pt_pipeline.ingest.landing import Landed, label
from pt_pipeline.ingest.mapping import Mapping, candidates
from pt_pipeline.ingest.outcomes import FILE_FAILED, explain
from pt_pipeline.ingest.reading import MissingColumnsError, Records, prepare
from pt_pipeline.ingest.tally import require_mostly_readable, service_day, tally
from pt_pipeline.settings import Settings
from pt_pipeline.settings.sources import Source

MAX_DAYS_MIXED = 3
MARKED_ROWS = 100
_NAME_THEM = " Name the right ones {block}; `pt-pipeline inspect FILE` prints a block to start from."
# With only small dictionaries, Parquet takes half as long to write as a DuckDB table, and little more room.
_PARQUET = "format parquet, parquet_version v2, dictionary_size_limit 16"


class Parser:
    def __init__(self, db: DuckDBPyConnection, settings: Settings, key: str) -> None:
        self.db = db
        self.settings = settings
        self._service_day = service_day(settings.day_starts_at)
        prepare(db, settings.timezone, key)

    def parse(self, landed: Landed, number: int, folder: Path) -> Contents:
        """Write a file's rows into the empty `folder`. A fault in the file is returned, not raised."""
        file = File(landed.path, self.settings.ingest)
        blocks = blocks_for(self.settings, landed.source, landed.name)
        block, contents = blocks[-1], None
        try:
            with blaming_the_file():
                if landed.source == "network" and (feed := feed_in(file)):
                    contents = load_feed(self.db, feed, block)
                    self._write("from feed_rows", number, folder)
                else:
                    mapping = candidates(file, blocks)[0]
                    block = mapping.block
                    contents = self._read_table(mapping, number, folder)
            require_mostly_readable(
                self.db, read_rows([folder]), contents, self.settings.ingest.max_unreadable_share
            )
        except DataError as error:
            rows = contents.rows if contents else _count_rows(file, block)
            cure = _NAME_THEM if isinstance(error, MissingColumnsError) else ""
            message = explain(f"{label(landed.source, landed.name)}: {error}{cure}", block)
            return Contents(error=message, set_aside={FILE_FAILED: rows} if rows else {})
        return contents

    def _read_table(self, mapping: Mapping, number: int, folder: Path) -> Contents:
        layout, records = mapping.layout, Records(self.db, mapping)
        by_day = layout.is_daily and records.are_many and self._days_are_mixed(records)
        with records.query() as query:
            self._write(query, number, folder, by_day)
        day_starts_at = self.settings.day_starts_at if layout.is_daily else None
        contents = tally(
            self.db, read_rows([folder]), day_starts_at, has_cards="card_length" in layout.record
        )
        return contents.but(layout=layout.name, has_taps=mapping.has("event"))

    def _days_are_mixed(self, records: Records) -> bool:
        """In a file that is in order of time, a day's step can skip the other days as they are."""
        with records.query(first_block_only=True) as query:
            days = f"select count(*) as rows from ({query}) group by {self._service_day}"
            # A stray date does not count.
            return bool(scalar(self.db, f"select count_if(rows > 100) from ({days})") > MAX_DAYS_MIXED)

    def _write(self, query: str, number: int, folder: Path, by_day: bool = False) -> None:
        rows = f"select {number} as delivery, * from ({query})"
        if by_day:
            rows = f"select *, {self._service_day} as day from ({rows})"
            self.db.execute(f"copy ({rows}) to {literal(folder)} ({_PARQUET}, partition_by (day))")
        else:
            self.db.execute(f"copy ({rows}) to {literal(folder / 'rows.parquet')} ({_PARQUET})")


def _count_rows(file: File, block: Source) -> int:
    """The data rows of a file that could not be used, as far as it can be read at all."""
    return sum(int(is_filled(cells).to_numpy().sum()) for cells in _any_cells(file, block))


def row_marks(landed: Landed, settings: Settings, key: str) -> frozenset[str]:
    """Hashes of the numbers in each of the first fare records or fixes.

    Mending a file's headings, codes, encoding or order of dates leaves them as they were.
    """
    if landed.source not in ("afc", "gps"):
        return frozenset()
    block = blocks_for(settings, landed.source, landed.name)[-1]
    marks = set()
    for cells in itertools.islice(_any_cells(File(landed.path, settings.ingest), block), 1):
        for row in cells.drop_columns(["row", "fault"]).slice(0, MARKED_ROWS).to_pylist():
            text = " ".join(filter(None, row.values())).replace("\0", "")
            numbers = sorted(re.findall("[1-9][0-9]*", text))
            if len("".join(numbers)) >= len("201956"):  # enough for a date
                marks.add(short_hash(key, numbers))
    return frozenset(marks)


def _any_cells(file: File, block: Source) -> Iterator[pa.Table]:
    with suppress(DataError, IsADirectoryError), blaming_the_file():
        # Any byte is a Latin-1 character, so this finds the lines whatever the encoding is.
        yield from file.table(block.model_copy(update={"encoding": "latin-1"}), lambda _: 0).blocks()
