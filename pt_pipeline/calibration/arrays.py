"""What the kernels share: record layouts, plane geometry, and the way in and out of DuckDB.

Ids are integer codes, positions are metres on a local plane, and times are seconds since the day's midnight.
"""

import math
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.kernels import kernel

Record = Any
"""One element of a structured array."""

NONE = -1
"""The code of an unknown id, and the index of nothing. An unknown time or position is NaN."""

KERB_M = 60.0
"""Stops this close may be the two kerbs of one street, which a position alone does not tell apart."""

TOP_SPEED_M_S = 35.0


def layout(**fields: Any) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


CALL = layout(
    stop="i4",
    slot="i4",  # its place in the network's patterns; NONE for a visit found by position alone
    hop="f4",  # metres from the call before; NaN if nobody rides from that one to this
    arrival="f4",
    departure="f4",
    blind="f4",  # seconds from the nearest fix
)
"""A call at a stop: by a pattern, which has no times, or by a vehicle, which makes it a visit."""


@kernel
def metres(a: Record, b: Record) -> float:
    return math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2)


@kernel
def seconds_from(visit: Record, time: float) -> float:
    return max(visit.arrival - time, time - visit.departure, 0.0)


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


def in_time_order(records: np.ndarray) -> np.ndarray:
    """Sorted by time, and by their other fields where times are equal."""
    order = np.argsort(records["time"])
    if not np.diff(records["time"][order]).all():
        order = np.lexsort([records[name] for name in reversed(records.dtype.names or ())])
    return records.take(order)


def records_of(columns: dict[str, Any], dtype: np.dtype) -> np.ndarray:
    records = np.zeros(len(next(iter(columns.values()))), dtype)
    for name, values in columns.items():
        records[name] = values
    return records


def append(db: DuckDBPyConnection, table: str, **columns: np.ndarray) -> None:
    """Add rows to a temporary table, making it if need be. NaN becomes null."""
    arrays = {name: pa.array(values, from_pandas=True) for name, values in columns.items()}
    db.register("appended", pa.table(arrays))
    db.execute(f"create temp table if not exists {table} as from appended limit 0")
    db.execute(f"insert into {table} from appended")
    db.unregister("appended")


def group_starts(sorted_codes: np.ndarray, groups: int) -> np.ndarray:
    """Where each code's rows start: those of `code` are `starts[code]:starts[code + 1]`."""
    return np.searchsorted(sorted_codes, np.arange(groups + 1, dtype=sorted_codes.dtype))
