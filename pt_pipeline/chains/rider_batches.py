"""Working through a table of any size, a few whole riders at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation
from numpy.typing import NDArray

from pt_pipeline.database import run_sql, scalar
from pt_pipeline.tables.schema import Table

Columns = Mapping[str, NDArray | pa.Array]

SORT_BYTES_PER_ROW = 300
BATCH_ROWS = 125_000  # small enough for the processor's cache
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
    Each relation that is returned can be read once.
    """
    spools = [Spool(db, table) for table in results]
    with ThreadPoolExecutor(scalar(db, "select current_setting('threads')")) as pool:
        for first, last in _rider_ranges(db, source):
            rows = run_sql(db, query, first_rider=first, last_rider=last, **variables)
            for computed in pool.map(compute, _whole_riders(rows.to_arrow_table(BATCH_ROWS))):
                for spool, columns in zip(spools, computed, strict=True):
                    spool.write(columns)
    return tuple(db.from_arrow(spool.read()) for spool in spools)


class Spool:
    """A table's rows in a nameless file in the spill folder, at a fraction of a temporary table's cost."""

    def __init__(self, db: DuckDBPyConnection, table: Table) -> None:
        self._schema = db.sql(table.no_rows).drop(str(table.partition_column)).to_arrow_table().schema
        spill = Path(scalar(db, "select current_setting('temp_directory')"))
        self._file = TemporaryFile(dir=spill if spill.is_dir() else None)  # noqa: SIM115 (`read` closes it)
        self._writer = pa.ipc.new_stream(self._file, self._schema)

    def write(self, columns: Columns) -> None:
        """NaN becomes null."""
        arrays = {
            name: pa.array(values, from_pandas=True) if isinstance(values, np.ndarray) else values
            for name, values in columns.items()
        }
        self._writer.write(pa.table(arrays).select(self._schema.names).cast(self._schema))

    def read(self) -> pa.RecordBatchReader:
        def batches() -> Iterator[pa.RecordBatch]:
            with self._file:
                yield from pa.ipc.open_stream(self._file)

        self._writer.close()
        self._file.seek(0)
        return pa.RecordBatchReader.from_batches(self._schema, batches())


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
