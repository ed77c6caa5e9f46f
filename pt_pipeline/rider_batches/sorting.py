"""Putting a day's rows in order of rider. Text is sorted as codes, in a fraction of the memory."""

from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.arrays import TEXT
from pt_pipeline.database import parts_to_fit, setting
from pt_pipeline.rider_batches import map_riders
from pt_pipeline.rider_batches.merging import Run
from pt_pipeline.store.files import Draft
from pt_pipeline.tables.schema import Table
from pt_pipeline.threads import in_threads

BYTES_PER_ROW = 80


def in_rider_order(
    db: DuckDBPyConnection, table: Table, day: date, rows: DuckDBPyRelation, source: str
) -> Draft:
    """Write a query that begins with `rider_id` and a time, and has about as many rows as `source`."""
    draft, threads = Draft(db, table, day), setting(db, "threads")
    parts = parts_to_fit(db, source, BYTES_PER_ROW)
    for part in range(parts):  # ids are hashes, so equal ranges hold about equal numbers of rows
        first, last = 2**64 * part // parts, 2**64 * (part + 1) // parts - 1
        own = rows.filter(f"rider_id between {first}::ubigint and {last}::ubigint")
        if pieces := list(in_threads(_compact, own.to_arrow_reader(table.group_rows), threads)):
            map_riders(db, [_with_one_dictionary(pieces)], lambda batch: [batch], [draft])
    return draft.close()


def _compact(piece: pa.RecordBatch) -> pa.Table:
    """In order of rider, with text in dictionaries, and no room taken by an empty column."""

    def compact(column: pa.Array) -> pa.Array:
        if column.null_count == len(column):
            return pa.nulls(len(column))
        if pa.types.is_dictionary(column.type):  # DuckDB's own would keep the whole piece in memory
            return pa.DictionaryArray.from_arrays(column.indices, column.dictionary.to_pylist(), safe=False)
        return column.dictionary_encode() if column.type == pa.string() else column

    order = np.argsort(piece[0].to_numpy())
    return pa.table(list(map(compact, piece.columns)), piece.schema.names).take(order)


def _with_one_dictionary(pieces: list[pa.Table]) -> list[Run]:
    """Each piece as a run. A dictionary that is in order takes half the room."""
    rows = pa.concat_tables(pieces, promote_options="default")
    pieces.clear()
    for at, field in enumerate(rows.schema):
        if field.type == TEXT:
            listed = pa.chunked_array(chunk.dictionary for chunk in rows[at].chunks)
            texts, sizes = pc.unique(listed).sort(), [len(chunk.dictionary) for chunk in rows[at].chunks]
            places = np.split(pc.index_in(listed, texts).to_numpy(), np.cumsum(sizes)[:-1])
            chunks = [
                pa.DictionaryArray.from_arrays(pa.array(own).take(chunk.indices), texts, safe=False)
                for chunk, own in zip(rows[at].chunks, places, strict=True)
            ]
            rows = rows.set_column(at, field, pa.chunked_array(chunks))
    return [[pa.table(piece)] for piece in rows.to_batches()]
