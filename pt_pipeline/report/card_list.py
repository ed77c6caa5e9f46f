"""A list of card numbers that the analyst already holds, as people save one."""

import re
from pathlib import Path

from pt_pipeline.errors import UsageError
from pt_pipeline.settings.lists import read_lines

HEADING = "card_id"
ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d(\.\d+)?E\+\d+", re.IGNORECASE)


def read_cards(path: Path) -> list[str]:
    """The distinct cells of the file's `card_id` column, or else of its only column, in their order."""
    lines = read_lines(path)
    first = [cell.lower() for cell in next(iter(lines.values()), [])]
    if HEADING in first:
        column = first.index(HEADING)
        del lines[min(lines)]
    else:
        column = _only_column(path, lines)

    cards = {line: cells[column] for line, cells in lines.items() if any(cells[column : column + 1])}
    if not cards:
        raise UsageError(f"{path} lists no cards. Put one card number on each line.")
    for line, card in cards.items():
        if ROUNDED_BY_A_SPREADSHEET.fullmatch(card):
            raise UsageError(
                f"{path}, line {line}: a spreadsheet has rounded this card number, and its last digits are "
                "lost. Make the list again from its source, with the column formatted as text."
            )
    return list(dict.fromkeys(cards.values()))


def may_have_heading(cards: list[str]) -> bool:
    """Whether the first entry looks like a heading in any language: no digit, and a length of its own."""
    first, *others = cards
    return bool(others) and not re.search(r"\d", first) and len(first) not in map(len, others)


def _only_column(path: Path, lines: dict[int, list[str]]) -> int:
    filled = {column for cells in lines.values() for column, cell in enumerate(cells) if cell}
    if len(filled) > 1:
        raise UsageError(f"{path} has several columns. Name the one with the card numbers {HEADING}.")
    return min(filled, default=0)
