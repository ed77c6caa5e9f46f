"""Handing a file's cells to DuckDB a chunk at a time, so that no file is ever whole in memory."""

import functools
import itertools
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.formats.spreadsheets import UNSAVED_FORMULA
from pt_pipeline.ingest.parse.layouts import type_of
from pt_pipeline.ingest.parse.mapping import Mapping

NO_VALUE = ("", "-", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "Null", "None", "NaN", "nan", "NaT", r"\N")
FAILED_FORMULAS = {
    UNSAVED_FORMULA: "a formula has no saved value",
    **{
        error: f"a formula gave {error}"
        for error in ("#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
    },
}
"""Cells whose value is not known, and the fault of a row that needs one."""
PADDING = "\0\t\n\r\x1a \xa0\u2007\u2009\u200b\u200e\u202f\u3000\ufeff"
ODD_SIGNS = b".='+\xc2"
"""`read_id` changes no id that lacks these bytes. Seeking them in a whole chunk takes a twentieth as long."""

_ABOUT = {"delivery": pa.int32(), "row": pa.int64(), "fault": pa.string(), "has_odd_ids": pa.bool_()}
_MAY_BE_SPACE = (np.arange(256) <= ord(" ")) | (np.arange(256) > 127)
_MAY_BEGIN_NO_VALUE = np.isin(np.arange(256), [ord(word[0]) for word in NO_VALUE if word])


class Cells:
    """The columns that a mapping uses, trimmed, without blank rows."""

    def __init__(self, mapping: Mapping, delivery: int) -> None:
        self._table = mapping.table
        self._card_position = mapping.positions.get("card_id")
        self._delivery = pa.scalar(delivery, pa.int32())
        verbatim = [mapping.positions.get(field) for field in mapping.layout.verbatim]
        self._no_value = {at: pa.array([""] if at in verbatim else NO_VALUE) for at in mapping.used}
        columns = {f"c{position}": pa.string() for position in mapping.used}
        self._ids = [f"c{at}" for field, at in mapping.positions.items() if type_of(field) == "id"]
        self._amounts = [f"c{at}" for field, at in mapping.positions.items() if type_of(field) == "amount"]
        typed = [at for field, at in mapping.positions.items() if type_of(field) != "text"]
        self._needed = {f"c{at}" for at in (*typed, *mapping.sql_columns.values()) if at not in verbatim}
        self._schema = pa.schema(columns | _ABOUT)
        opening = list(itertools.islice(self.chunks(), 2))
        self.first = opening[0] if opening else self._schema.empty_table()
        self.is_one_chunk = len(opening) < 2

    def chunks(self) -> Iterator[pa.Table]:
        for chunk in self._table.chunks():
            columns = {
                f"c{at}": pa.chunked_array(
                    [_tidy(cells, no_value) for cells in chunk[at].chunks], pa.string()
                )
                for at, no_value in self._no_value.items()
            }
            columns |= {name: _with_decimal_points(columns[name]) for name in self._amounts}
            faults = self._faults(chunk)
            for name in [name for name, cells in columns.items() if _has_any(b"#", cells)]:
                failure = pc.index_in(columns[name], pa.array(list(FAILED_FORMULAS)))
                columns[name] = pc.if_else(failure.is_null(), columns[name], None)
                if name in self._needed:
                    faults = pc.coalesce(faults, pc.take(list(FAILED_FORMULAS.values()), failure))
            about = {
                "delivery": pa.repeat(self._delivery, len(chunk)),
                "row": chunk["row"],
                "fault": faults,
                "has_odd_ids": pa.repeat(
                    any(_has_any(ODD_SIGNS, columns[name]) for name in self._ids), len(chunk)
                ),
            }
            used = pa.table(columns | about, self._schema)
            if all(column.null_count for column in columns.values()):
                used = used.filter(is_filled(chunk))
            if len(used):
                yield used

    def _faults(self, chunk: pa.Table) -> pa.ChunkedArray:
        """A file that was copied only in part may stop inside a card number, which would be a new rider."""
        unended, cards = self._table.unended_row, chunk[len(self._table.columns) - 1]
        if unended is None or self._card_position != len(self._table.columns) - 1:
            return chunk["fault"]
        lengths, is_last = pc.binary_length(cards), pc.equal(chunk["row"], unended)
        usual = pc.unique(lengths.filter(pc.and_(pc.invert(is_last), pc.greater(lengths, 0))))
        if len(usual) != 1:
            return chunk["fault"]
        is_cut = pc.fill_null(pc.and_(is_last, pc.less(lengths, usual[0])), False)
        return pc.if_else(is_cut, "the file ends inside this row", chunk["fault"])


@contextmanager
def offered(db: DuckDBPyConnection, cells: Cells | pa.Table) -> Iterator[None]:
    """Let one query read all of a file's cells, or some that are in memory, as `cells`."""
    errors = []

    def batches(chunks: Iterator[pa.Table]) -> Iterator[pa.RecordBatch]:
        try:
            for chunk in chunks:
                yield from chunk.to_batches()
        except Exception as error:
            errors.append(error)
            raise

    if isinstance(cells, pa.Table):
        db.register("cells", cells)
    elif cells.is_one_chunk:
        db.register("cells", cells.first)
    else:
        db.register("cells", pa.RecordBatchReader.from_batches(cells.first.schema, batches(cells.chunks())))
    try:
        yield
    except duckdb.Error as error:
        if errors:  # DuckDB keeps only the text of an error in its input
            raise errors[0] from None
        if isinstance(error, duckdb.DataError | duckdb.InvalidInputException):  # which would quote a cell
            raise DataError("a value cannot be read. Check any sql and where {block}.") from None
        raise
    finally:
        db.unregister("cells")


def is_filled(chunk: pa.Table) -> pa.ChunkedArray:
    """Whether each row has anything in it."""
    texts = (pc.utf8_trim(column, PADDING) for column in chunk.drop_columns("row").columns)
    return functools.reduce(pc.or_, (pc.fill_null(pc.not_equal(text, ""), False) for text in texts))


def _with_decimal_points(amounts: pa.ChunkedArray) -> pa.ChunkedArray:
    """2.000 and 2,000 may each be two or two thousand. The column's other numbers show which."""
    if not _has_any(b",", amounts):
        return amounts
    decimal_marks = [
        mark
        for mark, other in (",.", ".,")
        if pc.any(
            pc.match_substring_regex(amounts, rf"[{mark}](\d\d?|\d{{4,}})$|(^0|\d{{4}}|[{other}]\d+)[{mark}]")
        ).as_py()
    ]
    if len(decimal_marks) != 1:
        return amounts
    grouping = "." if decimal_marks == [","] else ","
    return pc.replace_substring(pc.replace_substring(amounts, grouping, ""), ",", ".")


def _has_any(signs: bytes, cells: pa.ChunkedArray) -> bool:
    texts = (bytes(chunk.buffers()[2] or b"") for chunk in cells.chunks)
    return any(sign in text for text in texts for sign in signs)


def _tidy(cells: pa.StringArray, no_value: pa.StringArray) -> pa.StringArray:
    """A look at each cell's first and last byte costs a tenth of trimming it, or of looking it up."""
    _, offsets, data = cells.buffers()
    edges = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    text = np.frombuffer(data or b" ", np.uint8)
    first, last = (text.take(at, mode="clip") for at in (edges, edges - 1))
    if _MAY_BE_SPACE.take(first).any() or _MAY_BE_SPACE.take(last).any():
        cells = pc.utf8_trim(cells, PADDING)
        is_empty = pc.is_in(cells, no_value)
    elif _MAY_BEGIN_NO_VALUE.take(first).any():
        is_empty = pc.is_in(cells, no_value)
    else:
        is_empty = pa.array(edges[1:] == edges[:-1])
    return pc.if_else(is_empty, None, cells) if is_empty.true_count else cells
