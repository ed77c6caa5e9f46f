"""Taking in what has landed: reading each file that is new, has grown, or needs reading again."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

from pt_pipeline.database import setting
from pt_pipeline.disk import short_hash
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.ingest.archive.editing import Archive
from pt_pipeline.ingest.archive.key import project_key, seal_of
from pt_pipeline.ingest.archive.landing import Landed, landed_files
from pt_pipeline.ingest.archive.matching import match_files
from pt_pipeline.ingest.archive.misread import Misread
from pt_pipeline.ingest.archive.purging import purge
from pt_pipeline.ingest.archive.redaction import redact_cards
from pt_pipeline.ingest.parse.blocks import limits_of, settings_hash, settings_used
from pt_pipeline.ingest.parse.contents import Contents
from pt_pipeline.ingest.parse.parser import Job, Parser
from pt_pipeline.ingest.parse.unusable import first_row_hashes
from pt_pipeline.settings import Settings
from pt_pipeline.store.partitions import Store
from pt_pipeline.versions import module_version

PARSER = Parser.__module__
"""When its code changes, the files that are still landed are read again."""
MAX_READERS = 4
SMALL_BYTES = 1_000_000
BUNDLED_FILES = 32


class Parsed(NamedTuple):
    job: Job
    contents: Contents
    error: str | None
    first_row_hashes: frozenset[str]


class Intake:
    """One pass over the landing folders."""

    def __init__(self, archive: Archive, store: Store, settings: Settings) -> None:
        self.archive = archive
        self.root = store.root
        self.settings = settings
        self.key = project_key(store.root)
        self._parsers: dict[int, Parser] = {}
        self._failed: defaultdict[tuple[str, str], set[int]] = defaultdict(set)

    def take_in(self, quiet_seconds: float) -> None:
        matched = match_files(
            self.archive, landed_files(self.root), self.key, quiet_seconds, self._needs_its_file
        )
        self._recount_days()
        for one in self.archive.deliveries.values():
            if one.is_listed and not one.is_in_force:
                for clue in one.first_row_hashes or [one.name]:
                    self._failed[one.source, clue].add(one.number)
        due = {file: one for file, one in matched.items() if self._needs_reading(one)}
        misread = Misread(self.archive, self.settings, self.key)
        # Several files at once, as planning a query or unpacking keeps only one core busy.
        with ThreadPoolExecutor(min(setting(self.archive.db, "threads"), MAX_READERS)) as pool:
            try:
                bundles = pool.map(
                    lambda bundle: self._parse({file: due[file] for file in bundle}), _bundles(list(due))
                )
                for file, parsed in chain.from_iterable(bundles):
                    if not parsed.error:
                        misread.mend(parsed.job, parsed.contents)
                    self._record(due[file], parsed)
            finally:  # so that Ctrl-C or a full disk does not wait for the rest
                pool.shutdown(wait=False, cancel_futures=True)
                for parser in list(self._parsers.values()):
                    parser.db.interrupt()
        redact_cards(self.archive, self.key)  # first, since it knows cards by their rows
        purge(self.archive, self.settings)

    def _needs_its_file(self, delivery: Delivery) -> bool:
        """Whether the user has been asked to land it again."""
        return not delivery.was_read_with(self.settings) or delivery.number in self.archive.losses

    def _needs_reading(self, delivery: Delivery) -> bool:
        if delivery.is_forgotten or delivery.number in self.archive.losses:
            return not delivery.is_forgotten
        if delivery.error:
            return delivery.attempt != self._attempt(delivery)
        return not delivery.was_read_with(self.settings) or delivery.parser_version != module_version(PARSER)

    def _attempt(self, delivery: Delivery) -> str:
        return short_hash(
            settings_hash(self.settings, delivery.source, delivery.name),
            limits_of(self.settings),
            module_version(PARSER),
        )

    def _parse(self, bundle: dict[Landed, Delivery]) -> list[tuple[Landed, Parsed]]:
        if (thread := threading.get_ident()) not in self._parsers:
            self._parsers[thread] = Parser(self.archive.db.cursor(), self.settings, self.key)
        parser, jobs, done = self._parsers[thread], {}, []
        for file, one in bundle.items():
            (folder := self.archive.scratch / str(one.number)).mkdir()
            jobs[file] = Job(file.source, file.name, Path(file.path), one.number, folder)
        written = parser.write_together(list(jobs.values())) if len(jobs) > 1 else {}
        for file, job in jobs.items():
            with suppress(FileNotFoundError):
                contents, error = parser.parse(job, written.get(job))
                hashes = frozenset[str]()
                if (error or self._failed) and file.source in ("afc", "gps"):
                    opened, blocks = parser.open(job)
                    hashes = first_row_hashes(opened, blocks[-1], self.key)
                if not file.has_changed():  # else it will be read when it has been written
                    done.append((file, Parsed(job, contents, error, hashes)))
        return done

    def _record(self, delivery: Delivery, parsed: Parsed) -> None:
        source, name = delivery.source, delivery.name
        delivery = delivery.but(error=parsed.error, attempt=self._attempt(delivery), redaction="due")
        if parsed.error is None:
            delivery = delivery.but(
                contents=parsed.contents,
                settings_hash=settings_hash(self.settings, source, name),
                settings_used=settings_used(self.settings, source, name),
                parser_version=module_version(PARSER),
                key_seal=seal_of(self.key),
                first_row_hashes=frozenset(),
            )
            self.archive.save(delivery, list(parsed.job.folder.rglob("*.parquet")))
        elif delivery.is_in_force:
            self.archive.save(delivery)
        else:
            self.archive.save(
                delivery.but(contents=parsed.contents, first_row_hashes=parsed.first_row_hashes)
            )
        self._mark_mended(delivery, parsed)

    def _mark_mended(self, delivery: Delivery, parsed: Parsed) -> None:
        """A failed file is accounted for by a mended or longer copy, and not by the next night's export."""
        clues = [(delivery.source, clue) for clue in (delivery.name, *parsed.first_row_hashes)]
        numbers = {number for clue in clues for number in self._failed.get(clue, ())}
        for number in numbers | {version.number for version in delivery.grew_from}:
            failed = self.archive.deliveries.get(number)
            if failed is None or failed.is_in_force or failed.is_mended or number == delivery.number:
                continue
            if not (parsed.error and failed.is_landed):
                self.archive.save(failed.but(is_mended=True))

    def _recount_days(self) -> None:
        """`day_starts_at` applies also to the deliveries whose files have gone."""
        for one in self.archive.readable():
            if one.contents.day_starts_at not in (None, self.settings.day_starts_at):
                moved = one.but(contents=one.contents.but(day_starts_at=self.settings.day_starts_at))
                self.archive.save(one.but(contents=self.archive.recount(moved, self.archive.rows(one))))


def _bundles(files: list[Landed]) -> Iterator[list[Landed]]:
    """The files in order, with neighbouring small files of fares or fixes together."""
    for are_small, run in groupby(
        files, lambda file: file.source in ("afc", "gps") and file.size < SMALL_BYTES
    ):
        while bundle := list(islice(run, BUNDLED_FILES if are_small else 1)):
            yield bundle
