"""`pt-pipeline inspect`: how a file would be read, and what it still needs. Nothing is written."""

import functools
import re
import secrets
from datetime import date
from pathlib import Path

from duckdb import DuckDBPyConnection
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pt_pipeline.cli.inspection.fare_stops import fare_stops
from pt_pipeline.cli.inspection.guessing import Guesser
from pt_pipeline.cli.inspection.sample import MOST
from pt_pipeline.cli.inspection.suggestion import as_answered, as_toml, likeliest
from pt_pipeline.database import connect, scalar
from pt_pipeline.errors import DataError
from pt_pipeline.folders import SOURCES
from pt_pipeline.ingest.formats.files import File, blaming_the_file
from pt_pipeline.ingest.parse.blocks import blocks_for
from pt_pipeline.ingest.parse.contents import Contents, examples_of, require_mostly_readable, tally
from pt_pipeline.ingest.parse.feeds import load_feed
from pt_pipeline.ingest.parse.mapping import Mapping, candidates
from pt_pipeline.ingest.parse.outcomes import explain
from pt_pipeline.ingest.parse.parser import uncounted
from pt_pipeline.ingest.parse.polygons import load_polygons
from pt_pipeline.ingest.parse.records import Records, prepare, shown_names
from pt_pipeline.settings import Settings
from pt_pipeline.settings.sources import Source

ROWS_SHOWN = 5
SHORTEST_CARD = 5
"""A shorter number is as likely to be a stop, a year or a count as a card."""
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


def inspect_file(
    path: Path, settings: Settings | None, source: str | None, console: Console, root: Path | None = None
) -> bool:
    """Print the first rows as they would be read, and a block for pipeline.toml. True if they can be read."""
    settings = settings or Settings(timezone="UTC", start_date=date.min)
    with connect() as db:
        db.execute("set temp_directory = ''")
        return Inspector(db, path, settings, console).run(source, root)


class Inspector:
    def __init__(self, db: DuckDBPyConnection, path: Path, settings: Settings, console: Console) -> None:
        self.db = db
        self.settings = settings
        self.console = console
        self.file = File(path, settings.ingest)
        self.landed_in, self.name = _place_of(path)
        self.cards: set[str] = set()
        prepare(db, settings.timezone, key=secrets.token_hex())

    def run(self, source: str | None, root: Path | None) -> bool:
        source = source or self.landed_in
        sources = [source] if source else SOURCES
        blocks = [block for source in sources for block in blocks_for(self.settings, source, self.name)]
        block, guesser, problem = blocks_for(self.settings, sources[0], self.name)[-1], None, ""
        stops = functools.cache(lambda: fare_stops(root, self.settings) if root else set())
        try:
            with blaming_the_file():
                if "network" in sources and (feed := self.file.feed()):
                    self._show_feed(load_feed(self.db, feed, block))
                    return True
                if "network" in sources and self.file.is_geojson:
                    self._show_polygons(load_polygons(self.db, self.file))
                    return True
                mapping, guesser = likeliest(candidates(self.file, blocks), stops)
                block, self.cards = mapping.block, guesser.cards
                self._show_table(mapping)
        except DataError as error:
            problem = explain(str(error), block)
            self._say(f"{self.name}: {problem}", "red")
        if guesser and (problem or guesser.guesses):
            self._suggest(guesser.mapping.block, guesser, self._problem_with(as_answered(guesser)))
        elif re.search("Set (encoding|sheet)", problem):
            self._suggest(block, None, problem)
        return not problem

    def _problem_with(self, mapping: Mapping) -> str:
        """Why the start of the file could not be read in a suggested way, if it could not."""
        try:
            with blaming_the_file():
                self._read_start(mapping)
                contents = tally(self.db, "from records", uncounted(mapping, self.settings))
                require_mostly_readable(self.db, "from records", contents, max_share=1 - MOST)
        except DataError as error:
            return str(error)
        return ""

    def _read_start(self, mapping: Mapping) -> Records:
        records = Records(self.db, mapping)
        if (position := mapping.positions.get("card_id")) is not None:  # the sample may lack the first rows
            self.cards |= set(records.cells.first[f"c{position}"].to_pylist()) - {
                None,
                *mapping.table.columns,
            }
        with records.query(records.cells.first) as query:
            self.db.execute(f"create or replace table records as {query}")
        return records

    def _show_feed(self, contents: Contents) -> None:
        [(stops, routes, patterns)] = self.db.sql(
            "select count(stop_id), count(distinct route_id), count(stop_ids) from feed_rows"
        ).fetchall()
        self._say(f"{self.name} is a GTFS feed that starts on {contents.starts or 'no stated day'}.", "bold")
        self._say(f"It has {stops:,} stops, and {routes:,} routes with {patterns:,} orders of stops.")
        self._show_outcomes("from feed_rows", contents)

    def _show_polygons(self, contents: Contents) -> None:
        first = scalar(self.db, "select arg_min(properties, row) from polygon_rows")
        self._say(f"{self.name} is read as zones.", "bold")
        self._say(f"The first has these properties, for zones.id_property and name_property: {first}")
        self._show_outcomes("from polygon_rows", contents)

    def _show_table(self, mapping: Mapping) -> None:
        layout, records = mapping.layout, self._read_start(mapping)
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
                table.add_row(name, *(self._text("" if value is None else str(value)) for value in values))
        self.console.print(table)

    def _show_outcomes(self, rows: str, contents: Contents) -> None:
        days = f", from {min(contents.days)} to {max(contents.days)}" if contents.days else ""
        self._say(f"{contents.taken:,} of {contents.rows:,} rows can be read{days}.")
        for outcome, count in sorted(contents.set_aside.items()):
            self._say(f"  {count:,} {outcome}: {examples_of(self.db, rows, outcome)}", "yellow")
        require_mostly_readable(self.db, rows, contents, self.settings.ingest.max_unreadable_share)

    def _suggest(self, block: Source, guesser: Guesser | None, problem: str) -> None:
        self._say("\nA block for pipeline.toml. Check its guesses, and answer each ? in it:\n", "bold")
        self._say(as_toml(self.name, block, guesser, problem))

    def _say(self, text: str, style: str = "") -> None:
        self.console.print(self._text(text, style), soft_wrap=True)

    def _text(self, text: str, style: str = "") -> Text:
        """All that is printed passes through here, as a card's number may also be in another column."""
        for card in [card for card in self.cards if len(card) >= SHORTEST_CARD and card in text]:
            text = re.sub(f"(?<![0-9A-Za-z]){re.escape(card)}(?![0-9A-Za-z])", "#", text)
        return Text(text, style)


def _place_of(path: Path) -> tuple[str | None, str]:
    """The landing folder that a file is in, if any, and its name there."""
    path = path.absolute()
    for folder in [path, *path.parents]:
        if folder.name in SOURCES and folder.parent.name == "landing":
            return folder.name, path.relative_to(folder).as_posix()
    return None, path.name
