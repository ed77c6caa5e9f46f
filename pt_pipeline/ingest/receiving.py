"""Taking in landed files: each is nothing new, a new delivery, a longer copy, or one to read again."""

import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from pt_pipeline.ingest.archive import Archive, Contents, Delivery, read_rows, short_hash
from pt_pipeline.ingest.blocks import limits_of, recipe_for
from pt_pipeline.ingest.landing import Landed, landed_files, settled
from pt_pipeline.ingest.tally import tally
from pt_pipeline.riders import project_key
from pt_pipeline.settings import Settings

MAX_READERS = 4


class Job(NamedTuple):
    file: Landed
    delivery: Delivery
    failed: Delivery
    """What is recorded instead if the file cannot be used."""


class Reception:
    """One pass over the landing folders, by the holder of the archive's lock."""

    def __init__(self, db: DuckDBPyConnection, root: Path, settings: Settings, archive: Archive) -> None:
        self.db = db
        self.root = root
        self.settings = settings
        self.archive = archive
        self.last_number = 0

    def take_in(self, quiet_seconds: float) -> None:
        files = landed_files(self.root)
        present = {(file.source, file.name) for file in files}
        history = defaultdict(list)
        for delivery in self.archive.manifests():
            self.last_number = delivery.number
            if delivery.is_in_force or (delivery.source, delivery.name) in present:
                history[delivery.source, delivery.name].append(self._in_present_days(delivery))
            else:
                self.archive.remove(delivery)
        jobs: list[Job] = []
        for file in settled(files, quiet_seconds):
            with suppress(FileNotFoundError):  # it was cleared away just now
                jobs += self._plan(file, history[file.source, file.name])
        if jobs:
            self._do(jobs)

    def _plan(self, file: Landed, history: list[Delivery]) -> Iterator[Job]:
        """The reading, if any, that would bring a file's deliveries up to date with it."""
        latest = history[-1] if history and self._is_up_to_date(history[-1]) else None
        if latest and latest.signature == file.signature:
            return
        earlier = next((known for known in reversed(history) if known.is_in_force), None)
        prefix, digest = file.digests(earlier.size if earlier else 0)
        if latest and latest.digest == digest:
            self.archive.save(latest.but(signature=file.signature))
            return

        for known in history:
            if not known.is_in_force:
                self.archive.remove(known)
        self.last_number += 1
        new = Delivery(
            number=self.last_number,
            source=file.source,
            name=file.name,
            size=file.size,
            digest=digest,
            signature=file.signature,
            recipe=recipe_for(self.settings, file.source, file.name),
            day_starts_at=self.settings.day_starts_at,
        )
        failed = new.but(recipe=self._failing(new.recipe))
        if earlier is None or earlier.digest != prefix:
            yield Job(file, new, failed)
        elif earlier.digest != digest:  # it has grown
            yield Job(file, new.but(replaces=earlier.number), failed)
        elif not self._is_up_to_date(earlier):  # other settings do not make the same bytes newer
            yield Job(file, new.but(number=earlier.number), failed)

    def _do(self, jobs: list[Job]) -> None:
        """Read several files at once, as planning a query or unpacking keeps only one core busy."""
        from pt_pipeline.ingest.parsing import Parser

        key, parsers = project_key(self.root), {}
        [(spill, threads)] = self.db.sql(
            "select current_setting('temp_directory'), current_setting('threads')"
        ).fetchall()

        def read(job: Job, rows: Path) -> Contents | None:
            if (thread := threading.get_ident()) not in parsers:
                parsers[thread] = Parser(self.db.cursor(), self.settings, key)
            rows.mkdir()
            with suppress(FileNotFoundError):
                contents = parsers[thread].parse(job.file, job.delivery.number, rows)
                # One that is still being written will be read when that is done.
                return None if job.file.has_changed() else contents
            return None

        with (
            tempfile.TemporaryDirectory(dir=spill) as scratch,
            ThreadPoolExecutor(min(threads, MAX_READERS)) as pool,
        ):
            folders = [Path(scratch, job.delivery.reading) for job in jobs]
            try:
                for job, rows, contents in zip(jobs, folders, pool.map(read, jobs, folders), strict=True):
                    if contents:
                        self._record(job, contents, rows)
            finally:  # so that Ctrl-C or a full disk does not wait for the rest
                pool.shutdown(wait=False, cancel_futures=True)
                for parser in list(parsers.values()):
                    parser.db.interrupt()

    def _record(self, job: Job, contents: Contents, rows: Path) -> None:
        if contents.error is None:
            self.archive.save(job.delivery.but(contents=contents), rows)
        elif job.delivery.number == job.failed.number:
            self.archive.save(job.failed.but(contents=contents))
        else:  # the earlier reading of these bytes stays in force, and accounts for their rows
            self.archive.save(job.failed.but(contents=Contents(error=contents.error)))

    def _is_up_to_date(self, delivery: Delivery) -> bool:
        """Whether reading the same bytes again would change nothing."""
        recipe = recipe_for(self.settings, delivery.source, delivery.name)
        return delivery.is_forgotten or delivery.recipe == (
            recipe if delivery.is_in_force else self._failing(recipe)
        )

    def _failing(self, recipe: str) -> str:
        """A failed file is also tried again when a limit changes."""
        return short_hash(recipe, limits_of(self.settings))

    def _in_present_days(self, delivery: Delivery) -> Delivery:
        """Count a delivery's days again if `day_starts_at` has changed. Its file may be long gone."""
        day_starts_at = self.settings.day_starts_at
        if delivery.is_in_force and delivery.contents.days and delivery.day_starts_at != day_starts_at:
            days = tally(self.db, read_rows([self.archive.rows_of(delivery)]), day_starts_at).days
            delivery = delivery.but(day_starts_at=day_starts_at, contents=delivery.contents.but(days=days))
            self.archive.save(delivery)
        return delivery
