"""Writes the settings page and the data dictionary from their declarations: `make docs`."""

import inspect
import json
import typing
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from pydantic.fields import FieldInfo

from pt_pipeline.settings import Settings
from pt_pipeline.settings.base import Section
from pt_pipeline.tables.catalogue import TABLES
from pt_pipeline.tables.schema import Column, Table

NOTICE = "<!-- Written by `make docs`. Edit the declarations, not this page. -->"
PERIODS = {"day": "Stored by day.", "month": "Stored by month.", "whole": "Stored whole."}


def settings_page() -> str:
    opening = "Every key of `pipeline.toml`. A changed setting rebuilds only what depends on it."
    return "\n\n".join([NOTICE, "# Settings", opening, *_blocks(Settings, "", set())]) + "\n"


def tables_page() -> str:
    parts = [
        NOTICE,
        "# Data dictionary",
        "Each table is a Dagster asset and a view in `warehouse.duckdb`. Times are local wall-clock times. "
        "Columns in bold are never empty. New data that breaks a column's limits, the key or a blocking rule "
        "is not published.",
    ]
    groups = list(dict.fromkeys(table.group for table in TABLES.values()))
    in_order = sorted(TABLES.values(), key=lambda table: groups.index(table.group))
    for group, tables in groupby(in_order, lambda table: table.group):
        parts += [f"## {group.capitalize()}", *(part for table in tables for part in _table(table))]
    return "\n\n".join(parts) + "\n"


def _blocks(section: type[Section], heading: str, described: set[object]) -> Iterator[str]:
    """A block's keys, then the blocks within it. A key that several blocks inherit is described once."""
    keys = section.model_json_schema()["properties"]
    fields = {name: field for name, field in section.model_fields.items() if name in keys}
    inner = {name: block for name, field in fields.items() if (block := _section_in(field.annotation))}
    rows, repeated = [], []
    for name, field in fields.items():
        if (name, field.description) in described:
            repeated.append(f"`{name}`")
        elif name not in inner or heading:
            rows.append([f"`{name}`", _default(field), _meaning(field)])
            described.add((name, field.description))
    if heading:
        yield f"## {heading}\n\n{inspect.getdoc(section)}"
    if repeated:
        yield f"As above: {', '.join(repeated)}."
    if rows:
        yield _grid(["Key", "Default", "Meaning"], rows)
    for name, block in inner.items():
        if block not in described:
            described.add(block)
            title = f"`[[{name}]]`" if typing.get_origin(fields[name].annotation) is list else f"`[{name}]`"
            yield from _blocks(block, f"An entry of `{name}`" if heading else title, described)


def _section_in(annotation: object) -> type[Section] | None:
    kinds = [annotation, *typing.get_args(annotation)]
    return next((kind for kind in kinds if inspect.isclass(kind) and issubclass(kind, Section)), None)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    return "" if value in (None, {}, [], ()) else f"`{json.dumps(value, default=str)}`"


def _meaning(field: FieldInfo) -> str:
    return " ".join((field.description or "").split())


def _table(table: Table) -> Iterator[str]:
    key = f" Key: {', '.join(f'`{name}`' for name in table.key)}." if table.key else ""
    yield f"### {table.name}\n\n{table.about} A row is {table.row}. {PERIODS[table.period]}{key}"
    yield _grid(["Column", "Type", "Meaning"], [_column(column) for column in table.columns])
    if table.rules:
        yield "\n".join(
            f"- {rule.severity.capitalize()} rule `{rule.name}`"
            + (f", past {rule.tolerance:.0%} of rows" if rule.tolerance else "")
            + f": {rule.description}"
            for rule in table.rules
        )


def _column(column: Column) -> list[str]:
    values = f" One of {', '.join(f'`{value}`' for value in column.values)}." if column.values else ""
    name = f"**`{column.name}`**" if column.required else f"`{column.name}`"
    return [name, column.type, column.description + values]


def _grid(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


PAGES = {"settings.md": settings_page, "tables.md": tables_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), encoding="utf-8")
