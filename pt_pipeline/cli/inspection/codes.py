"""Finding the column of a coded field, and the meaning of each code that says it in words."""

import re

from pt_pipeline.cli.inspection import clues
from pt_pipeline.cli.inspection.guess import OPEN, Guess, taken
from pt_pipeline.cli.inspection.sample import Column
from pt_pipeline.ingest.parse.layouts import SYNONYMS
from pt_pipeline.ingest.parse.records import LIKE_A_CARD
from pt_pipeline.settings.sources import CODES, SKIP

GATED = ("metro", "rail")


def meaning_of(field: str, code: str) -> str | None:
    if known := _as_the_reader_knows(field, code):
        return known
    found = [one for one, clue in clues.CODE_WORDS[field].items() if re.search(clue, clues.words(code))]
    if field == "event" and not found and meaning_of("mode", code) not in (None, *GATED):
        return "on"  # a fare paid on board, among taps at gates
    return found[0] if len(found) == 1 else None


def speaks_of(field: str, column: Column) -> bool:
    """Whether most of a column's codes are words for the field, whatever the column is called."""
    others = [clues.NAMES[one][0] for one in ("route_id", "stop_id", "vehicle_id")]
    if field == "mode" and any(map(column.is_called, [clues.OPERATOR, *others])):
        return False  # an operator called Metro may run buses, to a stop called Ferry Road
    meanings = [meaning_of(field, code) for code in column.codes]
    if field == "event":
        return {"on", "off"} <= set(meanings) and not column.is_called(clues.NAMES["direction"][0])
    return field != "is_commuter" and 2 * meanings.count(None) < len(meanings)


def guess_codes(field: str, column: Column, cards: set[str]) -> Guess:
    """A map of all of the column's codes, unless the reader knows them."""
    if all(_as_the_reader_knows(field, code) for code in column.codes):
        return taken(column)
    # A shifted row can put a card number here.
    shapes = {re.sub(r"\d", "9", card) for card in cards if len(card) >= 5}
    shown = [
        code
        for code in column.codes
        if meaning_of(field, code) or not (re.search(LIKE_A_CARD, code) or re.sub(r"\d", "9", code) in shapes)
    ]
    values = {re.sub(r"^(\d+)\.0$", r"\1", code): meaning_of(field, code) or OPEN for code in shown}
    notes = [f"each ? is one of {', '.join(CODES[field])}, {SKIP}"] if OPEN in values.values() else []
    if hidden := len(column.codes) - len(shown):
        notes.append(f"{hidden} more could be card numbers, and are not shown")
    spec = {"column": column.name, **({"values": values} if values else {"default": OPEN})}
    return Guess(spec, [column], "; ".join(notes))


def ask_for_event(columns: list[Column]) -> Guess | None:
    """Gates that charge on leaving show it only in a fare that is zero in half of the rows."""
    for column in columns:
        zeros = [cell for cell in column.values if re.fullmatch(r"0+([.,]0+)?", cell)]
        is_amount = len(column.distinct) > 2 and column.looks_like(r"-?\d+([.,]\d+)?")
        if is_amount and 0.35 < len(zeros) / len(column.values) < 0.65:
            values = {re.sub(r"\.0$", "", zero): OPEN for zero in sorted(set(zeros))}
            note = "half of these are 0: if those are entries, put on for them and off for the default"
            return Guess({"column": column.name, "values": values, "default": OPEN}, [column], note)
    return None


def _as_the_reader_knows(field: str, code: str) -> str | None:
    word = re.sub("[_-]", " ", code.lower())
    if word in (*CODES[field], SKIP):
        return word
    return next((meaning for meaning, known in SYNONYMS[field].items() if word in known), None)
