"""What a file's columns hold: rows from all through it, and every code of the columns that have few."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pt_pipeline.cli.inspection.clues import words
from pt_pipeline.database import identifier
from pt_pipeline.ingest.formats.table import Table
from pt_pipeline.ingest.parse.cells import NO_VALUE, PADDING

SAMPLE_ROWS = 10_000
MAX_CODES = 60
MOST = 0.9
"""The share of a column's cells that must look like a field's. Real files have some bad rows."""


@dataclass(frozen=True, eq=False)
class Column:
    position: int
    name: str
    cells: list[str | None]
    codes: list[str]
    """Its different values in the whole file. Empty if there are too many to be codes."""

    @cached_property
    def words(self) -> str:
        return words(self.name)

    @cached_property
    def values(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.values)

    @property
    def sql(self) -> str:
        return identifier(self.name)

    def is_called(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.words))

    def looks_like(self, pattern: str) -> bool:
        some = self.values[:: 1 + len(self.values) // 500]
        return bool(some) and sum(bool(re.fullmatch(pattern, one, re.I)) for one in some) >= MOST * len(some)

    def among(self, rows: Iterable[bool]) -> "Column":
        return Column(self.position, self.name, list(compress(self.cells, rows)), [])


def sample_columns(table: Table) -> list[Column]:
    """Read the whole table, as a rare code may first come in its last row."""
    codes: dict[int, set[str]] = {position: set() for position in range(len(table.columns))}
    sample, random = None, np.random.default_rng(0)
    for chunk in table.chunks():
        rows = chunk.filter(chunk["fault"].is_null())
        for position in list(codes):
            found = pc.unique(rows[position])
            codes[position].update(filter(None, map(_tidy, found[: 4 * MAX_CODES].to_pylist())))
            if len(codes[position]) > MAX_CODES:
                del codes[position]
        rows = rows.append_column("lot", pa.array(random.random(len(rows))))
        sample = rows if sample is None else pa.concat_tables([sample, rows])
        sample = sample.take(pc.bottom_k_unstable(sample["lot"], SAMPLE_ROWS))
    return [
        Column(
            at, name, list(map(_tidy, sample[at].to_pylist())) if sample else [], sorted(codes.get(at, ()))
        )
        for at, name in enumerate(table.columns)
    ]


def _tidy(cell: str | None) -> str | None:
    cell = (cell or "").strip(PADDING)
    return None if cell in NO_VALUE else cell
