"""A project's deliveries, as the steps and the planner see them.

The sensor imports this on every tick, so the code that parses files is imported only when one has landed.
"""

from collections import Counter, defaultdict
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path

from duckdb import DuckDBPyConnection

from pt_pipeline.disk import short_hash
from pt_pipeline.ingest.archive.catalogue import Catalogue
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.ingest.archive.editing import editing
from pt_pipeline.ingest.archive.landing import landed_files
from pt_pipeline.ingest.archive.losses import require_known, require_whole
from pt_pipeline.ingest.archive.removals import Removals, read_removals, removals_token
from pt_pipeline.ingest.parse.blocks import limits_of, operator_of, settings_hash
from pt_pipeline.settings import Settings
from pt_pipeline.store.partitions import Store

ONE_DAY = timedelta(days=1)


class Deliveries:
    """A snapshot of what has been received. Files changed in the last `quiet_seconds` have not landed yet."""

    def __init__(self, root: Path, settings: Settings, quiet_seconds: float = 0) -> None:
        self.store = Store(root)
        self.settings = settings
        self.quiet_seconds = quiet_seconds
        self.catalogue = Catalogue(self.store)

    def intake_token(self) -> str:
        """Changes whenever `receive` might have something to do. It opens no file."""
        return short_hash(
            self._landing_token, self.catalogue.token(), removals_token(self.store, self.removals)
        )

    def receive(self, db: DuckDBPyConnection) -> None:
        """Read what is new into the archive, and repair that. Raises if some of its rows are still lost."""
        from pt_pipeline.ingest.archive.intake import Intake

        with editing(db, self.store) as archive:
            require_known(archive, self.store)
            Intake(archive, self.store, self.settings).take_in(self.quiet_seconds)
        self.catalogue, self.removals = Catalogue(self.store), archive.removals
        for cached in ("_listed", "_by_day"):
            vars(self).pop(cached, None)
        require_whole(archive, self.store)

    def token(self, source: str, day: date | None = None) -> str:
        """Changes when the records of a landing folder, or those that make up one day, may have changed."""
        if day is not None:
            rows = [(one.row_files, self._own_ids(one)) for one in self.around(source, day)]
            return short_hash(rows, rows and self.settings.day_starts_at)
        listed = [
            (one.number, one.row_files, one.name, one.error, one.contents.day_starts_at, self._own_ids(one))
            for one in self.listed(source)
        ]
        return short_hash(listed, source == "survey" and self.card_length)

    def days(self) -> set[date]:
        """The service days that have fare or GPS records."""
        return {day for _, day in self._by_day}

    def failures(self) -> list[str]:
        """Why each landed file that could not be used failed."""
        return [one.failure for one in self.listed() if one.failure and one.is_landed]

    def unread_files(self) -> Counter[str]:
        """How many files in each landing folder are new or have changed. Their names may be card numbers."""
        read = {one.file_signature for one in self.catalogue.deliveries()}
        return Counter(file.source for file in landed_files(self.store.root) if file.signature not in read)

    def withdrawn_files(self) -> list[str]:
        """The landed files that are not read, because they were forgotten."""
        return [one.label for one in self.catalogue.deliveries() if one.is_forgotten and one.is_landed]

    def has_old_settings(self, delivery: Delivery) -> bool:
        """Whether its block or the time zone has changed, and there is no file to read again."""
        is_outdated = not delivery.was_read_with(self.settings)
        return is_outdated and bool(delivery.contents.taken) and not delivery.is_landed

    def listed(self, source: str | None = None) -> list[Delivery]:
        """The deliveries that have not been withdrawn, failed or not, oldest first."""
        return [one for one in self._listed if source in (None, one.source)]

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
        run_of_repeats = timedelta(seconds=max(10 * ingest.repeat_tap_s, 2 * ingest.companion_s))
        return run_of_repeats + timedelta(minutes=ingest.max_ride_min if has_taps else 0)

    @cached_property
    def removals(self) -> Removals:
        return read_removals(self.store, self.catalogue)

    @property
    def card_length(self) -> int | None:
        """The length of the card numbers in fare files, if they all have the same."""
        lengths = {length for fares in self.in_force("afc") for length in fares.contents.card_lengths or ()}
        return lengths.pop() if len(lengths) == 1 else None

    def _own_ids(self, delivery: Delivery) -> str | None:
        operator = operator_of(self.settings, delivery.name)
        return operator.model_dump_json(exclude={"files"}) if operator else None

    @cached_property
    def _landing_token(self) -> str:
        files = [
            (file.signature, settings_hash(self.settings, file.source, file.name))
            for file in landed_files(self.store.root)
            if file.has_settled(self.quiet_seconds)
        ]
        return short_hash(files, limits_of(self.settings), self.settings.day_starts_at)

    @cached_property
    def _listed(self) -> list[Delivery]:
        return [one for one in self.catalogue.deliveries() if one.is_listed]

    @cached_property
    def _by_day(self) -> dict[tuple[str, date], list[Delivery]]:
        by_day = defaultdict(list)
        for delivery in self.listed():
            for day in delivery.contents.days:
                by_day[delivery.source, day].append(delivery)
        return dict(by_day)
