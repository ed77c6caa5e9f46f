"""Writing the typed rows of files as Parquet."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.database import scalar
from pt_pipeline.errors import DataError
from pt_pipeline.ingest.formats.files import File, blaming_the_file
from pt_pipeline.ingest.parse.blocks import blocks_for
from pt_pipeline.ingest.parse.contents import (
    Contents,
    read_rows,
    require_few_thin_days,
    require_mostly_readable,
    service_day,
    tally,
    write_rows,
)
from pt_pipeline.ingest.parse.feeds import load_feed
from pt_pipeline.ingest.parse.mapping import Mapping, candidates
from pt_pipeline.ingest.parse.outcomes import FILE_FAILED, explain
from pt_pipeline.ingest.parse.polygons import load_polygons
from pt_pipeline.ingest.parse.records import MissingColumnsError, Plan, Records, prepare
from pt_pipeline.ingest.parse.unusable import count_rows
from pt_pipeline.settings import Settings
from pt_pipeline.settings.sources import Source

ROWS_FILE = "rows.parquet"
MAX_DAYS_MIXED = 3
_NAME_THEM = " Name the right ones {block}; `pt-pipeline inspect FILE` prints a block to start from."


class Job(NamedTuple):
    """A file to parse, the number of its delivery, and the empty folder that its rows go in."""

    source: str
    name: str
    path: Path
    number: int
    folder: Path

    @property
    def rows(self) -> str:
        return read_rows(self.folder.rglob("*.parquet"))


class Parser:
    def __init__(self, db: DuckDBPyConnection, settings: Settings, key: str) -> None:
        self.db = db
        self.settings = settings
        self._service_day = service_day(settings.day_starts_at)
        prepare(db, settings.timezone, key)

    def open(self, job: Job) -> tuple[File, list[Source]]:
        return File(job.path, self.settings.ingest), blocks_for(self.settings, job.source, job.name)

    def write_together(self, jobs: list[Job]) -> dict[Job, Mapping]:
        """Write small files that are alike with one query, which takes far longer to plan than to run.

        Gives the mapping of each file that was written. Any fault is left for `parse` to meet and explain.
        """
        alike: defaultdict[Plan, dict[Job, Records]] = defaultdict(dict)
        for job in jobs:
            with suppress(DataError, FileNotFoundError), blaming_the_file():
                records = Records(self.db, candidates(*self.open(job))[0], job.number)
                if records.cells.is_one_chunk and len(records.cells.first):
                    alike[records.plan][job] = records
        written = {}
        for group in alike.values():
            first, cells = next(iter(group)), pa.concat_tables(one.cells.first for one in group.values())
            with suppress(DataError), TemporaryDirectory(dir=first.folder.parent) as parts:
                with group[first].query(cells) as query:
                    write_rows(
                        self.db, query, Path(parts), "partition_by (delivery)", "write_partition_columns"
                    )
                for job, records in group.items():
                    Path(parts, f"delivery={job.number}").replace(job.folder)
                    written[job] = records.mapping
        return written

    def parse(self, job: Job, written_with: Mapping | None = None) -> tuple[Contents, str | None]:
        """Write a file's rows, unless that is done, and count them. Also gives any error."""
        file, blocks = self.open(job)
        block, contents = blocks[-1], None
        try:
            with blaming_the_file():
                if job.source == "network" and (feed := file.feed()):
                    contents = load_feed(self.db, feed, block)
                    query = f"select {job.number} as delivery, * from feed_rows"
                    write_rows(self.db, query, job.folder / ROWS_FILE)
                elif job.source == "network" and file.is_geojson:
                    contents = load_polygons(self.db, file)
                    query = f"select {job.number} as delivery, * from polygon_rows"
                    write_rows(self.db, query, job.folder / ROWS_FILE)
                else:
                    mapping = written_with or candidates(file, blocks)[0]
                    block = mapping.block
                    if not written_with:
                        self.write(job, mapping)
                    contents = tally(self.db, job.rows, uncounted(mapping, self.settings))
            limits = self.settings.ingest
            require_mostly_readable(self.db, job.rows, contents, limits.max_unreadable_share)
            require_few_thin_days(
                contents, self.settings.start_date, self.settings.last_day, limits.max_thin_days
            )
        except DataError as error:
            rows = contents.rows if contents else count_rows(file, block)
            cure = _NAME_THEM if isinstance(error, MissingColumnsError) else ""
            return Contents(set_aside={FILE_FAILED: rows} if rows else {}), explain(f"{error}{cure}", block)
        return contents, None

    def write(self, job: Job, mapping: Mapping) -> None:
        records = Records(self.db, mapping, job.number)
        by_day = mapping.layout.is_daily and not records.cells.is_one_chunk and self._days_are_mixed(records)
        with records.query() as query:
            if by_day:
                dated = f"select *, {self._service_day} as day from ({query})"
                write_rows(self.db, dated, job.folder, "partition_by (day)")
            else:
                write_rows(self.db, query, job.folder / ROWS_FILE)

    def _days_are_mixed(self, records: Records) -> bool:
        """In a file that is in order of time, a day's step can skip the other days as they are."""
        with records.query(records.cells.first) as query:
            days = f"select count(*) as rows from ({query}) group by {self._service_day}"
            # A stray date does not count.
            return bool(scalar(self.db, f"select count_if(rows > 100) from ({days})") > MAX_DAYS_MIXED)


def uncounted(mapping: Mapping, settings: Settings) -> Contents:
    """What is known of a table's contents before `tally` counts them."""
    layout = mapping.layout
    return Contents(
        layout=layout.name,
        has_taps=mapping.has("event"),
        day_starts_at=settings.day_starts_at if layout.is_daily else None,
        card_lengths=(0, 0) if "card_length" in layout.record else None,
    )
