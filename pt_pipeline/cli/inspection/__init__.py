"""`pt-pipeline inspect`: how a file would be read, and what it still needs. Nothing is written."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from duckdb import DuckDBPyConnection
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pt_pipeline.cli.inspection.suggestion import Suggestion
from pt_pipeline.database import connect
from pt_pipeline.errors import DataError
from pt_pipeline.folders import SOURCES
from pt_pipeline.ingest.formats.files import File, blaming_the_file
from pt_pipeline.ingest.parse.blocks import blocks_for
from pt_pipeline.ingest.parse.contents import Contents, examples_of, require_mostly_readable, tally
from pt_pipeline.ingest.parse.feeds import load_feed
from pt_pipeline.ingest.parse.mapping import Mapping, candidates
from pt_pipeline.ingest.parse.outcomes import explain
from pt_pipeline.ingest.parse.parser import uncounted
from pt_pipeline.ingest.parse.records import Records, prepare, shown_names
from pt_pipeline.settings import Settings

ROWS_SHOWN = 5
_NOT_SHOWN = {
    "delivery",
    "row",
    "outcome",
    "detail",
    "card_length",
    "is_tap",
    "is_in_repeated_hour",
    "answers",
}


def inspect_file(path: Path, settings: Settings | None, source: str | None, console: Console) -> bool:
    """Print the first rows as they would be read, and a block for pipeline.toml. True if it needs none."""
    settings = settings or Settings(timezone="UTC", start_date=date.min)
    with connect() as db:
        db.execute("set temp_directory = ''")
        return Inspector(db, path, settings, console).run(source)


class Inspector:
    def __init__(self, db: DuckDBPyConnection, path: Path, settings: Settings, console: Console) -> None:
        self.db = db
        self.settings = settings
        self.console = console
        self.file = File(path, settings.ingest)
        self.landed_in, self.name = _place_of(path)
        prepare(db, settings.timezone, key=secrets.token_hex())

    def run(self, source: str | None) -> bool:
        source = source or self.landed_in
        sources = [source] if source else SOURCES
        block, suggestion = blocks_for(self.settings, sources[0], self.name)[-1], None
        try:
            with blaming_the_file():
                if "network" in sources and (feed := self.file.feed()):
                    self._show_feed(load_feed(self.db, feed, block))
                    return True
                suggestion = self._likeliest(sources)
                block = suggestion.mapping.block
                self._show_table(suggestion.mapping)
        except DataError as error:
            message = explain(str(error), block)
            self._say(f"{self.name}: {message}", "red")
            if suggestion:
                self._suggest(suggestion, needs_time_format="time_format" in message)
            return False
        if suggestion.guesses:
            self._suggest(suggestion, needs_time_format=False)
        return True

    def _likeliest(self, sources: Sequence[str]) -> Suggestion:
        blocks = [block for source in sources for block in blocks_for(self.settings, source, self.name)]
        return min(map(Suggestion, candidates(self.file, blocks)), key=lambda one: one.shortfall)

    def _show_feed(self, contents: Contents) -> None:
        [(stops, routes, patterns)] = self.db.sql(
            "select count(stop_id), count(distinct route_id), count(stop_ids) from feed_rows"
        ).fetchall()
        self._say(f"{self.name} is a GTFS feed that starts on {contents.starts or 'no stated day'}.", "bold")
        self._say(f"It has {stops:,} stops, and {routes:,} routes with {patterns:,} orders of stops.")
        self._show_outcomes("from feed_rows", contents)

    def _show_table(self, mapping: Mapping) -> None:
        layout, records = mapping.layout, Records(self.db, mapping)
        with records.query(records.cells.first) as query:
            self.db.execute(f"create table records as {query}")
        self._say(f"{self.name} is read as {layout.name}, with times in {self.settings.timezone}.", "bold")
        self._show_first_rows()
        if absent := [field for field in mapping.settable if not mapping.has(field)]:
            self._say(f"Fields that it does not have: {', '.join(absent)}")
        if unused := [position for position in mapping.unused if position not in mapping.used]:
            names = shown_names(mapping.table.columns)
            self._say(
                f"Columns that are not used: {', '.join(names[at] for at in unused if at < len(names))}"
            )
        if not records.cells.is_one_chunk:
            self._say("Only the start of the file was looked at.")
        contents = tally(self.db, "from records", uncounted(mapping, self.settings))
        self._show_outcomes("from records", contents)

    def _show_first_rows(self) -> None:
        first = self.db.sql(f"from records where outcome is null order by row limit {ROWS_SHOWN}")
        columns = dict(zip(first.columns, zip(*first.fetchall(), strict=True), strict=False))
        if "rider_id" in columns:
            del columns["time" if "time" in columns else "rider_id_by_length"]
            del columns["rider_id"]
        # A field to a line, which fits a terminal however many fields there are.
        table = Table("row", *map(str, columns.get("row", ())), box=box.SIMPLE_HEAD)
        for name, values in columns.items():
            if name not in _NOT_SHOWN and any(value is not None for value in values):
                table.add_row(name, *(Text("" if value is None else str(value)) for value in values))
        self.console.print(table)

    def _show_outcomes(self, rows: str, contents: Contents) -> None:
        days = f", from {min(contents.days)} to {max(contents.days)}" if contents.days else ""
        self._say(f"{contents.taken:,} of {contents.rows:,} rows can be read{days}.")
        for outcome, count in sorted(contents.set_aside.items()):
            self._say(f"  {count:,} {outcome}: {examples_of(self.db, rows, outcome)}", "yellow")
        require_mostly_readable(self.db, rows, contents, self.settings.ingest.max_unreadable_share)

    def _suggest(self, suggestion: Suggestion, needs_time_format: bool) -> None:
        with suppress(DataError), blaming_the_file():
            block = suggestion.as_toml(self.name, needs_time_format)
            self._say("\nA block for pipeline.toml. Check its guesses:\n", "bold")
            self._say(block)

    def _say(self, text: str, style: str = "") -> None:
        self.console.print(Text(text, style), soft_wrap=True)


def _place_of(path: Path) -> tuple[str | None, str]:
    """The landing folder that a file is in, if any, and its name there."""
    path = path.absolute()
    for folder in [path, *path.parents]:
        if folder.name in SOURCES and folder.parent.name == "landing":
            return folder.name, path.relative_to(folder).as_posix()
    return None, path.name
