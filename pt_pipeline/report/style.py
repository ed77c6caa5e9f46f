"""Colours and words for the pipeline's own names, shared by the report and the rider's picture."""

import re
import unicodedata
from pathlib import Path
from typing import Any

import jinja2

from pt_pipeline.tables.graph import LABELS, PAPER_FEATURES

Row = dict[str, Any]

FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
INK, MUTED, GRID, SHADE = "#1b2733", "#5b6875", "#e3e8ed", "#f2f5f8"
# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, RED = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"
SLATE, GREY = "#3d5166", "#a9b3bd"

SEGMENT_NAMES = {
    "commuter": "Commuters",
    "non_commuter": "Other adults",
    "undetermined": "Undetermined",
    "student": "Students",
    "senior": "Seniors",
    "staff": "Staff",
    "other": "Other cards",
}
SEGMENT_COLOURS = dict(zip(SEGMENT_NAMES.values(), (BLUE, ORANGE, GREY, GREEN, PINK, SKY, RED), strict=True))
INDICATORS = {name: LABELS[name] for name in PAPER_FEATURES}

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def words(name: str) -> str:
    """`random_forest` as `Random forest`."""
    return name[:1].upper() + name[1:].replace("_", " ")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """Without the control characters that a stop's name may have and XML may not."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)


def text_width(text: str) -> int:
    """In Latin letters. A Chinese or Korean character takes two."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def shortened(text: str, width: int) -> str:
    if text_width(text) <= width:
        return text
    return next(text[:end] for end in range(width, -1, -1) if text_width(text[:end]) < width).rstrip() + "…"


def place_name(name: str) -> str:
    """Short enough for a table's cell."""
    return shortened(name, 48)


def map_name(zone_name: str, width: int) -> str:
    """A square of the grid is named after a stop, and a map shows well enough what is around it."""
    return shortened(zone_name.removeprefix("Around "), width)


def route_name(mode: str, route: str | None) -> str:
    """`Bus 7`, but not `Metro Metro 1`."""
    if route is None:
        return f"{words(mode)}, route unknown"
    return place_name(route if mode in route.lower() else f"{words(mode)} {route}")
