"""What a page is made of. A function that makes a block returns None if it has no input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.report.style import Row
from pt_pipeline.settings.operations import PrivacySettings

if TYPE_CHECKING:
    from pt_pipeline.report.headline import Tile


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str
    chart: alt.TopLevelMixin
    is_wide: bool = False


@dataclass(frozen=True)
class Cell:
    """A table's cell that is more than its text."""

    text: str
    note: str | None = None
    """A second line, in small print."""
    bar: float | None = None
    """The length of a bar beside the text, from 0 to 1."""
    shade: float | None = None
    """The depth of the cell's colour, from 0 to 1."""
    link: str | None = None
    is_strong: bool = False


@dataclass(frozen=True)
class Listing:
    title: str
    caption: str
    rows: list[Row]
    """Cells by column heading. An empty cell shows as a dash."""
    numbers: dict[str, str] = field(default_factory=dict)
    """The format of each column of numbers."""
    is_wide: bool = False


@dataclass(frozen=True)
class Map:
    title: str
    caption: str
    drawing: Row
    """What `templates/map.html` draws."""
    is_wide: bool = False


@dataclass(frozen=True)
class Tiles:
    tiles: list["Tile"]


Block = Figure | Listing | Map | Tiles
BlockMaker = Callable[[DuckDBPyConnection, PrivacySettings], Block | Sequence[Block] | None]


def bar(value: float, longest: float, is_rounded: bool = False) -> Cell:
    return Cell("≈" * is_rounded + f"{value:,.0f}", bar=value / (longest or 1))
