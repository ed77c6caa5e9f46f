"""A project folder, from Python."""

import os
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from duckdb import DuckDBPyConnection

from pt_pipeline.database import connect, literal
from pt_pipeline.disk import unless_read_only
from pt_pipeline.errors import UsageError
from pt_pipeline.ingest.archive.key import project_key
from pt_pipeline.periods import last_day_of, month_of
from pt_pipeline.quality.suites import suite_files
from pt_pipeline.settings import load_settings
from pt_pipeline.store.damage import RUN_REPAIRS, Damage
from pt_pipeline.store.partitions import Store, is_garbled
from pt_pipeline.store.views import select_overlapping, select_partitions
from pt_pipeline.store.warehouse import create_views, prepare_store
from pt_pipeline.tables.catalogue import TABLES
from pt_pipeline.tables.schema import Table
from pt_pipeline.upgrade import is_old, read_in_place, upgrade


class Project:
    """A folder with a pipeline.toml, its landed files and its results."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(root).expanduser().resolve()
        self.settings = load_settings(self.root)
        self.suites = suite_files(self.root)
        self.store = Store(self.root)
        with unless_read_only():
            self.store.create()
            if is_old(self.store):
                upgrade(self.store, self.settings)
        if is_old(self.store):
            read_in_place(self.store)

    def connect(self, month: date | None = None) -> DuckDBPyConnection:
        """A DuckDB connection that has every table, whole or cut to one month. It blocks no run."""
        db = connect(self.settings.resources.budget_mb)
        db.execute("set preserve_insertion_order = true")
        if month is None:
            with unless_read_only():
                prepare_store(self.store)
            create_views(db, self.store)
        else:
            for name, table in TABLES.items():
                db.execute(f"create view {name} as {self._select_month(table, month_of(month))}")
        for path in filter(is_garbled, self.store.tables.rglob("*.parquet")):
            self._refuse(db, path, month)
        return db

    def rider_ids(self, cards: Iterable[str]) -> list[int]:
        """The `rider_id` of each card number, in order. Numbers are cleaned as those of fare files are."""
        from pt_pipeline.ingest.parse.cards import rider_ids

        numbers = list(cards)
        if isinstance(cards, str) or not all(isinstance(number, str) for number in numbers):
            raise TypeError('Give card numbers as a list of text, such as ["0012345678"].')
        with connect() as db:
            ids = rider_ids(db, project_key(self.root), numbers, self.settings.operators)
        if None in ids:
            raise UsageError(
                f"The card number in place {ids.index(None) + 1} is empty, or a spreadsheet has rounded it. "
                "Give all of its digits."
            )
        return [rider for rider in ids if rider is not None]

    def _refuse(self, db: DuckDBPyConnection, damaged: Path, month: date | None) -> None:
        """Make a table's view fail with the file's name and its cure."""
        name, partition, *_ = damaged.relative_to(self.store.tables).parts
        if name in TABLES and (month is None or "=" not in partition or f"={month:%Y-%m}" in partition):
            message = literal(f"{Damage(damaged).describe(self.root)} {RUN_REPAIRS}")
            db.execute(f"create or replace view {name} as {TABLES[name].no_rows} or error({message})")

    def _select_month(self, table: Table, month: date) -> str:
        if table.period != "whole":
            stored = self.store.partitions(table)
            return select_partitions(self.store, table, (day for day in stored if month_of(day) == month))
        rows = select_partitions(self.store, table, [None])
        return select_overlapping(rows, table, month, last_day_of(month)) if table.span else rows
