"""Removing card numbers from where they do not belong: other columns, answers, messages and files' names.

A card is known by its keyed hash, so this needs no list of card numbers, and no guess at how they look.
"""

from collections import Counter
from pathlib import Path

import pyarrow as pa

from pt_pipeline.database import run_sql
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.ingest.archive.editing import Archive
from pt_pipeline.ingest.archive.redaction.spellings import (
    LONGEST_CARD,
    SHORTEST_CARD,
    blot_out,
    is_long_number,
    spellings_in,
)
from pt_pipeline.ingest.archive.removals import Tombstones, is_one_of
from pt_pipeline.ingest.parse.contents import with_columns
from pt_pipeline.ingest.parse.polygons import POLYGONS
from pt_pipeline.riders import define_rider_id

SQL = Path(__file__).parent
FIELDS = {
    "afc": ["route_id", "vehicle_id", "trip_id", "board_stop", "alight_stop", "detail"],
    "survey": ["detail"],
}
"""The columns of text in the rows of each source that has cards, apart from a survey's answers."""
ID_FIELDS = {
    "afc": ("route_id", "vehicle_id", "board_stop", "alight_stop"),
    "network": ("stop_id", "route_id"),
}
DELIVERIES_CONSULTED = 30
ODD_CELLS_TRIED = 10_000
"""If none of so many has a card within it, the rest are not searched."""


def redact_cards(archive: Archive, key: str) -> None:
    """Seek every known card in what is new, and the new cards in what came before."""
    whole = [one for one in archive.deliveries.values() if one.number not in archive.losses]
    new = [one for one in whole if one.redaction == "due"]
    define_rider_id(archive.db, key)
    if new:
        _Search(archive, cards_of=whole).redact(new)
    if any(one.contents.card_lengths for one in new):
        _Search(archive, cards_of=new).redact([one for one in whole if one.redaction != "due"])


class _Search:
    def __init__(self, archive: Archive, cards_of: list[Delivery]) -> None:
        self._archive, self._db = archive, archive.db
        spans = {one.number: span for one in cards_of if (span := one.contents.card_lengths)}
        self._with_cards = list(spans)
        self._lengths = {length for low, high in set(spans.values()) for length in range(low, high + 1)}
        self._lengths &= set(range(SHORTEST_CARD, LONGEST_CARD + 1))

    def redact(self, deliveries: list[Delivery]) -> None:
        with_rows = [one for one in deliveries if one.is_in_force and one.redaction != "done"]
        self._list_suspect_cells(with_rows)
        answers = {one.number: self._answers(one) for one in with_rows if one.source == "survey"}
        texts = {text for one in deliveries for text in _texts_of(one)}.union(*answers.values())
        for limit in (ODD_CELLS_TRIED, "100%"):
            odd_cells = {
                cell for (cell,) in self._db.sql(f"from odd_cells order by cell limit {limit}").fetchall()
            }
            redacted = self._find_cards(texts | odd_cells)
            respelled = list(odd_cells & redacted.keys())
            if len(odd_cells) < ODD_CELLS_TRIED or not respelled:
                break
        with_more = [cell for cell in respelled if any(map(str.isalnum, redacted[cell]))]
        run_sql(self._db, SQL / "cards_in_cells.sql", respelled=respelled, with_more=with_more)
        self._spare_established_ids()
        suspected, cards_in_cells = (
            dict(self._db.sql(f"select delivery, count(*) from {table} group by delivery").fetchall())
            for table in ("suspects", "cards_in_cells")
        )

        for one in deliveries:
            is_open = one.redaction == "open" or one.number in suspected or one.number in answers
            changed = _with_texts(one, redacted).but(redaction="open" if is_open else "done")
            new_answers = _redacted_answers(answers.get(one.number, {}), redacted)
            if removed := cards_in_cells.get(one.number, 0) + len(new_answers):
                contents = one.contents.but(cards_removed=one.contents.cards_removed + removed)
                self._rewrite(changed.but(contents=contents), new_answers)
            elif _texts_of(changed) != _texts_of(one):
                self._archive.save(changed)
            else:
                self._archive.note(changed)

    def _list_suspect_cells(self, deliveries: list[Delivery]) -> None:
        """Make `suspects`: the values in the rows that are removed if they prove to be cards."""
        self._db.execute("""
            create or replace temp table long_cells
                (delivery integer, field varchar, cell varchar, rider ubigint, is_shared boolean)
        """)
        for source, fields in FIELDS.items():
            if self._lengths and (these := [one for one in deliveries if one.source == source]):
                is_long = " or ".join(f"strlen({field}) >= {min(self._lengths)}" for field in fields)
                self._db.execute(f"""
                    insert into long_cells
                    select
                        delivery, field, cell, min(rider_id),
                        (min(rider_id) < max(rider_id)) is true
                    from ({with_columns(self._archive.rows(*these), fields)} where {is_long})
                    unpivot (cell for field in ({", ".join(fields)}))
                    where strlen(cell) >= {min(self._lengths)}
                    group by delivery, field, cell
                """)
        run_sql(self._db, SQL / "suspects.sql", card_lengths=list(self._lengths))

    def _answers(self, survey: Delivery) -> dict[str, list[str]]:
        """Each answer that was given, with the questions that it answers."""
        entries = f"select unnest(map_entries(answers), recursive := true) {self._archive.rows(survey)}"
        return dict(
            self._db.sql(f"select value, list(distinct key) from ({entries}) group by all").fetchall()
        )

    def _find_cards(self, texts: set[str]) -> dict[str, str]:
        """Make `cards`, the ids of those among the suspects and in `texts`. Gives the texts without them."""
        spellings = {text: list(spellings_in(text, self._lengths)) for text in texts}
        spelled = [{"text": text, "card": one.card} for text, found in spellings.items() for one in found]
        schema = pa.schema({"text": pa.string(), "card": pa.string()})
        self._db.register("spelled", pa.Table.from_pylist(spelled, schema))
        self._db.execute("""
            create or replace temp table cards as
            select rider_id from suspects union select rider_id_of(card) from spelled
        """)
        if len(self._db.table("cards")):
            rows = self._archive.rows(*(self._archive.deliveries[number] for number in self._with_cards))
            known = f"select distinct rider_id {rows} where rider_id in (from cards)"
            erased = Tombstones(self._db, self._archive.removals.erased_cards).among("from cards")
            self._db.execute(
                f"create or replace temp table cards as {known} union from cards where {is_one_of(erased)}"
            )
        spelled_cards = self._db.sql("select card from spelled where rider_id_of(card) in (from cards)")
        cards = {card for (card,) in spelled_cards.fetchall()}
        found = {text: [one for one in spellings[text] if one.card in cards] for text in texts}
        return {text: blot_out(text, found[text]) for text in texts if found[text]}

    def _spare_established_ids(self) -> None:
        """A small file cannot show that its ids only look like cards, but the deliveries before it can."""
        tables = [one for one in self._archive.readable() if one.contents.layout != POLYGONS]
        judged = [one for one in tables if one.redaction == "done"]
        for source, fields in ID_FIELDS.items() if len(self._db.table("cards_in_cells")) else ():
            for one in [one for one in judged if one.source == source][-DELIVERIES_CONSULTED:]:
                ids = f"select unnest([*columns(lambda name: name in {fields})]) {self._archive.rows(one)}"
                self._db.execute(f"delete from cards_in_cells where may_be_chance and cell in ({ids})")

    def _rewrite(self, delivery: Delivery, answers: dict[str, str]) -> None:
        """A stop, route or vehicle that is a card number is not known, so it is left empty.

        A rider's own place, such as `0012345678-home`, is known, and gets a keyed hash for its id.
        """
        cells = "select cell from cards_in_cells where"
        columns = [
            f"""case
                when {field} in ({cells} field = '{field}' and is_own_place)
                    then '#' || hex(rider_id_of({field}))
                when {field} in ({cells} field = '{field}') then null
                else {field}
            end as {field}"""
            for field in FIELDS[delivery.source]
        ]
        if answers:
            self._db.execute("set variable redacted = map(?, ?)", [list(answers), list(answers.values())])
            columns.append("""map(map_keys(answers), [
                coalesce(getvariable('redacted')[answer], answer) for answer in map_values(answers)
            ]) as answers""")
        rows = with_columns("from archived", FIELDS[delivery.source])
        self._archive.rewrite(delivery, f"select * replace ({', '.join(columns)}) {rows}")


def _redacted_answers(questions_of: dict[str, list[str]], redacted: dict[str, str]) -> dict[str, str]:
    """Where known cards are half of the long numbers that answer a question, the others are cards too."""
    numbers = {answer: questions for answer, questions in questions_of.items() if is_long_number(answer)}
    lead = Counter[str]()
    for answer, questions in numbers.items():
        lead.update(dict.fromkeys(questions, 1 if redacted.get(answer) == "#" else -1))
    unknown = [answer for answer, questions in numbers.items() if all(lead[one] >= 0 for one in questions)]
    return {answer: redacted[answer] for answer in questions_of.keys() & redacted.keys()} | dict.fromkeys(
        unknown, "#"
    )


def _texts_of(delivery: Delivery) -> list[str]:
    return [delivery.name, delivery.error or "", *(version.name for version in delivery.grew_from)]


def _with_texts(delivery: Delivery, redacted: dict[str, str]) -> Delivery:
    name, error, *names = (redacted.get(text, text) for text in _texts_of(delivery))
    grew_from = tuple(version.but(name=it) for version, it in zip(delivery.grew_from, names, strict=True))
    return delivery.but(name=name, error=error or None, grew_from=grew_from)
