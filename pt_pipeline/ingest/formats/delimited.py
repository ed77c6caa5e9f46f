"""Delimited text: finding the header, and cutting the lines below it into cells without losing one."""

import csv
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager

import numpy as np
import pyarrow as pa
import pyarrow.csv

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.formats.table import Fit, Table
from pt_pipeline.settings.sources import Source

Opener = Callable[[str], AbstractContextManager[Callable[[int], str]]]

SEPARATORS = ",;\t|"
CHUNK_CHARACTERS = 2_000_000
HEAD_LINES = 60
MAX_LINES_IN_A_CELL = 20
_STRAY = "stray quote"


class TextTable(Table):
    def __init__(self, opener: Opener, block: Source, fit: Fit, max_line_kb: int) -> None:
        self._opener = opener
        self._encoding = block.encoding
        self._max_line_kb = max_line_kb
        head = (next(self._texts(65_536), "").removesuffix("\n") + "\n").split("\n", HEAD_LINES)[:HEAD_LINES]
        if not any(line.strip() for line in head):
            raise DataError("it is empty. Export it again, or remove it.")
        if "\0" in head[0]:
            raise UnicodeError

        separators = (
            block.separator or [one for one in SEPARATORS if any(one in line for line in head)] or ","
        )
        rows = {separator: _rows_by_last_line(head, separator) for separator in separators}
        if names := block.header:
            self.separator, self._skipped = (
                min(rows, key=lambda one: abs(_width(rows[one].values()) - len(names))),
                0,
            )
        else:
            self.separator, self._skipped = _find_header(rows, fit)
        lines = rows[self.separator]
        below = [row for line, row in lines.items() if line > self._skipped]
        self.columns = _fitted(names or lines[self._skipped], below)
        self._is_spaced = f"{self.separator} " in head[max(self._skipped - 1, 0)]

    def chunks(self) -> Iterator[pa.Table]:
        first, skipped = self._skipped + 1, self._skipped
        for text in self._texts(CHUNK_CHARACTERS):
            text, skipped = "".join(text.split("\n", skipped)[skipped:]), 0
            if self._is_spaced:
                text = text.replace(f'{self.separator} "', f'{self.separator}"')
            if text:
                chunk, lines = self._parse(text.removesuffix("\n") + "\n", first)
                first += lines
                self.unended_row = None if text.endswith("\n") else first - 1
                yield chunk

    def _texts(self, characters: int) -> Iterator[str]:
        """The file in pieces that end with a line, and not inside a quoted cell."""
        with self._opener(self._encoding) as read:
            text = read(characters).removeprefix("\ufeff")
            while text:
                if _has_line_over(self._max_line_kb * 1024, text):
                    raise DataError(
                        f"it has a line of over {self._max_line_kb} KB, so it is probably not a table. "
                        "If it is one, raise ingest.max_line_kb in pipeline.toml."
                    )
                if not (following := read(characters)):
                    yield text
                    return
                if end := _last_row_end(text):
                    yield text[:end]
                text = text[end:] + following

    def _parse(self, text: str, first: int) -> tuple[pa.Table, int]:
        """The rows of some lines that are numbered from `first`, and how many lines there were."""
        cells, misfits = self._split(text)
        if '"' in text and self._has_open_quotes(text, rows=len(cells) + len(misfits)):
            cells, misfits = self._split("\n".join(self._one_row_per_line(text.split("\n")[:-1])) + "\n")
        lines = len(cells) + len(misfits)
        numbers = np.delete(np.arange(lines), [misfit.number - 1 for misfit in misfits]) + first
        chunk = cells.append_column("row", pa.array(numbers))
        chunk = chunk.append_column("fault", pa.nulls(len(cells), pa.string()))
        if faults := [misfit for misfit in misfits if misfit.text.strip(f" \t\x1a{self.separator}")]:
            rows = [first + fault.number - 1 for fault in faults]
            reasons = [self._explain(fault) for fault in faults]
            chunk = pa.concat_tables(
                [chunk, pa.table({"row": rows, "fault": reasons})], promote_options="default"
            )
        return chunk, lines

    def _split(self, text: str) -> tuple[pa.Table, list[pyarrow.csv.InvalidRow]]:
        misfits = []

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            misfits.append(row)
            return "skip"

        names = [str(position) for position in range(len(self.columns))]
        data = text.encode()
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator, ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
        return cells, misfits

    def _one_row_per_line(self, lines: list[str]) -> list[str]:
        """Join the lines of a quoted cell, leaving blanks to keep the count, and disarm stray quotes."""
        for position, line in enumerate(lines):
            if '"' in line and self._leaves_a_quote_open(line):
                following = lines[position + 1 : position + MAX_LINES_IN_A_CELL]
                # A line that is a whole row is not the rest of a cell.
                rest = itertools.takewhile(lambda part: not self._is_a_row(part), following)
                joined = itertools.accumulate(rest, "{} {}".format, initial=line)
                taken, row = next(
                    ((n, row) for n, row in enumerate(joined) if self._is_a_row(row)), (0, _STRAY)
                )
                lines[position : position + taken + 1] = [row] + [""] * taken
        return lines

    def _has_open_quotes(self, text: str, rows: int) -> bool:
        last_line = text[text.rfind("\n", 0, -1) + 1 : -1]
        return rows != text.count("\n") or self._leaves_a_quote_open(last_line)

    def _leaves_a_quote_open(self, line: str) -> bool:
        return "".join(self._cells(line)).endswith("\n")

    def _is_a_row(self, line: str) -> bool:
        return len(self._cells(line)) == len(self.columns) and not self._leaves_a_quote_open(line)

    def _cells(self, line: str) -> list[str]:
        return next(csv.reader([f"{line}\n"], delimiter=self.separator))

    def _explain(self, misfit: pyarrow.csv.InvalidRow) -> str:
        if misfit.text == _STRAY:
            return "a quote is not closed"
        return f"{misfit.actual_columns} cells instead of {misfit.expected_columns}"


def _rows_by_last_line(lines: list[str], separator: str) -> dict[int, list[str]]:
    # A quoted heading may run over several lines.
    reader = csv.reader(
        (f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=separator != " "
    )
    numbered = ((reader.line_num, row) for row in reader)
    return {line: [" ".join(cell.split()) for cell in row] for line, row in numbered}


def _width(rows: Iterable[list[str]]) -> int:
    """How many cells most rows have."""
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _find_header(rows: dict[str, dict[int, list[str]]], fit: Fit) -> tuple[str, int]:
    """The separator and line that give the most wanted names or, failing any, the first full line."""
    widths = {separator: _width(lines.values()) for separator, lines in rows.items()}

    def merit(candidate: tuple[str, int]) -> tuple[int, int, int]:
        separator, line = candidate
        names = rows[separator][line]
        return fit(names), min(sum(map(bool, names)), widths[separator]), -line

    return max(((separator, line) for separator, lines in rows.items() for line in lines), key=merit)


def _fitted(names: list[str], rows: list[list[str]]) -> list[str]:
    """The header at the rows' width, where only one of them ends with a separator."""
    width = _width(rows) or len(names)
    surplus = names[width:] + [cell for row in rows if len(row) == width for cell in row[len(names) :]]
    return names if any(surplus) else (names + [""] * width)[:width]


def _has_line_over(longest: int, text: str) -> bool:
    start = 0
    while len(text) - start > longest:
        if not (start := text.rfind("\n", start, start + longest + 1) + 1):
            return True
    return False


def _last_row_end(text: str) -> int:
    """Just past the last newline that no recent quote has left open."""
    end = start = text.rfind("\n") + 1
    for _ in range(MAX_LINES_IN_A_CELL):
        start, stop = text.rfind("\n", 0, max(start - 1, 0)) + 1, start
        if start and text.count('"', start, stop) % 2:
            return start if text.count('"', 0, end) % 2 else end
    return end
