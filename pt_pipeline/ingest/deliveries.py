"""A project's deliveries: taking them in, telling when they have changed, and withdrawing one.

The sensor imports this on every tick, so the code that parses files is imported only when one has landed.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path

from duckdb import DuckDBPyConnection
from filelock import FileLock

from pt_pipeline.ingest.archive import Archive, Delivery, short_hash
from pt_pipeline.ingest.blocks import limits_of, recipe_for
from pt_pipeline.ingest.landing import landed_files, settled
from pt_pipeline.ingest.withdrawal import withdraw
from pt_pipeline.settings import Settings

ONE_DAY = timedelta(days=1)


class Deliveries:
    """A snapshot of what has been received. Files changed in the last `quiet_seconds` have not landed yet."""

    def __init__(self, root: Path, settings: Settings, quiet_seconds: float = 0) -> None:
        self.root = root
        self.settings = settings
        self.quiet_seconds = quiet_seconds
        self.archive = Archive(root)

    def landing_token(self) -> str:
        """Changes whenever `receive` might have something to do. It reads no landed file."""
        files = [
            (file.source, file.name, file.signature, recipe_for(self.settings, file.source, file.name))
            for file in settled(landed_files(self.root), self.quiet_seconds)
        ]
        withdrawal = self._withdrawal.read_text() if self._withdrawal.exists() else None
        return short_hash(files, limits_of(self.settings), self.settings.day_starts_at, withdrawal)

    def receive(self, db: DuckDBPyConnection) -> None:
        """Read each new or changed file into the archive."""
        from pt_pipeline.ingest.receiving import Reception

        with self._changing():
            Reception(db, self.root, self.settings, self.archive).take_in(self.quiet_seconds)

    def forget(self, path: Path) -> list[str]:
        """Withdraw a delivery, given its file or its number, and say what was done."""
        with self._changing():
            self._withdrawal.write_text(secrets.token_hex(8))
            return withdraw(self.archive, self.root, self.settings, path)

    def token(self, source: str, day: date | None = None) -> str:
        """Changes when the records of a landing folder, or those that make up one day, may have changed."""
        if day is not None:
            readings = [delivery.reading for delivery in self.around(source, day)]
            return short_hash(readings, readings and self.settings.day_starts_at)
        return short_hash(
            [
                (one.reading, one.name, one.contents.error, bool(one.contents.days) and one.day_starts_at)
                for one in self.listed(source)
            ],
            source == "survey" and self.card_length,
        )

    def days(self) -> set[date]:
        """The service days that have fare or GPS records."""
        return {day for _, day in self._by_day}

    def failures(self) -> list[str]:
        """Why each landed file that could not be used failed."""
        return [
            delivery.contents.error
            for delivery in self.listed()
            if delivery.contents.error and delivery.is_landed and (self.root / delivery.label).exists()
        ]

    def has_old_settings(self, delivery: Delivery) -> bool:
        """Whether its block or the time zone has changed, and there is no file to read again."""
        recipe = recipe_for(self.settings, delivery.source, delivery.name)
        return delivery.is_in_force and not delivery.is_landed and delivery.recipe != recipe

    def listed(self, source: str | None = None) -> list[Delivery]:
        """The deliveries that have not been withdrawn, failed or not, oldest first."""
        return [one for one in self._manifests if not one.is_forgotten and source in (None, one.source)]

    def in_force(self, source: str) -> list[Delivery]:
        return [delivery for delivery in self.listed(source) if delivery.is_in_force]

    def of_day(self, source: str, day: date) -> list[Delivery]:
        return self._by_day.get((source, day), [])

    def around(self, source: str, day: date) -> list[Delivery]:
        """A day's deliveries, and those whose taps on the day before or after could affect them."""
        own = self.of_day(source, day)
        if source != "afc" or not own:
            return own
        first = min(delivery.contents.days[day].first for delivery in own)
        last = max(delivery.contents.days[day].last for delivery in own)
        has_taps = any(delivery.contents.has_taps for delivery in own)

        def is_within_reach(delivery: Delivery, beside: date) -> bool:
            span, reach = delivery.contents.days[beside], self.reach(has_taps and delivery.contents.has_taps)
            return first - reach <= span.last and span.first <= last + reach

        days_beside = (day - ONE_DAY, day + ONE_DAY)
        return own + [
            one
            for beside in days_beside
            for one in self.of_day(source, beside)
            if is_within_reach(one, beside)
        ]

    def reach(self, has_taps: bool) -> timedelta:
        """How far apart two fare records can be and still affect each other."""
        ingest = self.settings.ingest
        run_of_repeats = timedelta(seconds=10 * ingest.repeat_tap_s)
        return run_of_repeats + timedelta(minutes=ingest.max_ride_min if has_taps else 0)

    @property
    def card_length(self) -> int | None:
        """The length of the card numbers in fare files, if they all have the same."""
        lengths = {fares.contents.card_length for fares in self.in_force("afc") if fares.contents.days}
        return lengths.pop() if len(lengths) == 1 else None

    @cached_property
    def _manifests(self) -> list[Delivery]:
        return self.archive.manifests()

    @cached_property
    def _by_day(self) -> dict[tuple[str, date], list[Delivery]]:
        by_day = defaultdict(list)
        for delivery in self.listed():
            for day in delivery.contents.days:
                by_day[delivery.source, day].append(delivery)
        return dict(by_day)

    @property
    def _withdrawal(self) -> Path:
        return self.archive.folder / "last_withdrawal"

    @contextmanager
    def _changing(self) -> Iterator[None]:
        # One lock for all files: whoever waits for it needs them all, and deliveries are numbered in order.
        with FileLock(self.archive.folder / "lock"):
            self.archive.sweep()
            self._look_afresh()
            yield
            self.archive.sweep()
            self._look_afresh()

    def _look_afresh(self) -> None:
        vars(self).pop("_manifests", None)
        vars(self).pop("_by_day", None)
