"""Working through tables of any size, a few whole riders at a time.

A day's rides are put in order of rider once, as `raw_afc`. Every later table is written in that order, so a
month is read by merging its days.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from itertools import chain, takewhile
from pathlib import Path
from tempfile import mkstemp

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.arrays import TEXT, UNKNOWN, Columns, arrow_table, changes, find
from pt_pipeline.database import parts_to_fit, scalar, setting, spill_folder
from pt_pipeline.store.files import Draft, arrow_types, read_groups
from pt_pipeline.tables.schema import RIDER_ID, Table
from pt_pipeline.threads import in_threads

Run = Iterable[pa.Table]
"""Pieces whose rows are in order of rider, within each and from one to the next."""

BATCH_ROWS = 125_000  # small enough for the processor's cache
SORT_BYTES_PER_ROW = 80
RIDER_IDS = 2**64


class Spool:
    """Rows that wait in a nameless file in the spill folder, at a fraction of a temporary table's cost."""

    def __init__(self, db: DuckDBPyConnection, schema: pa.Schema) -> None:
        self._schema = schema
        descriptor, path = mkstemp(dir=spill_folder(db))
        self._sink, self._source = pa.OSFile(descriptor, "w"), pa.OSFile(path)
        Path(path).unlink()
        self._writer = pa.ipc.new_stream(self._sink, schema)

    def pack(self, columns: Columns | pa.Table) -> pa.Table:
        return arrow_table(columns).select(self._schema.names).cast(self._schema)

    def write(self, rows: pa.Table) -> None:
        self._writer.write(rows)

    def close(self) -> pa.RecordBatchReader:
        """The rows, which can be read once."""
        with self._sink:
            self._writer.close()
        return pa.ipc.open_stream(self._source)


def read_riders(
    db: DuckDBPyConnection,
    table: Table,
    columns: str,
    prepare: Callable[[pa.Table], Columns | pa.Table],
    only: np.ndarray | None = None,
) -> list[Run]:
    """What `prepare` makes of some columns of a table that the step reads. It may drop rows, and use `db`.

    It is given text in dictionaries, which differ from piece to piece, and must turn that into numbers. Its
    first columns must be `rider_id` and a time that is never empty. `only` lists the riders to read, in order.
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
        computed = compute(*map(_in_order, batch))
        return [result.pack(columns) for result, columns in zip(results, computed, strict=True)]

    for tables in in_threads(work, _merge(sources), setting(db, "threads")):
        for result, table in zip(results, tables, strict=True):
            result.write(table)


def in_rider_order(
    db: DuckDBPyConnection, table: Table, day: date, rows: DuckDBPyRelation, source: str
) -> Draft:
    """Write a query that begins with `rider_id` and a time, and has about as many rows as `source`."""
    draft, threads = Draft(db, table, day), setting(db, "threads")
    for part in _by_riders(rows, parts_to_fit(db, source, SORT_BYTES_PER_ROW)):
        if pieces := list(in_threads(_compact, part.to_arrow_reader(table.group_rows), threads)):
            map_riders(db, [_with_one_dictionary(pieces)], lambda batch: [batch], [draft])
    return draft.close()


def _of_riders(piece: pa.Table, riders: np.ndarray) -> pa.Table:
    ids = piece[RIDER_ID.name].to_numpy()
    is_first = changes(ids)
    return piece.filter((find(riders, ids[is_first]) != UNKNOWN)[is_first.cumsum() - 1])


def _by_riders(rows: DuckDBPyRelation, parts: int) -> Iterator[DuckDBPyRelation]:
    """In equal ranges of ids, which are hashes, and so spread evenly."""
    for part in range(parts):
        first, last = RIDER_IDS * part // parts, RIDER_IDS * (part + 1) // parts - 1
        yield rows.filter(f"rider_id between {first}::ubigint and {last}::ubigint")


def _compact(piece: pa.RecordBatch) -> pa.Table:
    """In order of rider, with text in dictionaries, and no room taken by an empty column."""

    def compact(column: pa.Array) -> pa.Array:
        if column.null_count == len(column):
            return pa.nulls(len(column))
        if pa.types.is_dictionary(column.type):  # DuckDB's own would keep the whole piece in memory
            return pa.DictionaryArray.from_arrays(column.indices, column.dictionary.to_pylist(), safe=False)
        return column.dictionary_encode() if column.type == pa.string() else column

    order = np.argsort(piece[RIDER_ID.name].to_numpy())
    return pa.table(list(map(compact, piece.columns)), piece.schema.names).take(order)


def _with_one_dictionary(pieces: list[pa.Table]) -> list[Run]:
    """Each piece as a run. A dictionary that is in order takes half the room."""
    rows = pa.concat_tables(pieces, promote_options="default")
    pieces.clear()
    for at, field in enumerate(rows.schema):
        if field.type == TEXT:
            texts = pc.unique(pa.chunked_array(chunk.dictionary for chunk in rows[at].chunks)).sort()
            places = pc.index_in(pa.chunked_array(chunk.dictionary for chunk in rows[at].chunks), texts)
            chunks = []
            for chunk in rows[at].chunks:
                own, places = (
                    places[: len(chunk.dictionary)].combine_chunks(),
                    places[len(chunk.dictionary) :],
                )
                chunks.append(pa.DictionaryArray.from_arrays(own.take(chunk.indices), texts, safe=False))
            rows = rows.set_column(at, field, pa.chunked_array(chunks))
    return [[pa.table(piece)] for piece in rows.to_batches()]


class _Cursor:
    """A run, with the rows that have been read from it and not yet taken."""

    _rows: pa.Table
    _ids: np.ndarray

    def __init__(self, run: Run) -> None:
        self._pieces = iter(run)
        self._hold(next(self._pieces))

    def rider_after(self, rows: int) -> int:
        while len(self._ids) <= rows and self._read_on():
            pass
        return int(self._ids[rows]) if rows < len(self._ids) else RIDER_IDS - 1

    def take_until(self, rider: int) -> pa.Table:
        while (end := int(self._ids.searchsorted(np.uint64(rider), "right"))) == len(
            self._ids
        ) and self._read_on():
            pass
        taken, self._rows, self._ids = self._rows[:end], self._rows[end:], self._ids[end:]
        return taken

    def _read_on(self) -> bool:
        if (piece := next(self._pieces, None)) is not None:
            self._hold(pa.concat_tables([self._rows, piece]).combine_chunks() if len(self._rows) else piece)
        return piece is not None

    def _hold(self, rows: pa.Table) -> None:
        self._rows, self._ids = rows, rows[RIDER_ID.name].to_numpy()


def _merge(sources: Sequence[Sequence[Run]]) -> Iterator[list[pa.Table]]:
    """The same riders' rows of each source, wherever the first has any."""
    cursors = [[_Cursor(run) for run in runs] for runs in sources]
    share, last = 1 + BATCH_ROWS // len(cursors[0]), -1
    while last < RIDER_IDS - 1:
        last = min(cursor.rider_after(share) for cursor in cursors[0])
        batch = [pa.concat_tables(cursor.take_until(last) for cursor in source) for source in cursors]
        if len(batch[0]):
            yield batch


def _in_order(rows: pa.Table) -> pa.Table:
    """One number for the rider and the rough time settles nearly all, far sooner than comparing columns."""
    rows = rows.combine_chunks()
    ids, times = rows[0].to_numpy(), rows[1].to_numpy().astype(float)
    order = np.argsort(ids, kind="stable")
    times -= times.min(initial=np.inf)
    keys = (changes(ids[order]).cumsum() << 32) + (
        times[order] * (2**32 / (1 + times.max(initial=0)))
    ).astype(int)
    by_time = np.argsort(keys, kind="stable")
    order, is_first = order[by_time], changes(keys[by_time])
    if len(tied := np.flatnonzero(~(is_first & np.roll(is_first, -1)))):
        columns = (one.combine_chunks() for one in rows.take(order[tied]).columns)
        codes = pa.table([getattr(one, "indices", one) for one in columns], rows.column_names)
        by_all = pc.sort_indices(codes, [(name, "ascending", "at_start") for name in rows.column_names])
        order[tied] = order[tied][by_all.to_numpy()]
    return rows if (np.diff(order) == 1).all() else rows.take(order)
