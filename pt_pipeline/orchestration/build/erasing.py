"""Erasing riders: recording it, having it carried out, and accounting for it."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from duckdb import DuckDBPyConnection

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.ingest.archive.editing import editing
from pt_pipeline.ingest.archive.originals import files_with_cards
from pt_pipeline.ingest.archive.purging import card_operators, with_rows_counted
from pt_pipeline.ingest.archive.removals import (
    COMMON_CARDS,
    Erasure,
    changing_removals,
    is_one_of,
    tombstone,
)
from pt_pipeline.ingest.parse.cells import PADDING
from pt_pipeline.orchestration.build.building import build, private_connection
from pt_pipeline.orchestration.build.tidying import rider_pictures, stored_partitions
from pt_pipeline.orchestration.plan.pipeline import RECEIVING
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.project import Project
from pt_pipeline.riders import operator_mask
from pt_pipeline.store.views import select_partitions
from pt_pipeline.tables.catalogue import TABLES


@dataclass(frozen=True)
class Card:
    operator: str
    number: str
    rider_id: int
    """As the tables have it."""

    @property
    def archived(self) -> str:
        """The tombstone of its id in the archive, where no operator's ids are marked."""
        return tombstone(self.rider_id ^ (operator_mask(self.operator) if self.operator else 0))


@dataclass(frozen=True)
class Receipt:
    """It holds no card number. A card is named by its place in the list, from 1."""

    cards: int
    erased_before: dict[int, date]
    unknown: list[int]
    archive_rows: dict[str, int]
    """By delivery."""
    table_rows: dict[str, int]
    pictures: int
    landed_files: list[str]
    """Those that still hold a card."""
    unsearched_files: list[str]


def erase(project: Project, numbers: list[str]) -> Receipt:
    """Remove every row of these cards. The totals that counted them are stale until the next run."""
    cards, intake = _identify(project, numbers), Task(RECEIVING, None)
    with private_connection(project, intake, is_alone=True) as (db, _):
        with suppress(DataError):  # a damaged archive must not keep the erasure from being recorded
            Deliveries(project.root, project.settings).receive(db)
        earlier = _record(db, project, cards)
        table_rows = _count_rows(db, project, [card.rider_id for card in cards])
    removals = Deliveries(project.root, project.settings).removals
    pictures = len(list(rider_pictures(project, removals.erased_riders, [])))
    try:
        build(project, intake, is_alone=True, force=True)
    except DataError as error:
        raise DataError(f"The erasure is recorded, but not finished. {error} Then erase again.") from None

    deliveries, asked = Deliveries(project.root, project.settings), {tombstone(one.rider_id) for one in cards}
    found = {card for erasure in removals.erasures for card in erasure.found}
    rows: defaultdict[int, int] = defaultdict(int)
    for erasure in (one for one in removals.erasures if one.riders <= asked):
        for number, count in erasure.rows.items():
            rows[number] += count
    labels = {
        it.number: one.label for one in deliveries.catalogue.deliveries() for it in (one, *one.grew_from)
    }
    by_operator = {one.operator: list[str]() for one in cards}
    for card in cards:
        by_operator[card.operator].append(card.number)
    holding = list(files_with_cards(deliveries, by_operator, rows))
    places = list(enumerate(cards, 1))
    return Receipt(
        cards=len(cards),
        erased_before={at: day for at, card in places if (day := earlier.get(tombstone(card.rider_id)))},
        unknown=[at for at, card in places if card.archived not in found],
        archive_rows={f"{labels.get(n, 'a file')} (delivery {n})": rows[n] for n in sorted(rows)},
        table_rows=table_rows,
        pictures=pictures,
        landed_files=[one.label for one, was_searched in holding if was_searched],
        unsearched_files=[one.label for one, was_searched in holding if not was_searched],
    )


def _identify(project: Project, numbers: list[str]) -> list[Card]:
    operators, cards = card_operators(project.settings) - {COMMON_CARDS}, []
    for written, rider_id in zip(numbers, project.rider_ids(numbers), strict=True):
        name, _, number = written.strip(PADDING).partition(":")
        cards.append(
            Card(name, number, rider_id) if name in operators else Card(COMMON_CARDS, written, rider_id)
        )
    return cards


def _record(db: DuckDBPyConnection, project: Project, cards: list[Card]) -> dict[str, date]:
    """Add the cards that are not yet erased. Gives the day on which each other rider was."""
    with editing(db, project.store) as archive:
        earlier = {rider: one.day for one in archive.removals.erasures for rider in one.riders}
        if new := [card for card in cards if tombstone(card.rider_id) not in earlier]:
            erasure = Erasure(
                day=project.settings.today,
                riders={tombstone(card.rider_id) for card in new},
                cards={
                    operator: {card.archived for card in new if card.operator == operator}
                    for operator in {card.operator for card in new}
                },
                operators=card_operators(project.settings),
            )
            erasure = with_rows_counted(archive, erasure, project.settings)
            with changing_removals(project.store) as removals:
                removals.erasures.append(erasure)
    return earlier


def _count_rows(db: DuckDBPyConnection, project: Project, riders: list[int]) -> dict[str, int]:
    store, counts = project.store, {}
    for table in (one for one in TABLES.values() if one.is_rider_level):
        whole = (partition for partition in stored_partitions(store, table) if store.stamp(table, partition))
        counts[table.name] = len(db.sql(select_partitions(store, table, whole)).filter(is_one_of(riders)))
    return {name: count for name, count in counts.items() if count}
