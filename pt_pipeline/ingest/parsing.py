"""Turning one landed file into the rows that the archive keeps of it."""

from collections import Counter
from contextlib import suppress
from datetime import date
from pathlib import Path

from duckdb import DuckDBPyConnection

from pt_pipeline.database import literal
from pt_pipeline.errors import DataError
from pt_pipeline.ingest.archive import SET_ASIDE, Archive, Contents, Day, Delivery, read_parts
from pt_pipeline.ingest.blocks import blocks_for
from pt_pipeline.ingest.formats import File, blaming_the_file
from pt_pipeline.ingest.gtfs import feed_in, load_feed
from pt_pipeline.ingest.landing import Landed, label
from pt_pipeline.ingest.layouts import TAPS
from pt_pipeline.ingest.mapping import Mapping, candidates
from pt_pipeline.ingest.outcomes import FILE_FAILED, cure_for, is_mostly_unreadable
from pt_pipeline.ingest.reading import prepare, records_of
from pt_pipeline.settings import Settings
from pt_pipeline.settings.sources import Source

EXAMPLES_SHOWN = 3


class Parser:
    def __init__(self, db: DuckDBPyConnection, settings: Settings, key: str) -> None:
        self.db = db
        self.settings = settings
        prepare(db, settings.timezone, key)

    def parse(self, landed: Landed, number: int, folder: Path) -> Contents:
        """Write a file's rows to `folder`. A fault in the file is returned as its error, not raised."""
        file = File(landed.path, self.settings.ingest)
        blocks = blocks_for(self.settings, landed.source, landed.name)
        contents = None
        try:
            with blaming_the_file():
                if landed.source == "network" and (feed := feed_in(file)):
                    contents = self._write_feed(feed, blocks[-1], number, folder)
                else:
                    mapping = candidates(file, blocks)[0]
                    blocks = [mapping.block]
                    contents = self._write_table(mapping, number, folder)
            self._require_mostly_readable(contents, folder)
        except DataError as error:
            rows = contents.rows if contents else _count_rows(file, blocks[-1])
            message = f"{label(landed.source, landed.name)}: {explain(error, blocks[-1])}"
            return Contents(error=message, set_aside={FILE_FAILED: rows} if rows else {})
        return contents

    def recut(self, archive: Archive, delivery: Delivery, folder: Path) -> Contents:
        """Write a delivery's rows to `folder` again, in the service days of the present settings."""
        parts = [*delivery.contents.parts, *([SET_ASIDE] if delivery.contents.set_aside else [])]
        self._write(str(archive.select((delivery, part) for part in parts)), self._service_day, folder)
        cut = self._count(folder, is_daily=True)
        return delivery.contents.model_copy(update={"parts": cut.parts, "days": cut.days})

    @property
    def _service_day(self) -> str:
        return f"(time - interval '{self.settings.day_starts_at}')::date::varchar"

    def _write_table(self, mapping: Mapping, number: int, folder: Path) -> Contents:
        layout = mapping.layout
        with records_of(self.db, mapping) as records:
            part = self._service_day if layout.is_daily else literal(layout.name)
            self._write(f"select {number} as delivery, * from ({records})", part, folder)
        contents = self._count(folder, layout.is_daily, has_cards="card_length" in layout.record)
        return contents.model_copy(update={"layout": layout.name, "has_taps": layout is TAPS})

    def _write_feed(self, feed: dict[str, File], block: Source, number: int, folder: Path) -> Contents:
        # GTFS is UTF-8, unless a block that names the feed says otherwise.
        contents = load_feed(
            self.db, feed, Source(encoding=block.encoding) if block.files != "*" else Source()
        )
        self._write(f"select {number} as delivery, * from feed_rows", "kept_as", folder)
        return contents

    def _write(self, records: str, part: str, folder: Path) -> None:
        # Parquet takes half as long to write as a DuckDB table.
        self.db.execute(f"""
            copy (select *, case when outcome is null then {part} else '{SET_ASIDE}' end as part from ({records}))
            to {literal(folder)} (format parquet, partition_by (part))
        """)
        folder.mkdir(exist_ok=True)

    def _count(self, folder: Path, is_daily: bool, has_cards: bool = False) -> Contents:
        contents, lengths = Contents(), set()
        for path in sorted(folder.iterdir()):
            part, rows = path.name.removeprefix("part="), read_parts([path])
            if part == SET_ASIDE:
                contents.set_aside = dict(
                    self.db.execute(f"select outcome, count(*) {rows} group by outcome").fetchall()
                )
                continue
            span = "min(time), max(time)" if is_daily else "null, null"
            cards = "min(card_length), max(card_length)" if has_cards else "null, null"
            [(count, first, last, *extremes)] = self.db.execute(
                f"select count(*), {span}, {cards} {rows}"
            ).fetchall()
            contents.parts[part] = count
            lengths.update(extremes)
            if is_daily:
                contents.days[date.fromisoformat(part)] = Day(rows=count, first=first, last=last)
        contents.card_length = lengths.pop() if len(lengths) == 1 else None
        return contents

    def _require_mostly_readable(self, contents: Contents, folder: Path) -> None:
        taken = sum(contents.parts.values())
        if not is_mostly_unreadable(taken, contents.set_aside, self.settings.ingest.max_unreadable_share):
            return
        faults = Counter(
            {outcome: rows for outcome, rows in contents.set_aside.items() if outcome != "filtered"}
        )
        [(commonest, _)] = faults.most_common(1)
        examples = self.db.execute(
            f"select format('row {{}}: {{}}', row, coalesce(detail, outcome)) {read_parts([folder / f'part={SET_ASIDE}'])} "
            f"where outcome = ? order by row limit {EXAMPLES_SHOWN}",
            [commonest],
        ).fetchall()
        raise DataError(
            f"{faults.total():,} of its {contents.rows:,} rows cannot be read, so none is used "
            f"({'; '.join(example for (example,) in examples)}). {cure_for(commonest)}"
        )


def heading_of(block: Source) -> str:
    """How pipeline.toml begins a block."""
    name = {"AfcSource": "[afc]", "GpsSource": "[gps]", "SurveySource": "[survey]", "StopsSource": "stops"}
    return f"[{name.get(type(block).__name__, 'route_stops')}]"


def explain(error: DataError, block: Source) -> str:
    """An error's message, with `{block}` turned into the place where its cure is set."""
    return str(error).replace("{block}", f"in the {heading_of(block)} block of pipeline.toml")


def _count_rows(file: File, block: Source) -> int:
    """The data rows of a file that could not be read as a table, as far as it can be read at all."""
    rows = 0
    with suppress(DataError), blaming_the_file():
        # Any byte is a Latin-1 character, so this counts lines whatever the encoding is.
        any_text = block.model_copy(update={"encoding": "latin-1"})
        for cells in file.table(any_text, lambda _: 0).blocks():
            rows += len(cells)
    return rows
