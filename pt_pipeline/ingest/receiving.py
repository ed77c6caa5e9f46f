"""Taking in landed files: each is nothing new, a new delivery, a longer copy, or one to read again."""

import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from pt_pipeline.database import scalar, setting
from pt_pipeline.ingest.archive import Archive, Contents, Delivery, read_rows, short_hash
from pt_pipeline.ingest.blocks import limits_of, recipe_for
from pt_pipeline.ingest.landing import Landed, landed_files, settled
from pt_pipeline.ingest.tally import tally
from pt_pipeline.ingest.whereabouts import locate_deliveries
from pt_pipeline.riders import project_key
from pt_pipeline.settings import Settings

MAX_READERS = 4
SMALL_BYTES = 1_000_000
BUNDLED_FILES = 32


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
        self.batch = 0
        self.failures: list[Delivery] = []

    def take_in(self, quiet_seconds: float) -> None:
        files = landed_files(self.root)
        locate_deliveries(self.archive, files, quiet_seconds)
        history = defaultdict(list)
        for delivery in self.archive.manifests():
            self.last_number = self.batch = delivery.number
            history[delivery.source, delivery.name].append(self._in_present_days(delivery))
        jobs: list[Job] = []
        for file in settled(files, quiet_seconds):
            with suppress(FileNotFoundError):  # it was cleared away just now
                jobs += self._plan(file, history[file.source, file.name])
        if jobs:
            self.failures = [one for one in self.archive.manifests() if one.contents.error]
            self._do(jobs)

    def _plan(self, file: Landed, history: list[Delivery]) -> Iterator[Job]:
        """The reading, if any, that would bring a file's deliveries up to date with it."""
        held = [known for known in history if known.is_landed]
        if held and self._is_up_to_date(held[-1]):
            return
        for known in held:
            if not known.is_in_force:
                self.archive.remove(known)
        same = next((known for known in held if known.is_in_force), None)
        if same and self._is_up_to_date(same):
            return

        in_force = [known for known in history if known.is_in_force]
        prefix, digest = file.digests(in_force[-1].size if in_force else 0)
        self.last_number += 1
        recipe = recipe_for(self.settings, file.source, file.name)
        new = Delivery.of(file, self.last_number, digest, recipe, self.settings.day_starts_at)
        new = new.but(batch=self.batch)
        failed = new.but(recipe=self._failing(recipe))
        if same:  # other settings do not make the same bytes newer
            yield Job(
                file,
                new.but(number=same.number, batch=same.batch, replaces=same.replaces, earlier=same.earlier),
                failed,
            )
        else:
            shorter = next((one for one in reversed(in_force) if one.digest in (prefix, digest)), None)
            if shorter and shorter.digest != digest:
                rows = read_rows([self.archive.rows_of(shorter)])
                last_row = scalar(self.db, f"select coalesce(max(row), 0) {rows}")
                new = new.but(earlier=[*shorter.earlier, (last_row, shorter.number)])
            yield Job(file, new.but(replaces=shorter and shorter.number), failed)

    def _do(self, jobs: list[Job]) -> None:
        """Read several files at once, as planning a query or unpacking keeps only one core busy."""
        from pt_pipeline.ingest.parsing import Parcel, Parser, row_marks

        key, parsers = project_key(self.root), {}
        spill, threads = setting(self.db, "temp_directory"), setting(self.db, "threads")

        def read(bundle: list[Job]) -> list[tuple[Job, Contents, Path]]:
            if (thread := threading.get_ident()) not in parsers:
                parsers[thread] = Parser(self.db.cursor(), self.settings, key)
            parcels = [
                Parcel(job.file, job.delivery.number, Path(scratch, job.delivery.reading)) for job in bundle
            ]
            for parcel in parcels:
                parcel.folder.mkdir()
            written = parsers[thread].write_together(parcels) if len(parcels) > 1 else {}
            done = []
            for job, parcel in zip(bundle, parcels, strict=True):
                with suppress(FileNotFoundError):
                    contents = parsers[thread].parse(parcel, written.get(parcel))
                    if contents.error or self.failures:
                        contents.marks = row_marks(job.file, self.settings, key)
                    if not job.file.has_changed():  # else it will be read when it has been written
                        done.append((job, contents, parcel.folder))
            return done

        with (
            tempfile.TemporaryDirectory(dir=spill) as scratch,
            ThreadPoolExecutor(min(threads, MAX_READERS)) as pool,
        ):
            try:
                for outcome in chain.from_iterable(pool.map(read, _bundles(jobs))):
                    self._record(*outcome)
            finally:  # so that Ctrl-C or a full disk does not wait for the rest
                pool.shutdown(wait=False, cancel_futures=True)
                for parser in list(parsers.values()):
                    parser.db.interrupt()

    def _record(self, job: Job, contents: Contents, rows: Path) -> None:
        if contents.error is None:
            self.archive.save(job.delivery.but(contents=contents.but(marks=frozenset())), rows)
        elif job.delivery.number == job.failed.number:
            self.archive.save(job.failed.but(contents=contents))
        else:  # the earlier reading of these bytes stays in force, and accounts for their rows
            self.archive.save(job.failed.but(contents=Contents(error=contents.error)))
        self._settle_failures(job.file, contents)

    def _settle_failures(self, file: Landed, contents: Contents) -> None:
        """Those that this file sends again are accounted for by it, as soon as their own files have gone."""
        for failed in [one for one in self.failures if _is_sent_again(one, file, contents)]:
            if not failed.is_landed:
                self.archive.remove(failed)
                self.failures.remove(failed)
            elif contents.error is None:
                self.archive.save(failed.but(is_mended=True))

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


def _bundles(jobs: list[Job]) -> Iterator[list[Job]]:
    """The jobs in order, with neighbouring small files of fares or fixes together."""
    for are_small, run in groupby(
        jobs, lambda job: job.file.source in ("afc", "gps") and job.file.size < SMALL_BYTES
    ):
        while bundle := list(islice(run, BUNDLED_FILES if are_small else 1)):
            yield bundle


def _is_sent_again(failed: Delivery, file: Landed, contents: Contents) -> bool:
    """Whether a file is a mended or longer copy of one that failed, and not just the next night's export."""
    if failed.source != file.source:
        return False
    marks = failed.contents.marks
    return bool(marks & contents.marks) if marks else failed.name == file.name
