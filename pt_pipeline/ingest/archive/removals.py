"""The lasting record of who has been erased, and of the months whose riders' rows have been removed.

Writing it is what erases a rider or closes a month. Each intake of files makes the store agree with it.
"""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date
from functools import lru_cache
from pathlib import Path

from duckdb import DuckDBPyConnection
from pydantic import BaseModel, Field

from pt_pipeline.disk import read_record, short_hash, write_record
from pt_pipeline.errors import DataError
from pt_pipeline.ingest.archive.catalogue import Catalogue
from pt_pipeline.store.damage import Damage
from pt_pipeline.store.kept import KeptFile, kept_folder
from pt_pipeline.store.locks import lock
from pt_pipeline.store.partitions import Store

REMOVED = ERASED, EXPIRED = "erased", "expired"
"""The outcomes of removed rows, of which only the line number stays."""
COMMON_CARDS = ""
"""In place of an operator's name, for the cards that no operator numbers on its own."""
_PREFIX_DIGITS = 6
_CURE = "Without it, removed riders would return. Restore it from a backup."


def tombstone(rider_id: int) -> str:
    """What is kept of an erased rider's id: a hash, after a few of its bits by which to search quickly."""
    return f"{rider_id:016x}"[:_PREFIX_DIGITS] + hashlib.sha256(b"%d" % rider_id).hexdigest()[:26]


class Tombstones:
    """Finds erased riders among the rows that a connection can read."""

    def __init__(self, db: DuckDBPyConnection, tombstones: Collection[str]) -> None:
        self._db, self._tombstones = db, tombstones
        prefixes = " ".join({one[:_PREFIX_DIGITS] for one in tombstones})
        db.execute(
            "create or replace temp table erased_prefixes as "
            "select try_cast('0x' || unnest(string_split(?, ' ')) as ubigint) as prefix",
            [prefixes],
        )

    def among(self, rows: str) -> list[int]:
        """The erased ones of the `rider_id` in a query."""
        prefix = f"rider_id >> {64 - 4 * _PREFIX_DIGITS}"
        alike = self._db.sql(
            f"select distinct rider_id from ({rows}) where {prefix} in (from erased_prefixes)"
        )
        return [rider for (rider,) in alike.fetchall() if tombstone(rider) in self._tombstones]


def is_one_of(riders: Collection[int], column: str = "rider_id") -> str:
    """SQL for whether a column has one of these ids."""
    return f"{column} in (select unnest('{list(riders)}'::ubigint[]))"


def exit_hash(rider_id: str) -> str:
    """SQL for what tells one tap-off from another, and names no rider."""
    return f"left(sha256({rider_id} || ' ' || epoch_us(alight_time)), 32)"


class Erasure(BaseModel):
    """The riders of one `pt-pipeline erase`, as tombstones."""

    day: date
    riders: set[str]
    """Of the ids that the tables have."""
    cards: dict[str, set[str]]
    """Of the ids that the archive has, by the operator whose cards they are."""
    operators: set[str]
    """All those whose cards were then told apart."""
    found: set[str] = Field(default_factory=set)
    """Those of `cards` that had fares."""
    rows: dict[int, int] = Field(default_factory=dict)
    """How many, by delivery."""

    def cards_in_files_of(self, operator: str, operators: set[str]) -> set[str]:
        """The same number is someone else's only if both operators were, and still are, told apart."""
        apart = self.operators & operators
        owners = (one for one in self.cards if one == operator or not {one, operator} <= apart)
        return {card for owner in owners for card in self.cards[owner]}


class ClosedMonth(BaseModel):
    month: date
    day: date
    """When it was closed."""
    has_expired: bool = False
    """Whether its rows leave the archive. If not, it is closed only while it lies outside the dates."""
    files: dict[str, str]
    """The checksums of its kept results, by their paths within the project."""
    deliveries: set[int]
    """Those that its results were built from."""
    newest_day: date
    """The newest that had records then."""
    late_exits: set[str] = Field(default_factory=set)
    """Hashes of the tap-offs that end its last rides in the next month. Left alone, each would be a ride."""
    questionnaires: dict[date, int] | None = None
    """If the model rests on this month, how many the survey then had in each month."""

    def kept(self, store: Store) -> list[KeptFile]:
        return [KeptFile.of(store, self.month, name, checksum) for name, checksum in self.files.items()]


class Removals(BaseModel):
    erasures: list[Erasure] = Field(default_factory=list)
    months: list[ClosedMonth] = Field(default_factory=list)
    """In the order that they were closed."""

    @property
    def erased_riders(self) -> set[str]:
        return {rider for erasure in self.erasures for rider in erasure.riders}

    @property
    def erased_cards(self) -> set[str]:
        return {card for erasure in self.erasures for cards in erasure.cards.values() for card in cards}

    @property
    def expired_months(self) -> list[date]:
        return [one.month for one in self.months if one.has_expired]


def read_removals(store: Store, catalogue: Catalogue) -> Removals:
    if record := _read(store):
        return _parsed(record)
    if lost := next(removals_damage(store, catalogue), None):
        raise DataError(f"{lost.describe(store.root)} {lost.cure} Until then, nothing is changed.")
    return Removals()


@contextmanager
def changing_removals(store: Store) -> Iterator[Removals]:
    """Change the record in place. It is written twice, since nothing else could mend it."""
    with lock(store, "removals"):
        yield (removals := read_removals(store, Catalogue(store)).model_copy(deep=True))
        for path in _paths(store):
            write_record(path, removals.model_dump_json())


def mend_removals(store: Store) -> None:
    with lock(store, "removals"):
        for path in _paths(store) if (record := _read(store)) else ():
            if record and read_record(path) != record:
                write_record(path, record.decode())


def removals_token(store: Store, removals: Removals) -> str:
    """Changes when there is more to remove, or when one copy of the record needs mending."""
    first, spare = map(read_record, _paths(store))
    return short_hash(len(removals.erasures), removals.expired_months, first == spare)


def removals_damage(store: Store, catalogue: Catalogue, thorough: bool = False) -> Iterator[Damage]:
    if record := _read(store):
        yield from (Damage(path) for path in _paths(store) if read_record(path) is None)
        kept = (file for month in _parsed(record).months for file in month.kept(store))
        yield from filter(None, (file.damage(thorough) for file in kept))
    elif any(path.exists() for path in (*_paths(store), kept_folder(store))) or any(
        one.contents.set_aside.keys() & REMOVED for one in catalogue.deliveries()
    ):
        yield Damage(_paths(store)[0], _CURE)


def _paths(store: Store) -> list[Path]:
    return [store.archive / "removals.json", store.archive / "removals.spare.json"]


def _read(store: Store) -> bytes | None:
    return next(filter(None, map(read_record, _paths(store))), None)


_parsed = lru_cache(maxsize=1)(Removals.model_validate_json)
