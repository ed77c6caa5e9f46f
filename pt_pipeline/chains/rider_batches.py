"""Working through a table of any size, a few whole riders at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation
from numpy.typing import NDArray

from pt_pipeline.database import run_sql, scalar
from pt_pipeline.tables.schema import Table

Columns = Mapping[str, NDArray | pa.Array]

SORT_BYTES_PER_ROW = 300
BATCH_ROWS = 125_000  # about one of DuckDB's row groups, and small enough for the processor's cache
RIDER_IDS = 2**64


def map_riders(
    db: DuckDBPyConnection,
    source: Table,
    query: Path,
    compute: Callable[[pa.Table], Sequence[Columns]],
    results: Sequence[Table],
    **variables: object,
) -> tuple[DuckDBPyRelation, ...]:
    """Call `compute` on batches of `query`'s rows, and gather the columns it gives for each of `results`.

    The query reads `source` between the variables `first_rider` and `last_rider`, in order of rider.
    """
    for table in results:
        db.execute(f"create or replace temp table gathered_{table.name} ({table.definition})")
    with ThreadPoolExecutor(scalar(db, "select current_setting('threads')")) as pool:
        for first, last in _rider_ranges(db, source):
            rows = run_sql(db, query, first_rider=first, last_rider=last, **variables).to_arrow_table(
                BATCH_ROWS
            )
            for computed in pool.map(compute, _whole_riders(rows)):
                for table, columns in zip(results, computed, strict=True):
                    _gather(db, table, columns)
            del rows  # before the next range is fetched
    return tuple(db.table(f"gathered_{table.name}") for table in results)


def sort_rows(db: DuckDBPyConnection) -> int:
    """How many rows can be sorted and fetched at once."""
    return scalar(db, "select parse_formatted_bytes(current_setting('memory_limit'))") // SORT_BYTES_PER_ROW


def _rider_ranges(db: DuckDBPyConnection, source: Table) -> Iterator[tuple[int, int]]:
    """Equal ranges of ids, each small enough to sort in memory: ids are hashes, so they spread evenly.

    Ranges, not remainders, so that DuckDB skips the rest of a table that was written in order of rider.
    """
    parts = 1 + scalar(db, f"select count(*) from {source.name}") // sort_rows(db)
    for part in range(parts):
        yield RIDER_IDS * part // parts, RIDER_IDS * (part + 1) // parts - 1


def _whole_riders(rows: pa.Table) -> Iterator[pa.Table]:
    rider_ids = rows["rider_id"].to_numpy()
    cuts = np.unique(np.searchsorted(rider_ids, rider_ids[::BATCH_ROWS]))
    for start, stop in pairwise([*cuts, len(rows)]):
        yield rows.slice(start, stop - start)


def _gather(db: DuckDBPyConnection, table: Table, columns: Columns) -> None:
    nan_as_null = {name: pa.array(values, from_pandas=True) for name, values in columns.items()}
    db.register("computed", pa.table(nan_as_null))
    db.execute(f"insert into gathered_{table.name} by name from computed")
    db.unregister("computed")
