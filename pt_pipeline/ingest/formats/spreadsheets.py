"""A workbook's sheets, as the delimited text that they show."""

import csv
import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import IO, Any

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.formats.delimited import Fit, TextTable
from pt_pipeline.settings.sources import Source


def find_sheet(file: IO[bytes], block: Source, fit: Fit, max_line_kb: int) -> TextTable:
    """The sheet that the block names, or else the one that has the most of the wanted columns."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # they concern styles
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            texts = {sheet.title: _as_csv(sheet) for sheet in book if block.sheet in (None, sheet.title)}
        except (KeyError, ValueError, SyntaxError):
            raise DataError("it is not a whole xlsx workbook. Save it again.") from None
    sheets = {
        title: TextTable(partial(_open_text, text), block, fit, max_line_kb)
        for title, text in texts.items()
        if text.strip(',"\n')
    }
    if not sheets:
        raise DataError(f"it has no sheet {block.sheet} with data." if block.sheet else "it is empty.")
    best = max(fit(sheet.columns) for sheet in sheets.values())
    titles = [title for title, sheet in sheets.items() if fit(sheet.columns) == best]
    if best and len(titles) > 1:
        raise DataError(f"the sheets {' and '.join(titles)} have the same columns. Set sheet {{block}}.")
    return sheets[titles[0]]


def _as_csv(sheet: Any) -> str:
    sheet.reset_dimensions()  # some writers state them wrongly
    rows = [
        {at: _cell_text(cell) for at, cell in enumerate(row) if cell.value is not None}
        for row in sheet.iter_rows()
    ]
    filled = sorted({at for row in rows for at in row})  # formatting alone can reach a sheet's last column
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [row.get(at) for at in filled] if row else [] for row in rows
    )
    return text.getvalue()


def _cell_text(cell: Any) -> str:
    match cell.value:
        case datetime() as moment:
            return moment.isoformat(" ", "seconds")
        case bool() as answer:
            return str(answer)
        case int() | float() as number if abs(number) >= 1e15:  # a spreadsheet keeps only 15 digits
            return f"{number:.14E}"
        case int() | float() as number if number == int(number):
            shown = cell.number_format or ""
            return str(int(number)).zfill(len(shown) if set(shown) == {"0"} else 0)
    return " ".join(str(cell.value).splitlines())


@contextmanager
def _open_text(text: str, _encoding: str) -> Iterator[Callable[[int], str]]:
    yield io.StringIO(text).read
