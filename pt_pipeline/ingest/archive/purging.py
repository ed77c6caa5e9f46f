"""Taking the rows of erased riders and of expired months out of the archive's copies.

A removed row keeps its line number and nothing else, so that the ledger still adds up.
"""

from collections import Counter
from datetime import datetime
from pathlib import Path

from pt_pipeline.database import scalar
from pt_pipeline.disk import short_hash
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.ingest.archive.editing import Archive
from pt_pipeline.ingest.archive.removals import (
    COMMON_CARDS,
    ERASED,
    EXPIRED,
    Erasure,
    Removals,
    Tombstones,
    exit_hash,
    is_one_of,
    tombstone,
)
from pt_pipeline.ingest.parse.blocks import operator_of
from pt_pipeline.ingest.parse.contents import Day, read_rows, service_day
from pt_pipeline.periods import month_after, month_of
from pt_pipeline.riders import operator_mask
from pt_pipeline.settings import Settings

RIDER_SOURCES = ("afc", "survey")
"""The landing folders whose rows are about riders."""


def purge(archive: Archive, settings: Settings) -> None:
    removals = archive.removals
    for delivery in _about_riders(archive) if removals.expired_months else ():
        _expire(archive, delivery, removals, settings)
        _expire_late_exits(archive, archive.deliveries[delivery.number], removals, settings)
    if not removals.erasures:
        return
    search = _Search(archive, removals.erasures, settings)
    for delivery in _about_riders(archive):
        if delivery.purged != _purge_mark(delivery, removals):
            if riders := search.riders_in(delivery):
                _blank(archive, delivery, is_one_of(riders), ERASED)
            purged = archive.deliveries[delivery.number]
            archive.note(purged.but(purged=_purge_mark(purged, removals)))


def with_rows_counted(archive: Archive, erasure: Erasure, settings: Settings) -> Erasure:
    """An erasure that has not been carried out, with the cards and the rows that it will find."""
    search, found, rows = _Search(archive, [erasure], settings), set[str](), Counter[int]()
    for delivery in _about_riders(archive):
        if riders := search.riders_in(delivery):
            found.update(map(tombstone, riders if delivery.source == "afc" else ()))
            rows[delivery.number] = len(archive.db.sql(f"{archive.rows(delivery)} where {is_one_of(riders)}"))
    return erasure.model_copy(update={"found": found, "rows": dict(rows)})


def card_operators(settings: Settings) -> set[str]:
    return {COMMON_CARDS, *(one.name for one in settings.operators if "card" in one.own_ids)}


def card_operator_of(delivery: Delivery, settings: Settings) -> str:
    operator = operator_of(settings, delivery.name)
    return operator.name if operator and "card" in operator.own_ids else COMMON_CARDS


class _Search:
    def __init__(self, archive: Archive, erasures: list[Erasure], settings: Settings) -> None:
        self._archive, self._settings, operators = archive, settings, card_operators(settings)
        self._cards = {
            operator: {card for one in erasures for card in one.cards_in_files_of(operator, operators)}
            for operator in operators
        }
        self._tombstones = Tombstones(archive.db, set().union(*self._cards.values()))

    def riders_in(self, delivery: Delivery) -> list[int]:
        if not delivery.contents.taken:
            return []
        rows = self._archive.rows(delivery)
        cards = self._cards[card_operator_of(delivery, self._settings)]

        def erased(among: str) -> list[int]:
            return [rider for rider in self._tombstones.among(among) if tombstone(rider) in cards]

        if "rider_id_by_length" not in self._archive.db.sql(rows).columns:
            return erased(rows)
        padded = erased(f"select unnest(rider_id_by_length) as rider_id {rows}")
        return [*erased(rows), *self._without_zeros(padded, rows)]

    def _without_zeros(self, padded: list[int], questionnaires: str) -> list[int]:
        """The ids of those that lost these cards' leading zeros, unless what is left is another's card."""
        db, fares = self._archive.db, [one for one in self._archive.readable() if one.source == "afc"]
        query = (
            f"select rider_id {questionnaires} where list_has_any(rider_id_by_length, '{padded}'::ubigint[])"
        )
        short = {rider for (rider,) in db.sql(query).fetchall()} - {*padded}
        if short and fares:
            riding = f"select distinct rider_id {self._archive.rows(*fares)} where {is_one_of(short)}"
            short -= {rider for (rider,) in db.sql(riding).fetchall()}
        return list(short)


def _about_riders(archive: Archive) -> list[Delivery]:
    return [one for one in archive.readable() if one.source in RIDER_SOURCES]


def _purge_mark(delivery: Delivery, removals: Removals) -> str:
    return short_hash(delivery.row_files, len(removals.erasures))


def _expire(archive: Archive, delivery: Delivery, removals: Removals, settings: Settings) -> None:
    months, contents = removals.expired_months, delivery.contents
    days = [day for day, span in contents.days.items() if span.rows and month_of(day) in months]
    if days or (contents.taken and delivery.source == "survey"):
        day = service_day(settings.day_starts_at) if days else "survey_date"
        has_expired = f"strftime({day}, '%Y-%m') in {[f'{month:%Y-%m}' for month in months]}"
        # The days stay listed, so that the file still belongs to its months and to no others.
        starts = {day: datetime.combine(day, settings.day_starts_at) for day in days}
        emptied = {day: Day(rows=0, first=start, last=start) for day, start in starts.items()}
        _blank(
            archive, delivery.but(contents=contents.but(days=contents.days | emptied)), has_expired, EXPIRED
        )


def _expire_late_exits(archive: Archive, delivery: Delivery, removals: Removals, settings: Settings) -> None:
    operator, days = card_operator_of(delivery, settings), delivery.contents.days
    rider_id = f"xor(rider_id, {operator_mask(operator)}::ubigint)" if operator else "rider_id"
    for closed in removals.months:
        if closed.has_expired and closed.late_exits and (day := month_after(closed.month)) in days:
            condition = f"""
                time between '{day}' and date '{day}' + 2 and board_time is null
                and {exit_hash(rider_id)} in (select unnest({sorted(closed.late_exits)}))
            """
            if days[day].rows:
                _blank(archive, archive.deliveries[delivery.number], condition, EXPIRED)


def _blank(archive: Archive, delivery: Delivery, condition: str, outcome: str) -> None:
    """A rejected row has no date, so the value that it quotes goes with the first of its file's months."""
    detail = "null::varchar" if outcome == EXPIRED else "detail"

    def has_any(path: Path, test: str) -> bool:
        return bool(scalar(archive.db, f"select exists ({read_rows([path])} where {test})"))

    paths = archive.copies.rows_of(delivery)
    if files := [path for path in paths if has_any(path, condition)]:
        if outcome == EXPIRED:
            files += [path for path in paths if path not in files and has_any(path, "detail is not null")]
        query = f"""
            select * replace ({detail} as detail) from archived where ({condition}) is not true
            union all by name
            select delivery, row, '{outcome}' as outcome from archived where {condition}
        """
        archive.rewrite(delivery, query, only=files)
