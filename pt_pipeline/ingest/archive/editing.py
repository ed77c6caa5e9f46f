"""Changing the archive, which one process at a time may do. Rows are deleted only here."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from duckdb import DuckDBPyConnection

from pt_pipeline.ingest.archive.catalogue import Catalogue, outgrown_numbers
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.ingest.archive.removals import mend_removals, read_removals
from pt_pipeline.ingest.parse.contents import Contents, read_rows, tally, write_rows
from pt_pipeline.store.locks import workspace
from pt_pipeline.store.partitions import Store


class Archive:
    """Each `save` lasts at once. The catalogue follows at the end, or after a crash with the next change."""

    def __init__(self, db: DuckDBPyConnection, store: Store, scratch: Path) -> None:
        catalogue = Catalogue(store)
        mend_removals(store)
        self.db = db
        self.removals = read_removals(store, catalogue)
        self.copies = catalogue.copies
        self.scratch = scratch
        self._catalogue = catalogue
        self._audit = catalogue.audit()
        self._drop_outgrown()
        self.deliveries, self.losses = self._audit.deliveries, self._audit.losses
        self.last_number = max([*self.deliveries, *self.losses], default=0)
        for number in self._audit.misdescribed & self.deliveries.keys():
            self.save(self.deliveries[number])

    def next_number(self) -> int:
        self.last_number += 1
        return self.last_number

    def readable(self) -> list[Delivery]:
        return [one for one in self.deliveries.values() if one.is_in_force and one.number not in self.losses]

    def rows(self, *deliveries: Delivery) -> str:
        return read_rows(path for one in deliveries for path in self.copies.rows_of(one))

    def note(self, delivery: Delivery) -> None:
        """Change only what the catalogue alone keeps up to date."""
        self.deliveries[delivery.number] = delivery

    def save(self, delivery: Delivery, new_rows: list[Path] | None = None) -> None:
        saved = self.copies.save(delivery, new_rows)
        if new_rows is not None:
            self.losses.pop(delivery.number, None)
        self.note(saved.but(copy_signature="") if delivery.number in self.losses else saved)

    def rewrite(
        self, delivery: Delivery, query: str, becomes: Delivery | None = None, only: list[Path] | None = None
    ) -> None:
        """Replace the rows of a delivery, or of some of its files, by a query of them as `archived`."""
        folder, rows = Path(tempfile.mkdtemp(dir=self.scratch)), []
        for path in self.copies.rows_of(delivery):
            rows.append(folder / path.name if only is None or path in only else path)
            if rows[-1] != path:
                archived = f"archived as not materialized ({read_rows([path])})"
                write_rows(self.db, f"with {archived} {query}", rows[-1])
        self.save((becomes or delivery).but(contents=self.recount(delivery, read_rows(rows))), rows)

    def recount(self, delivery: Delivery, rows: str) -> Contents:
        counted = tally(self.db, rows, delivery.contents)
        expired = {day: delivery.contents.days[day] for day in delivery.expired_days}
        return counted.but(days=expired | counted.days)

    def _drop_outgrown(self) -> set[int]:
        outgrown = outgrown_numbers(self._audit)
        for number in outgrown:
            self._audit.deliveries.pop(number, None)
            self._audit.losses.pop(number, None)
        return outgrown

    def _finish(self) -> None:
        """Delete only what a whole copy says that it replaces, and only once the catalogue agrees."""
        outgrown = self._drop_outgrown()
        self._catalogue.write(self.deliveries)
        for number in outgrown & self.copies.numbers():
            self.copies.remove(number)
        # Every copy, since a process that was killed just here left rows that may have been erased.
        self.copies.tidy(one for one in self.deliveries.values() if one.number not in self.losses)


@contextmanager
def editing(db: DuckDBPyConnection, store: Store) -> Iterator[Archive]:
    # One lock for all files: whoever waits for it needs them all, and deliveries are numbered in order.
    with workspace(store, "archive") as scratch:
        archive = Archive(db, store, scratch)
        yield archive
        archive._finish()
