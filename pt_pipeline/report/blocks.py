"""What a section of the report is made of. A function that makes a block returns None if it has no input."""

from collections.abc import Callable
from dataclasses import dataclass, field

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.report.style import Row
from pt_pipeline.settings.operations import PrivacySettings


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str
    chart: alt.TopLevelMixin
    is_wide: bool = False


@dataclass(frozen=True)
class Listing:
    title: str
    caption: str
    rows: list[Row]
    """Cells by column heading. An empty cell shows as a dash."""
    numbers: dict[str, str] = field(default_factory=dict)
    """The format of each column of numbers."""
    is_wide: bool = False


BlockMaker = Callable[[DuckDBPyConnection, PrivacySettings], Figure | Listing | None]
