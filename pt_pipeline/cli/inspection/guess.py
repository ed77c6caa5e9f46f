"""A suggestion for one field, which is a question wherever the file does not hold the answer."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pt_pipeline.cli.inspection.sample import Column

OPEN = "?"
"""Stands for an answer. No file can be read with a block that still has one."""


class Guess(NamedTuple):
    spec: dict[str, Any]
    """As in a block's `columns`."""
    columns: Sequence[Column] = ()
    """Those that it takes."""
    note: str = ""

    @property
    def is_open(self) -> bool:
        return OPEN in (*self.spec.values(), *self.spec.get("values", {}).values())


def taken(column: Column, note: str = "") -> Guess:
    return Guess({"column": column.name}, [column], note)


def asked(question: str) -> Guess:
    return Guess({"column": OPEN}, note=question)


def one_of(columns: Sequence[Column]) -> Guess | None:
    """The only column that fits, or the question of which."""
    if len(columns) > 1:
        return asked(f"which of {', '.join(column.name for column in columns)}?")
    return taken(columns[0]) if columns else None
