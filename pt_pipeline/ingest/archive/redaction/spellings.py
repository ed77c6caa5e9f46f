"""The ways in which a card number can be written within a text."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

SHORTEST_CARD, LONGEST_CARD = 6, 32
"""Shorter numbers are too often something else."""
_PIECE = re.compile(r"\d+|[A-Za-z]+")
_DATE = re.compile(r"(19|20)\d\d([-/._]\d\d?){1,2}")


class Spelling(NamedTuple):
    """A stretch of a text, and a card number that it could be."""

    start: int
    end: int
    card: str


def spellings_in(text: str, card_lengths: set[int]) -> Iterator[Spelling]:
    """A number may be in groups, in another case, or without the leading zeros that a spreadsheet drops."""
    pieces = list(_PIECE.finditer(text))
    for at, first in enumerate(pieces):
        joined, end = "", first.start()
        for piece in pieces[at : at + LONGEST_CARD]:
            if (
                piece.start() - end > 1
                or len(joined := joined + unicodedata.normalize("NFKC", piece[0])) > LONGEST_CARD
            ):
                break
            end = piece.end()
            written = text[first.start() : end]
            if len(joined) >= SHORTEST_CARD and not _DATE.fullmatch(written):
                groups = [(" ", 4), ("-", 4), (":", 2), (" ", 2)]
                forms = {
                    written,
                    joined,
                    *(gap.join(re.findall(f".{{1,{size}}}", joined)) for gap, size in groups),
                }
                if written.isdecimal() and len(written) > SHORTEST_CARD:
                    forms.update(map(joined.zfill, card_lengths))
                forms = {form for form in forms if len(form) in card_lengths}
                for card in {*forms, *map(str.upper, forms), *map(str.lower, forms)}:
                    yield Spelling(first.start(), end, card)


def blot_out(text: str, spellings: list[Spelling]) -> str:
    """`text` with one `#` for each stretch that some of `spellings` cover."""
    signs = list(text)
    for start, end, _ in spellings:
        signs[start:end] = "\0" * (end - start)
    return re.sub("\0+", "#", "".join(signs))


def is_long_number(text: str) -> bool:
    return len(text) >= SHORTEST_CARD and bool(re.fullmatch("[0-9A-Fa-f :-]+", text))
