"""Working through a table of any size, a few whole riders at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryFile
from typing import TypeVar

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation
from numpy.typing import NDArray

from pt_pipeline.database import parts_to_fit, run_sql, setting
from pt_pipeline.tables.schema import CARD_TYPES, MODES, Table

Columns = Mapping[str, NDArray | pa.Array]
Result = TypeVar("Result")

BATCH_ROWS = 125_000  # small enough for the processor's cache
SORT_BYTES_PER_ROW = 130
RIDER_IDS = 2**64


def map_riders(
    db: DuckDBPyConnection,
    source: Table,
    query: Path,
    compute: Callable[[pa.Table], Sequence[Columns]],
    results: Sequence[Table | pa.Schema],
    **variables: object,
) -> tuple[DuckDBPyRelation, ...]:
    """Call `compute` on batches of `query`'s rows, and gather the columns it gives for each of `results`.

    The query reads `source` between the variables `first_rider` and `last_rider`, in order of rider.
    The variables `modes` and `card_types` list those values, so that it can give their positions instead.
    `compute` runs in several threads, so it cannot use `db`. Each relation that is returned can be read once.
    """
    variables |= {"modes": list(MODES), "card_types": list(CARD_TYPES)}
    spools = [Spool(db, result) for result in results]

    def work(rows: pa.Table) -> list[pa.Table]:
        computed = compute(rows.combine_chunks())
        return [spool.conform(columns) for spool, columns in zip(spools, computed, strict=True)]

    batches = (
        batch
        for first, last in rider_ranges(db, source)
        for batch in _whole_riders(run_sql(db, query, first_rider=first, last_rider=last, **variables))
    )
    for tables in _in_threads(work, batches, setting(db, "threads")):
        for spool, table in zip(spools, tables, strict=True):
            spool.write(table)
    return tuple(db.from_arrow(spool.read()) for spool in spools)


class Spool:
    """Rows in a nameless file in the spill folder, at a fraction of a temporary table's cost."""

    def __init__(self, db: DuckDBPyConnection, kind: Table | pa.Schema) -> None:
        if isinstance(kind, Table):
            kind = db.sql(kind.no_rows).drop(str(kind.partition_column)).to_arrow_table().schema
        self._schema = kind
        spill = Path(setting(db, "temp_directory"))
        self._file = TemporaryFile(dir=spill if spill.is_dir() else None)  # noqa: SIM115 (`read` closes it)
        self._writer = pa.ipc.new_stream(self._file, self._schema)

    def conform(self, columns: Columns) -> pa.Table:
        """NaN becomes null."""
        arrays = {
            name: pa.array(values, from_pandas=True) if isinstance(values, np.ndarray) else values
            for name, values in columns.items()
        }
        return pa.table(arrays).select(self._schema.names).cast(self._schema)

    def write(self, rows: pa.Table) -> None:
        self._writer.write(rows)

    def read(self) -> pa.RecordBatchReader:
        def batches() -> Iterator[pa.RecordBatch]:
            with self._file:
                yield from pa.ipc.open_stream(self._file)

        self._writer.close()
        self._file.seek(0)
        return pa.RecordBatchReader.from_batches(self._schema, batches())


def rider_ranges(db: DuckDBPyConnection, source: Table) -> Iterator[tuple[int, int]]:
    """Equal ranges of ids, each small enough to sort in memory: ids are hashes, so they spread evenly.

    Ranges, not remainders, so that DuckDB skips the rest of a table that was written in order of rider.
    """
    parts = parts_to_fit(db, source.name, SORT_BYTES_PER_ROW)
    for part in range(parts):
        yield RIDER_IDS * part // parts, RIDER_IDS * (part + 1) // parts - 1


def _whole_riders(rows: DuckDBPyRelation) -> Iterator[pa.Table]:
    """The last rider of a batch may go on in the next, and so waits for it."""
    waiting: list[pa.RecordBatch] = []
    for batch in rows.to_arrow_reader(BATCH_ROWS):
        rider_ids = batch["rider_id"].to_numpy()
        if cut := int(np.searchsorted(rider_ids, rider_ids[-1])):
            yield pa.Table.from_batches([*waiting, batch[:cut]])
            waiting = []
        waiting.append(batch[cut:])
    if waiting:
        yield pa.Table.from_batches(waiting)


def _in_threads(
    work: Callable[[pa.Table], Result], batches: Iterable[pa.Table], threads: int
) -> Iterator[Result]:
    """As `Executor.map`, which would fetch every batch before it gave a result."""
    begun = deque[Future[Result]]()
    with ThreadPoolExecutor(threads) as pool:
        for batch in batches:
            begun.append(pool.submit(work, batch))
            if len(begun) > 2 * threads:
                yield begun.popleft().result()
        for future in begun:
            yield future.result()
