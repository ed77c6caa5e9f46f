"""Turning landed files into the rows that the archive keeps of them."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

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
from pt_pipeline.ingest.reading import MissingColumnsError, Plan, Records, prepare
from pt_pipeline.ingest.tally import require_mostly_readable, service_day, tally
from pt_pipeline.settings import Settings
from pt_pipeline.settings.sources import Source

ROWS_FILE = "rows.parquet"
MAX_DAYS_MIXED = 3
MARKED_ROWS = 100
_NAME_THEM = " Name the right ones {block}; `pt-pipeline inspect FILE` prints a block to start from."
# With only small dictionaries, Parquet takes half as long to write as a DuckDB table, and little more room.
_PARQUET = "format parquet, parquet_version v2, dictionary_size_limit 16"


class Parcel(NamedTuple):
    """A file, the number of its delivery, and the empty folder that its rows go in."""

    landed: Landed
    number: int
    folder: Path


class Parser:
    def __init__(self, db: DuckDBPyConnection, settings: Settings, key: str) -> None:
        self.db = db
        self.settings = settings
        self._service_day = service_day(settings.day_starts_at)
        prepare(db, settings.timezone, key)

    def write_together(self, parcels: list[Parcel]) -> dict[Parcel, Mapping]:
        """Write small files that are alike with one query, which takes far longer to plan than to run.

        Gives the mapping of each file that was written. Any fault is left for `parse` to meet and explain.
        """
        alike: defaultdict[Plan, dict[Parcel, Records]] = defaultdict(dict)
        for parcel in parcels:
            with suppress(DataError, FileNotFoundError), blaming_the_file():
                mapping = candidates(*_open(parcel.landed, self.settings))[0]
                records = Records(self.db, mapping, parcel.number)
                if records.cells.is_one_block and len(records.cells.first):
                    alike[records.plan][parcel] = records
        written = {}
        for group in alike.values():
            first, cells = next(iter(group)), pa.concat_tables(one.cells.first for one in group.values())
            with suppress(DataError), TemporaryDirectory(dir=first.folder.parent) as parts:
                with group[first].query(cells) as query:
                    self._copy(query, Path(parts), "partition_by (delivery)", "write_partition_columns")
                for parcel, records in group.items():
                    Path(parts, f"delivery={parcel.number}").replace(parcel.folder)
                    written[parcel] = records.mapping
        return written

    def parse(self, parcel: Parcel, written_with: Mapping | None = None) -> Contents:
        """Write a file's rows, unless that is done, and count them. A fault in it is returned, not raised."""
        landed, number, folder = parcel
        file, blocks = _open(landed, self.settings)
        block, contents = blocks[-1], None
        try:
            with blaming_the_file():
                if landed.source == "network" and (feed := feed_in(file)):
                    contents = load_feed(self.db, feed, block)
                    self._copy(f"select {number} as delivery, * from feed_rows", folder / ROWS_FILE)
                else:
                    mapping = written_with or candidates(file, blocks)[0]
                    block = mapping.block
                    if not written_with:
                        self._write(Records(self.db, mapping, number), folder)
                    contents = self._tally(mapping, folder)
            require_mostly_readable(
                self.db, read_rows([folder]), contents, self.settings.ingest.max_unreadable_share
            )
        except DataError as error:
            rows = contents.rows if contents else _count_rows(file, block)
            cure = _NAME_THEM if isinstance(error, MissingColumnsError) else ""
            message = explain(f"{label(landed.source, landed.name)}: {error}{cure}", block)
            return Contents(error=message, set_aside={FILE_FAILED: rows} if rows else {})
        return contents

    def _write(self, records: Records, folder: Path) -> None:
        is_long = records.mapping.layout.is_daily and not records.cells.is_one_block
        by_day = is_long and self._days_are_mixed(records)
        with records.query() as query:
            if by_day:
                self._copy(
                    f"select *, {self._service_day} as day from ({query})", folder, "partition_by (day)"
                )
            else:
                self._copy(query, folder / ROWS_FILE)

    def _days_are_mixed(self, records: Records) -> bool:
        """In a file that is in order of time, a day's step can skip the other days as they are."""
        with records.query(records.cells.first) as query:
            days = f"select count(*) as rows from ({query}) group by {self._service_day}"
            # A stray date does not count.
            return bool(scalar(self.db, f"select count_if(rows > 100) from ({days})") > MAX_DAYS_MIXED)

    def _copy(self, query: str, target: Path, *options: str) -> None:
        self.db.execute(f"copy ({query}) to {literal(target)} ({', '.join([_PARQUET, *options])})")

    def _tally(self, mapping: Mapping, folder: Path) -> Contents:
        layout = mapping.layout
        day_starts_at = self.settings.day_starts_at if layout.is_daily else None
        contents = tally(
            self.db, read_rows([folder]), day_starts_at, has_cards="card_length" in layout.record
        )
        return contents.but(layout=layout.name, has_taps=mapping.has("event"))


def _open(landed: Landed, settings: Settings) -> tuple[File, list[Source]]:
    return File(landed.path, settings.ingest), blocks_for(settings, landed.source, landed.name)


def _count_rows(file: File, block: Source) -> int:
    """The data rows of a file that could not be used, as far as it can be read at all."""
    return sum(int(is_filled(cells).to_numpy().sum()) for cells in _any_cells(file, block))


def row_marks(landed: Landed, settings: Settings, key: str) -> frozenset[str]:
    """Hashes of the numbers in each of the first fare records or fixes.

    Mending a file's headings, codes, encoding or order of dates leaves them as they were.
    """
    if landed.source not in ("afc", "gps"):
        return frozenset()
    file, blocks = _open(landed, settings)
    marks = set()
    for cells in itertools.islice(_any_cells(file, blocks[-1]), 1):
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
