"""The terms in which tables are declared, and the columns that many of them share."""

import re
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from pt_pipeline.database import GATED_MODES, literal

Period = Literal["day", "month", "whole"]
Severity = Literal["blocking", "warning"]

MODES = ("bus", "tram", "ferry", "metro", "rail")
IS_GATED = [mode in GATED_MODES for mode in MODES]
CARD_TYPES = ("adult", "student", "senior", "staff", "other")

KEY_RULE = "key_unique"
ANY_ROW = "any_row"
"""A constant column, with which even a key of one column or of empty values is a compound one."""
OUR_FAULT = "No input should cause this, so please report it."
_COUNTED, _SOME = re.compile(r"\{(.*)\|(.*)\}"), r"Some \2"


@dataclass(frozen=True)
class Rule:
    """Something that good rows do not do.

    The SQL is about one row of the table. Its subqueries may read what the table's step reads or writes.
    """

    name: str
    problem: str
    """What is wrong if it is broken. `{day is|days are}` stands for the count, with words to suit it."""
    cure: str
    broken_by: str
    _: KW_ONLY
    severity: Severity = "blocking"
    among: str = "true"
    """The rows that the rule is about."""
    tolerance: float = 0.0
    """The share of those rows that may break it."""
    example: str | None = None
    """What to show of an offending row."""
    expectation: tuple[str, dict[str, object]] | None = field(default=None, compare=False)
    """The expectation of Great Expectations that says the same, with its arguments."""

    @property
    def breach(self) -> str:
        return f"({self.among}) and ({self.broken_by})"

    @property
    def description(self) -> str:
        return f"{_COUNTED.sub(_SOME, self.problem)}. {self.cure}"

    def message(self, violations: int, among: int, places: str) -> str:
        count = f"{violations:,} of {among:,}" if self.tolerance and among > 1 else f"{violations:,}"
        problem = _COUNTED.sub(count + (r" \1" if count == "1" else r" \2"), self.problem)
        return f"{problem}{places and ': '}{places.removesuffix('.')}. {self.cure}"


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
        name, allowed, rules = self.name, ", ".join(map(literal, self.values)), []

        def add(limit: str, fault: str, test: str, kind: str, **arguments: object) -> None:
            problem = f"{{row has|rows have}} {fault}"
            expectation = (f"expect_column_values_to_{kind}", {"column": name, **arguments})
            rules.append(
                Rule(f"{name}_{limit}", problem, OUR_FAULT, f'"{name}" {test}', expectation=expectation)
            )

        if self.required:
            add("present", f"no {name}", "is null", "not_be_null")
        if self.values:
            add("known", f"an unknown {name}", f"not in ({allowed})", "be_in_set", value_set=self.values)
        if self.low is not None:
            add("low", f"{name} below {self.low}", f"< {self.low}", "be_between", min_value=self.low)
        if self.high is not None:
            add("high", f"{name} above {self.high}", f"> {self.high}", "be_between", max_value=self.high)
        return rules


@dataclass(frozen=True, eq=False)
class Table:
    """One table, declared once. Its casts, checks, schema in the UI and dictionary entry come from here."""

    name: str
    _: KW_ONLY
    about: str
    """What it is for, in a line."""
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

    group_rows: int = 250_000
    """In each row group of its files. Large groups save room, and small ones find a rider sooner."""

    @property
    def partition_column(self) -> str | None:
        return {"day": "service_date", "month": "month"}.get(self.period)

    @property
    def is_rider_level(self) -> bool:
        """Whether its rows are about single riders, so that `erase` and `keep_months` remove them."""
        return any(column.name == RIDER_ID.name for column in self.columns)

    @property
    def times(self) -> list[str]:
        return [column.name for column in self.columns if column.type == "TIMESTAMP"]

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
    def all_rules(self) -> list[Rule]:
        """Those of its columns, its own, and that of its key."""
        unique = Rule(
            KEY_RULE,
            f"{{row repeats|rows repeat}} another's {', '.join(self.key)}",
            OUR_FAULT,
            "false",
            expectation=("expect_compound_columns_to_be_unique", {"column_list": [*self.key, ANY_ROW]}),
        )
        return [
            *(rule for column in self.columns for rule in column.rules),
            *self.rules,
            *[unique] * bool(self.key),
        ]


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
