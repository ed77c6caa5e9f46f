"""The terms in which tables are declared, and the columns that many of them share."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from pt_pipeline.database import literal

Period = Literal["day", "month", "whole"]
Severity = Literal["blocking", "warning"]

MODES = ("bus", "tram", "ferry", "metro", "rail")
CARD_TYPES = ("adult", "student", "senior", "staff", "other")


@dataclass(frozen=True)
class Rule:
    """Something that is true of good rows. DuckDB counts the rows that break it.

    The SQL is about one row of the table. Its subqueries may read what the table's step reads or writes.
    """

    name: str
    description: str
    """What should hold and, where the user can act, the likely cause and the cure."""
    broken_by: str
    _: KW_ONLY
    severity: Severity = "blocking"
    among: str = "true"
    """The rows that the rule is about."""
    tolerance: float = 0.0
    """The share of those rows that may break it."""
    example: str | None = None
    """What to show of an offending row."""


@dataclass(frozen=True)
class Label:
    """How a column is shown to readers."""

    text: str
    format: str
    unit: str = ""
    axis: tuple[int, int] | None = None


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    description: str
    _: KW_ONLY
    required: bool = False
    values: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None
    label: Label | None = None

    @property
    def rules(self) -> list[Rule]:
        name, column = self.name, f'"{self.name}"'
        rules = []
        if self.required:
            rules.append(Rule(f"{name}_present", f"{name} is never empty.", f"{column} is null"))
        if self.values:
            allowed = ", ".join(map(literal, self.values))
            rules.append(
                Rule(f"{name}_known", f"{name} is one of {allowed}.", f"{column} not in ({allowed})")
            )
        if self.low is not None:
            rules.append(Rule(f"{name}_low", f"{name} is at least {self.low}.", f"{column} < {self.low}"))
        if self.high is not None:
            rules.append(Rule(f"{name}_high", f"{name} is at most {self.high}.", f"{column} > {self.high}"))
        return rules


@dataclass(frozen=True, eq=False)
class Table:
    """One table, declared once. Its casts, checks, schema in the UI and dictionary entry come from here."""

    name: str
    _: KW_ONLY
    group: str
    period: Period
    row: str
    """What one row is."""
    columns: list[Column]
    key: tuple[str, ...] = ()
    """Columns that tell the rows of a partition apart."""
    rules: list[Rule] = field(default_factory=list)
    figures: dict[str, str] = field(default_factory=dict)
    """SQL aggregates that the UI shows beside the row count, by label."""
    span: tuple[str, str] | None = None
    """The columns that hold a row's first and last date (empty for no limit).

    A day or month that reads such a table sees, and depends on, only the rows that overlap it. Where several
    of those have the same key apart from their dates, it sees the latest.
    """

    @property
    def partition_column(self) -> str | None:
        return {"day": "service_date", "month": "month"}.get(self.period)

    @property
    def definition(self) -> str:
        """The column list of a `create table` statement."""
        return ", ".join(f'"{column.name}" {column.type}' for column in self.columns)

    @property
    def no_rows(self) -> str:
        """A query with the table's columns and no rows."""
        nulls = ", ".join(f'null::{column.type} as "{column.name}"' for column in self.columns)
        return f"select {nulls} where false"

    @property
    def row_rules(self) -> list[Rule]:
        return [rule for column in self.columns for rule in column.rules] + self.rules


SERVICE_DATE = Column("service_date", "DATE", "The service day.", required=True)
MONTH = Column("month", "DATE", "The month's first day.", required=True)
RIDER_ID = Column("rider_id", "UBIGINT", "Keyed hash of the card number.", required=True)
CARD_TYPE = Column("card_type", "VARCHAR", "The kind of card.", required=True, values=CARD_TYPES)


def count(name: str, description: str) -> Column:
    return Column(name, "BIGINT", description, required=True, low=0)


def share(name: str, description: str, *, required: bool = False, label: Label | None = None) -> Column:
    return Column(name, "DOUBLE", description, required=required, low=0, high=1, label=label)


def position(prefix: str, subject: str, *, required: bool = False) -> list[Column]:
    return [
        Column(f"{prefix}lat", "DOUBLE", f"Latitude of {subject}.", required=required, low=-90, high=90),
        Column(f"{prefix}lon", "DOUBLE", f"Longitude of {subject}.", required=required, low=-180, high=180),
    ]
