"""One partition of a table as one Parquet file: writing it, and reading it without DuckDB.

Riders' rows are in order of rider. A time is stored as `<name>_s`, the seconds after the row's time before
it (the first counts from 1970), and `<name>_us`, any microseconds over. That takes a third of a timestamp's
room. `views.py` undoes it in SQL.
"""

import shutil
import weakref
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Self, TypeAlias
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.arrays import TEXT, Columns, arrow_table, without_spare_texts
from pt_pipeline.database import identifier, literal, setting, spill_folder
from pt_pipeline.store.views import select_files
from pt_pipeline.tables.schema import RIDER_ID, Table
from pt_pipeline.threads import in_threads

if TYPE_CHECKING:
    from pandas import DataFrame

Rows: TypeAlias = "DuckDBPyRelation | DataFrame | Draft"
"""What a step gives for a table."""


class Draft:
    """A partition's file, in the connection's spill folder."""

    def __init__(self, db: DuckDBPyConnection, table: Table, partition: date | None) -> None:
        self.table, self._partition = table, partition
        if (folder := spill_folder(db)) is None:
            weakref.finalize(self, shutil.rmtree, folder := Path(mkdtemp()))
        self.path = folder / f"{table.name}.{uuid4().hex}.parquet"
        self._types = arrow_types(db, table)
        self._waiting = self.pack(self._types.empty_table())
        stored = self._waiting.schema
        encodings = {f"{name}_s": "DELTA_BINARY_PACKED" for name in table.times} | {RIDER_ID.name: "PLAIN"}
        if not table.is_rider_level:  # riders' positions are often those of stops, which a dictionary suits
            encodings |= dict.fromkeys(("lat", "lon"), "BYTE_STREAM_SPLIT")
        self._file = pa.OSFile(str(self.path), "w")
        self._writer = pq.ParquetWriter(
            self._file,
            stored,
            compression="zstd",
            column_encoding=encodings,
            use_dictionary=[name for name in stored.names if name not in encodings],
            dictionary_pagesize_limit=2**24,
            write_statistics=[one.name for one in stored if one.type != TEXT],  # those double the time
            write_batch_size=12_500,
            max_rows_per_page=12_500,
            write_page_checksum=True,
            store_schema=False,
        )

    @property
    def query(self) -> str:
        return select_files(self.table, [self.path])

    def pack(self, columns: Columns | pa.Table) -> pa.Table:
        """Rows as they are stored. Any thread may call this."""
        rows = arrow_table(columns)
        if name := self.table.partition_column:
            others = rows.select([other for other in rows.column_names if other != name])
            rows = others.append_column(name, pa.repeat(pa.scalar(self._partition, pa.date32()), len(rows)))
        rows = rows.select(self._types.names).cast(self._types)
        earlier = np.zeros(len(rows), np.int64)
        for name in self.table.times:
            is_unknown, microseconds = rows[name].is_null().to_numpy(), _or_zero(rows[name].cast(pa.int64()))
            seconds = microseconds // 1_000_000
            over = (microseconds - 1_000_000 * seconds).astype(np.int32)
            rows = rows.drop_columns(name)
            rows = rows.append_column(f"{name}_s", pa.array(seconds - earlier, mask=is_unknown))
            rows = rows.append_column(f"{name}_us", pa.array(over, mask=over == 0))
            earlier = np.where(is_unknown, earlier, seconds)
        return rows

    def write(self, packed: pa.Table) -> None:
        """Groups are all of one size, so that the same rows give the same bytes however they arrive."""
        self._waiting = pa.concat_tables([self._waiting, packed]) if len(self._waiting) else packed
        while len(self._waiting) >= self.table.group_rows:
            self._flush()

    def close(self) -> Self:
        with self._file, self._writer:
            if len(self._waiting):
                self._flush()
        return self

    def _flush(self) -> None:
        rows, self._waiting = self._waiting[: self.table.group_rows], self._waiting[self.table.group_rows :]
        # Parquet is given a column's whole dictionary, and a quiet day need not list a city's stops.
        columns = [
            without_spare_texts(one) if one.type == TEXT and len(one.dictionary) > len(one) else one
            for one in map(pa.ChunkedArray.combine_chunks, rows.columns)
        ]
        self._writer.write_table(pa.Table.from_arrays(columns, schema=rows.schema))

    def fill(self, batches: Iterable[pa.Table], threads: int) -> Self:
        """Write all the rows, and close."""
        for packed in in_threads(self.pack, batches, threads):
            self.write(packed)
        return self.close()


def draft_of(db: DuckDBPyConnection, table: Table, rows: Rows, partition: date | None) -> Draft:
    if isinstance(rows, Draft):
        return rows
    draft, threads = Draft(db, table, partition), setting(db, "threads")
    rows = conform(db, table, rows, partition)
    rows = rows.order(RIDER_ID.name) if table.is_rider_level else rows
    return draft.fill(map(pa.table, rows.to_arrow_reader(table.group_rows)), threads)


def conform(db: DuckDBPyConnection, table: Table, rows: Rows, partition: date | None) -> DuckDBPyRelation:
    """`rows` with exactly the table's columns, in its order and types. Text may stay an enum."""
    if isinstance(rows, Draft):
        rows = db.sql(rows.query)
    relation = rows if isinstance(rows, DuckDBPyRelation) else db.from_df(rows)
    enums = {name for name, kind in zip(relation.columns, relation.types, strict=True) if kind.id == "enum"}
    values = {
        column.name: identifier(column.name) + ("" if column.name in enums else f"::{column.type}")
        for column in table.columns
    }
    if table.partition_column:
        values[table.partition_column] = f"{literal(partition)}::date"
    return relation.project(", ".join(f"{value} as {identifier(name)}" for name, value in values.items()))


def arrow_types(db: DuckDBPyConnection, table: Table) -> pa.Schema:
    declared = db.sql(table.no_rows).to_arrow_table().schema
    return pa.schema(one.with_type(TEXT) if one.type == pa.string() else one for one in declared)


def read_groups(table: Table, path: Path, types: pa.Schema) -> Iterator[pa.Table]:
    """Some of a file's columns, a group of rows at a time. Text stays in the file's dictionaries."""
    times = table.times if set(table.times) & set(types.names) else []
    stored = [*types.names, *(f"{name}_{unit}" for name in times for unit in ("s", "us"))]
    with pa.OSFile(str(path)) as source:
        texts = set(pq.read_schema(source).names) & {one.name for one in types if one.type == TEXT}
        file = pq.ParquetFile(
            source, read_dictionary=list(texts), pre_buffer=False, page_checksum_verification=True
        )

        def read(group: int) -> pa.Table:
            rows = _with_times(file.read_row_group(group, stored, use_threads=False), times)
            # A partition of an earlier release may lack a column.
            columns = [
                rows[name] if name in rows.schema.names else pa.nulls(len(rows)) for name in types.names
            ]
            return pa.table(columns, types.names).cast(types)

        yield from map(read, range(file.num_row_groups))


def _with_times(rows: pa.Table, names: Sequence[str]) -> pa.Table:
    seconds = np.zeros(len(rows), np.int64)
    for name in names:
        seconds += _or_zero(rows[f"{name}_s"])
        microseconds = 1_000_000 * seconds + _or_zero(rows[f"{name}_us"])
        is_unknown = rows[f"{name}_s"].is_null().to_numpy() if rows[f"{name}_s"].null_count else None
        rows = rows.append_column(name, pa.array(microseconds, pa.timestamp("us"), mask=is_unknown))
    return rows


def _or_zero(numbers: pa.ChunkedArray) -> np.ndarray:
    is_empty = numbers.null_count == len(numbers)
    return np.zeros(len(numbers), np.int64) if is_empty else numbers.fill_null(0).to_numpy()
