"""Handing a file's cells to DuckDB a block at a time, so that no file is ever whole in memory."""

import functools
import itertools
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from pt_pipeline.ingest.mapping import Mapping

NO_VALUE = pa.array(
    ["", "-", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "Null", "None", "NaN", "nan", "NaT", r"\N"]
)


class Cells:
    """The columns that a mapping uses, trimmed, without blank rows."""

    def __init__(self, mapping: Mapping) -> None:
        self._table = mapping.table
        self._used = sorted(
            {*mapping.positions.values(), *mapping.sql_columns.values(), *mapping.answers.values()}
        )
        columns = [(f"c{position}", pa.string()) for position in self._used]
        self._schema = pa.schema([*columns, ("row", pa.int64()), ("fault", pa.string())])
        self._opening = list(itertools.islice(self._blocks(), 2))
        self.first = self._opening[0] if self._opening else self._schema.empty_table()

    @contextmanager
    def offered_to(self, db: DuckDBPyConnection) -> Iterator[None]:
        """Let one query read them all, as `cells`."""
        errors = []

        def batches() -> Iterator[pa.RecordBatch]:
            try:
                for block in self._blocks():
                    yield from block.to_batches()
            except Exception as error:
                errors.append(error)
                raise

        is_whole = len(self._opening) < 2
        db.register(
            "cells", self.first if is_whole else pa.RecordBatchReader.from_batches(self._schema, batches())
        )
        try:
            yield
        except duckdb.Error:
            if errors:  # DuckDB keeps only the text of an error in its input
                raise errors[0] from None
            raise
        finally:
            db.unregister("cells")

    def _blocks(self) -> Iterator[pa.Table]:
        for block in self._table.blocks():
            columns = [_tidy(block[position]) for position in self._used]
            used = pa.Table.from_arrays([*columns, block["row"], block["fault"]], schema=self._schema)
            if all(column.null_count for column in columns):
                texts = [pc.utf8_trim_whitespace(column) for column in block.columns[:-2]]
                is_filled = [pc.fill_null(pc.not_equal(text, ""), True) for text in texts]
                used = used.filter(functools.reduce(pc.or_, is_filled))
            if len(used):
                yield used


def _tidy(column: pa.ChunkedArray) -> pa.ChunkedArray:
    trimmed = pc.utf8_trim_whitespace(column)
    is_empty = pc.is_in(trimmed, NO_VALUE)
    return pc.if_else(is_empty, None, trimmed) if pc.any(is_empty).as_py() else trimmed
