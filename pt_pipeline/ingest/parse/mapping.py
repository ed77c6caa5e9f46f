"""Matching a file's columns to a layout's fields."""

import functools
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.formats.files import File, Table
from pt_pipeline.ingest.parse.layouts import ALIASES, SURVEY, Layout, layouts_for
from pt_pipeline.settings.sources import ColumnMapping, Source, TimedSource


@functools.lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A column name without its case, spaces and punctuation: `Card ID` and `card_id` are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


@dataclass(frozen=True)
class Mapping:
    """One way to read a file: with one block of settings, as one layout."""

    table: Table
    block: Source
    layout: Layout

    @cached_property
    def positions(self) -> dict[str, int]:
        """The column of each field that comes straight from one."""
        found = {}
        for field in self.layout.fields:
            for name in _names_for(field, self.block):
                if matches := self._columns_called(name):
                    found[field] = matches[0]
                    break
        return found

    @cached_property
    def sql_columns(self) -> dict[str, int]:
        """The columns that the block's SQL may mean, by the name that it would use."""
        sql = _sql_of(self.block)
        found: dict[str, int] = {}
        for position, name in enumerate(self.table.columns):
            for spelling in _mentions(name, sql):
                found.setdefault(spelling, position)
        return found

    @cached_property
    def answers(self) -> dict[str, int]:
        """A survey's further columns. One that the card number is worked out from is not among them."""
        if self.layout is not SURVEY:
            return {}
        card_sql = (self.spec("card_id").sql or "").lower()
        found: dict[str, int] = {}
        for position, name in enumerate(self.table.columns):
            if name and position not in self.positions.values() and not _mentions(name, card_sql):
                found[f"{name} ({position + 1})" if name in found else name] = position
        return found

    @cached_property
    def used(self) -> list[int]:
        return sorted({*self.positions.values(), *self.sql_columns.values(), *self.answers.values()})

    @property
    def unused(self) -> list[int]:
        """The columns that no field comes from."""
        taken = {*self.positions.values(), *self.sql_columns.values()}
        return [
            position for position, name in enumerate(self.table.columns) if name and position not in taken
        ]

    @cached_property
    def missing(self) -> list[str]:
        """The fields whose column is needed, or is named by the block, and is not there."""
        named = [field for field, spec in self.block.columns.items() if spec.column or spec.values]
        needed = [group[0] for group in self.layout.needs if not any(map(self.has, group))]
        return [field for field in self.layout.fields if field in named + needed and not self.has(field)]

    @property
    def ambiguous(self) -> list[str]:
        """The names of the columns that are used and appear twice."""
        names = [self.table.columns[position] for position in self.positions.values()]
        return [name for name in names if self.table.columns.count(name) > 1]

    @property
    def settable(self) -> list[str]:
        """The layout's fields that a block can map."""
        return [field for field in self.layout.fields if field in self.block.fields]

    @property
    def time_format(self) -> str | None:
        return self.block.time_format if isinstance(self.block, TimedSource) else None

    def spec(self, field: str) -> ColumnMapping:
        return self.block.columns.get(field, _OWN_NAME)

    def has(self, field: str) -> bool:
        spec = self.spec(field)
        is_constant = spec.default is not None and not spec.column and not spec.values
        return field in self.positions or bool(spec.sql) or is_constant

    def _columns_called(self, name: str) -> list[int]:
        columns = list(enumerate(self.table.columns))
        return [position for position, column in columns if column == name] or [
            position for position, column in columns if plain(column) == plain(name)
        ]


_OWN_NAME = ColumnMapping()


def find_table(file: File, block: Source, layouts: list[Layout]) -> Table:
    wanted = {
        plain(name) for layout in layouts for field in layout.fields for name in _names_for(field, block)
    }
    sql = _sql_of(block)

    def fit(names: list[str]) -> int:
        in_sql = {name for name in names if name[:1].isalpha() and _mentions(name, sql)} if sql else ()
        return len(wanted.intersection(map(plain, names))) + len(in_sql)

    return file.table(block, fit)


def candidates(file: File, blocks: list[Source]) -> list[Mapping]:
    """Every way to read a file with these blocks, those that lack the fewest columns first."""
    mappings, errors = [], []
    for block in blocks:
        try:
            table = find_table(file, block, layouts_for(block))
        except (UnicodeError, DataError) as error:  # another block may have its encoding or its sheet
            errors.append(error)
        else:
            mappings += [_in_degrees(Mapping(table, block, layout)) for layout in layouts_for(block)]
    if not mappings:
        raise errors[0]
    return sorted(mappings, key=lambda mapping: len(mapping.missing))


def _in_degrees(mapping: Mapping) -> Mapping:
    if not mapping.block.crs:
        return mapping
    from pt_pipeline.ingest.parse.projection import InDegrees

    at = mapping.positions
    ends = [end for end in ("", "board_", "alight_") if {f"{end}lon", f"{end}lat"} <= at.keys()]
    table = InDegrees(mapping.table, mapping.block.crs, [(at[f"{end}lon"], at[f"{end}lat"]) for end in ends])
    return replace(mapping, table=cast(Table, table))


def _names_for(field: str, block: Source) -> tuple[str, ...]:
    spec = block.columns.get(field, _OWN_NAME)
    if spec.sql:
        return ()
    return (spec.column,) if spec.column else (field, *ALIASES.get(field, ()))


def _sql_of(block: Source) -> str:
    return " ".join(filter(None, [block.where, *(spec.sql for spec in block.columns.values())])).lower()


def _mentions(name: str, sql: str) -> list[str]:
    """The spellings of a column's name that appear in some lower-case SQL."""
    spellings = {name.lower(), name.lower().replace(" ", "_")}
    return sorted(
        spelling
        for spelling in spellings
        if spelling and spelling in sql and re.search(rf"(?<!\w){re.escape(spelling)}(?!\w)", sql)
    )
