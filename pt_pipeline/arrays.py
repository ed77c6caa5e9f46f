"""Grouping and looking up over NumPy arrays, and their way in and out of Arrow and DuckDB.

An unknown number is NaN, and an unknown index or code is `UNKNOWN`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection, DuckDBPyRelation
from numpy.typing import NDArray

from pt_pipeline.geometry import METRES_PER_DEGREE

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Columns = Mapping[str, NDArray | pa.Array]
Record = Any
"""One element of a structured array."""

UNKNOWN = -1
TEXT = pa.dictionary(pa.int32(), pa.string())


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
        return self.last_of(np.ones(len(self.of_row), bool))

    def first_of(self, chosen: Flags) -> Ints:
        """Each group's first row among those that are chosen."""
        rows = np.flatnonzero(chosen)
        return self[rows]._least(rows)

    def last_of(self, chosen: Flags) -> Ints:
        last, rows = np.full(self.count, UNKNOWN), np.flatnonzero(chosen)
        np.maximum.at(last, self.of_row[rows], rows)
        return last

    def best(self, scores: NDArray) -> Ints:
        """Each group's row with the highest score; the first on a tie."""
        highest = np.full(self.count, -np.inf)
        np.maximum.at(highest, self.of_row, scores.astype(float))
        return self.first_of(scores == highest[self.of_row])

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

    def middles(self, values: Floats) -> list[Floats]:
        """The lower and the upper middle of the known values. Their mean is the median."""
        by_value = np.argsort(values)  # NaN goes last
        ranks = np.sort(self.of_row[by_value] * len(values) + np.arange(len(values))) % max(len(values), 1)
        known = self.sum(~np.isnan(values)).astype(int)
        places = (np.where(known > 0, self._rows_before + n // 2, UNKNOWN) for n in (known - 1, known))
        return [pick(values[by_value[ranks]], place) for place in places]

    def median(self, times: Floats) -> Floats:
        """To the second."""
        return np.mean(self.middles(np.floor(times)), axis=0)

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


def find(in_order: NDArray, wanted: NDArray) -> Ints:
    """The place of each wanted value among some that are in order."""
    if not len(in_order):
        return np.full(len(wanted), UNKNOWN)
    places = np.minimum(in_order.searchsorted(wanted), len(in_order) - 1)
    return np.where(in_order[places] == wanted, places, UNKNOWN)


def metres_between(lat1: Floats, lon1: Floats, lat2: Floats, lon2: Floats) -> Floats:
    """As the SQL macro of this name."""
    east = (lon2 - lon1) * np.cos(np.radians((lat1 + lat2) / 2))
    return METRES_PER_DEGREE * np.sqrt((lat2 - lat1) ** 2 + east**2)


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
    index = np.ascontiguousarray(index, np.int32)
    return pa.DictionaryArray.from_arrays(index, column, mask=index == UNKNOWN, safe=False)


def without_spare_texts(column: pa.DictionaryArray) -> pa.DictionaryArray:
    """With a dictionary of only the texts that its rows have."""
    index, is_used = ints(column.indices), np.zeros(len(column.dictionary) + 1, bool)
    is_used[index] = True
    places = np.append(is_used[:-1].cumsum() - 1, UNKNOWN)
    return coded(column.dictionary.filter(is_used[:-1]), places[index])


class Lookup:
    """Gives each row of a column of text a number, working it out once for each different text."""

    def __init__(self, numbers_of: Callable[[pa.Array], NDArray]) -> None:
        self._numbers_of = numbers_of
        self._texts: pa.Array | None = None

    @classmethod
    def among(cls, texts: Sequence[str] | pa.Array, numbers: NDArray | None = None) -> Self:
        """A text's place in a list, or its number in another."""
        known = pa.array(texts, pa.string())
        numbers = (
            np.arange(len(known), dtype=np.int8 if len(known) < 128 else np.int32)
            if numbers is None
            else numbers
        )
        by_place = np.append(numbers, np.array(UNKNOWN, numbers.dtype))
        return cls(lambda wanted: by_place[ints(pc.index_in(wanted, known))])

    def __call__(self, column: pa.ChunkedArray, if_empty: int = UNKNOWN) -> NDArray:
        array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        if self._texts is None or not self._texts.equals(array.dictionary):  # a file's groups often share one
            self._texts, self._numbers = array.dictionary, self._numbers_of(array.dictionary)
        numbers = np.insert(self._numbers, len(self._numbers), if_empty, axis=0)
        return numbers.take(array.indices.fill_null(UNKNOWN).to_numpy(), axis=0)


def take(column: pa.Array, index: Ints) -> pa.Array:
    """`column[index]`, with null for an unknown index."""
    return column.take(pa.array(index, mask=index == UNKNOWN))


def arrow_table(columns: Columns | pa.Table) -> pa.Table:
    """NaN becomes null."""
    if isinstance(columns, pa.Table):
        return columns
    return pa.table(
        {
            name: pa.array(values, from_pandas=True) if isinstance(values, np.ndarray) else values
            for name, values in columns.items()
        }
    )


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
    db.register("appended", arrow_table(columns))
    db.execute(f"create temp table if not exists {table} as from appended limit 0")
    db.execute(f"insert into {table} from appended")
    db.unregister("appended")
