"""Grouping and looking up over NumPy arrays, and their way in and out of Arrow and DuckDB.

An unknown number is NaN, and an unknown index or code is `UNKNOWN`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Record = Any
"""One element of a structured array."""

UNKNOWN = -1


@dataclass(frozen=True)
class Groups:
    """Rows sorted into numbered groups, some of which may be empty."""

    of_row: Ints
    count: int

    @classmethod
    def beginning_at(cls, begins: Flags) -> Self:
        """Runs of neighbouring rows."""
        return cls(np.cumsum(begins) - 1, int(np.count_nonzero(begins)))

    @classmethod
    def by(cls, *keys: NDArray[np.integer]) -> Self:
        """Rows with equal keys, numbered in the keys' order."""
        combined = np.zeros(len(keys[0]), np.int64)
        for key in keys:
            combined *= int(key.max(initial=0)) - UNKNOWN + 1
            combined += key
        order = np.argsort(combined, kind="stable")  # quick on rows that are already in order of rider
        runs = cls.beginning_at(changes(combined[order]))
        of_row = np.empty_like(order)
        of_row[order] = runs.of_row
        return cls(of_row, runs.count)

    def __getitem__(self, rows: Flags | Ints) -> Self:
        """The same groups, with only some of the rows."""
        return type(self)(self.of_row[rows], self.count)

    @cached_property
    def size(self) -> Ints:
        return np.bincount(self.of_row, minlength=self.count)

    @cached_property
    def first(self) -> Ints:
        """Each group's first row."""
        return self._least(np.arange(len(self.of_row)))

    @cached_property
    def last(self) -> Ints:
        """Each group's last row."""
        last = np.full(self.count, UNKNOWN)
        np.maximum.at(last, self.of_row, np.arange(len(self.of_row)))
        return last

    def best(self, scores: NDArray) -> Ints:
        """Each group's row with the highest score; the first on a tie."""
        highest = np.full(self.count, -np.inf)
        np.maximum.at(highest, self.of_row, scores.astype(float))
        winners = np.flatnonzero(scores == highest[self.of_row])
        return self[winners]._least(winners)

    def rank(self, counts: Ints) -> Ints:
        """Each row's place in its group, from 1 for the highest count; earlier rows first on a tie."""
        highest = counts.max(initial=0)
        order = np.argsort(self.of_row * (highest + 1) - counts, kind="stable")
        rank = np.empty_like(order)
        rank[order] = np.arange(1, len(order) + 1)
        return rank - self._rows_before[self.of_row]

    def sum(self, values: NDArray) -> Floats:
        return np.bincount(self.of_row, values, self.count).astype(float, copy=False)

    def mean(self, values: NDArray, weights: NDArray | None = None) -> Floats:
        """The mean of the known values."""
        is_known = ~np.isnan(values)
        weights = is_known if weights is None else is_known * weights
        return ratio(self.sum(np.where(is_known, values * weights, 0)), self.sum(weights))

    def median(self, times: Floats) -> Floats:
        """The median of times that are not negative, to the second."""
        span = int(times.max(initial=0)) + 1
        in_order = np.sort(self.of_row * span + times.astype(np.int64)) % span
        start = self._rows_before
        middles = (np.where(self.size > 0, start + n // 2, UNKNOWN) for n in (self.size - 1, self.size))
        return np.mean([pick(in_order, middle) for middle in middles], axis=0)

    @property
    def _rows_before(self) -> Ints:
        return np.cumsum(self.size) - self.size

    def _least(self, rows: Ints) -> Ints:
        least = np.full(self.count, np.iinfo(np.int64).max)
        np.minimum.at(least, self.of_row, rows)
        return np.where(self.size > 0, least, UNKNOWN)


def group_starts(sorted_codes: np.ndarray, groups: int) -> np.ndarray:
    """Where each code's rows start: those of `code` are `starts[code]:starts[code + 1]`."""
    return np.searchsorted(sorted_codes, np.arange(groups + 1, dtype=sorted_codes.dtype))


def changes(values: NDArray) -> Flags:
    """Where a value differs from the one before. The first does."""
    differs = np.ones(len(values), bool)
    differs[1:] = values[1:] != values[:-1]
    return differs


def previous(values: NDArray) -> NDArray:
    """The value in the row before. The first row gets the last's."""
    return np.roll(values, 1)


def pick(values: NDArray, index: Ints, otherwise: float = np.nan) -> NDArray:
    """`values[index]`, with `otherwise` for an unknown index."""
    return np.append(values, otherwise)[index]


def ratio(part: NDArray, whole: NDArray) -> Floats:
    """Unknown where the whole is zero."""
    return part / np.where(whole == 0, np.nan, whole)


def ints(column: pa.Array) -> Ints:
    return np.asarray(column.fill_null(UNKNOWN), np.int64)


def floats(column: pa.Array) -> Floats:
    return np.asarray(column.to_numpy(zero_copy_only=False), float)


def seconds(times: pa.Array) -> Floats:
    return floats(times.cast(pa.int64())) / 1e6


def coded(column: pa.Array, index: NDArray[np.integer]) -> pa.Array:
    """As `take`, but holding the indexes and what they mean, so that no text is copied."""
    index = np.ascontiguousarray(index)
    return pa.DictionaryArray.from_arrays(index, column, mask=index == UNKNOWN, safe=False)


def take(column: pa.Array, index: Ints) -> pa.Array:
    """`column[index]`, with null for an unknown index."""
    return column.take(pa.array(index, mask=index == UNKNOWN))


def layout(**fields: Any) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


def records_of(columns: dict[str, Any], dtype: np.dtype) -> np.ndarray:
    records = np.zeros(len(next(iter(columns.values()))), dtype)
    for name, values in columns.items():
        records[name] = values
    return records


def fetch(rows: DuckDBPyRelation, dtype: np.dtype) -> np.ndarray:
    """Rows without nulls, as records. Fields that the rows lack are zero."""
    return records_of(rows.fetchnumpy(), dtype)


def fetch_groups(rows: DuckDBPyRelation, key: str, dtype: np.dtype) -> dict[int, np.ndarray]:
    """The records of each value of the code `key`. NumPy groups them several times faster than SQL sorts."""
    columns = rows.fetchnumpy()
    keys = columns.pop(key)
    order = np.sort(keys.astype(np.int64) << 32 | np.arange(len(keys))).astype(np.uint32)
    records, counts = records_of(columns, dtype).take(order), np.bincount(keys)
    groups = np.split(records, counts.cumsum())
    return {code: groups[code] for code in np.flatnonzero(counts).tolist()}


def append(db: DuckDBPyConnection, table: str, **columns: np.ndarray) -> None:
    """Add rows to a temporary table, making it if need be. NaN becomes null."""
    arrays = {name: pa.array(values, from_pandas=True) for name, values in columns.items()}
    db.register("appended", pa.table(arrays))
    db.execute(f"create temp table if not exists {table} as from appended limit 0")
    db.execute(f"insert into {table} from appended")
    db.unregister("appended")
