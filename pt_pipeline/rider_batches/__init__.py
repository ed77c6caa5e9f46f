"""Working through tables of any size, a few whole riders at a time.

A day's rides are put in order of rider once, as `raw_afc`. Every later table is written in that order, so a
month is read by merging its days.
"""

from collections.abc import Callable, Sequence
from itertools import chain, takewhile
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import UNKNOWN, Columns, arrow_table, changes, find
from pt_pipeline.database import scalar, setting
from pt_pipeline.rider_batches.merging import Run, in_order, merge
from pt_pipeline.rider_batches.spool import Spool
from pt_pipeline.store.files import Draft, arrow_types, read_groups
from pt_pipeline.tables.schema import RIDER_ID, Table
from pt_pipeline.threads import in_threads

BATCH_ROWS = 125_000  # small enough for the processor's cache


def read_riders(
    db: DuckDBPyConnection,
    table: Table,
    columns: str,
    prepare: Callable[[pa.Table], Columns | pa.Table],
    only: np.ndarray | None = None,
) -> list[Run]:
    """What `prepare` makes of some columns of a table that the step reads. It may drop rows, and use `db`.

    It is given text in dictionaries, which differ from piece to piece, and must turn that into numbers. Its
    first columns are `rider_id` and a time that is never empty. `only` lists the riders to read, in order.
    """
    declared = arrow_types(db, table)
    types = pa.schema(declared.field(name) for name in columns.split())
    if (files := scalar(db, "select getvariable(?)", f"{table.name}_files")) is None:  # it is in memory
        rows = db.sql(f"select {', '.join(types.names)} from {table.name} order by rider_id").to_arrow_table()
        runs: list[Run] = [[rows.combine_chunks().cast(types)]]
    else:
        runs = [read_groups(table, Path(file), types) for file in files] or [[]]
    if only is not None:
        last = only.max(initial=0)
        runs = [
            takewhile(lambda piece: (piece[RIDER_ID.name][:1].to_numpy() <= last).all(), run) for run in runs
        ]

    def prepared(piece: pa.Table) -> pa.Table:
        return arrow_table(prepare(piece if only is None else _of_riders(piece, only)))

    # The piece with no rows shows the columns, even of a run that has no other.
    nothing = [prepared(types.empty_table())]
    return [chain(nothing, map(prepared, run)) for run in runs]


def map_riders(
    db: DuckDBPyConnection,
    sources: Sequence[Sequence[Run]],
    compute: Callable[..., Sequence[Columns | pa.Table]],
    results: Sequence[Draft | Spool],
) -> None:
    """Call `compute` with some riders' rows of each source, and write what it gives to each of `results`.

    It gets the rows in order of all their columns, and runs in several threads, so it cannot use `db`.
    """

    def work(batch: list[pa.Table]) -> list[pa.Table]:
        computed = compute(*map(in_order, batch))
        return [result.pack(columns) for result, columns in zip(results, computed, strict=True)]

    for tables in in_threads(work, merge(sources, BATCH_ROWS), setting(db, "threads")):
        for result, table in zip(results, tables, strict=True):
            result.write(table)


def _of_riders(piece: pa.Table, riders: np.ndarray) -> pa.Table:
    ids = piece[RIDER_ID.name].to_numpy()
    is_first = changes(ids)
    return piece.filter((find(riders, ids[is_first]) != UNKNOWN)[is_first.cumsum() - 1])
