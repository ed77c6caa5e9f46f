"""A workbook's sheets, as the delimited text that they show.

python-calamine gives the values. It has no number formats or formulas, so for xlsx openpyxl adds those.
"""

import csv
import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import IO, Any, NamedTuple

from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.formats.delimited import TextTable
from pt_pipeline.ingest.formats.table import Fit
from pt_pipeline.settings.sources import Source

XLSX = (".xlsx", ".xlsm")
WORKBOOKS = (*XLSX, ".xlsb", ".xls", ".ods")
UNSAVED_FORMULA = "#UNSAVED!"
"""What stands in the cell of a formula that no spreadsheet program has worked out."""
MAX_CELLS = 50_000_000


class Style(NamedTuple):
    number_format: str | None = None
    is_formula: bool = False


Styles = dict[tuple[int, int], Style]
"""By row and column, for the cells whose value alone does not say what they show."""
_UNKNOWN = Style()


def find_sheet(file: IO[bytes], suffix: str, block: Source, fit: Fit, max_line_kb: int) -> TextTable:
    """The sheet that the block names, or else the one that has the most of the wanted columns."""
    try:
        texts = _sheets_as_csv(file, suffix, block.sheet)
    except PasswordError:
        raise DataError("it has a password. Save it without one.") from None
    except (CalamineError, KeyError, ValueError, SyntaxError):
        raise DataError(f"it is not a whole {suffix[1:]} workbook. Save it again.") from None
    as_csv = block.model_copy(update={"separator": ","})
    sheets = {
        title: TextTable(partial(_open_text, text), as_csv, fit, max_line_kb)
        for title, text in texts.items()
        if text.strip(',"\n ')
    }
    if not sheets:
        raise DataError(f"it has no sheet {block.sheet} with data." if block.sheet else "it is empty.")
    best = max(fit(sheet.columns) for sheet in sheets.values())
    titles = [title for title, sheet in sheets.items() if fit(sheet.columns) == best]
    if best and len(titles) > 1:
        raise DataError(f"the sheets {' and '.join(titles)} have the same columns. Set sheet {{block}}.")
    return sheets[max(titles, key=lambda title: len(texts[title]))]


def _sheets_as_csv(file: IO[bytes], suffix: str, wanted: str | None) -> dict[str, str]:
    styles = _xlsx_styles(file, wanted) if suffix in XLSX else {}
    file.seek(0)
    book, texts = CalamineWorkbook.from_filelike(file), {}
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and wanted in (None, about.name):
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
            texts[about.name] = _as_csv(rows, styles.get(about.name, {}))
    return texts


def _xlsx_styles(file: IO[bytes], wanted: str | None) -> dict[str, Styles]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # they concern looks
        book = openpyxl.load_workbook(file, read_only=True)
        return {sheet.title: _styles_of(sheet) for sheet in book if wanted in (None, sheet.title)}


def _styles_of(sheet: Any) -> Styles:
    sheet.reset_dimensions()  # some writers state them wrongly
    styles, height, width = {}, 0, 0
    for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value is not None):
        height, width = cell.row, max(width, cell.column)
        if cell.data_type in "fd" or (cell.number_format or "").startswith("00"):
            styles[cell.row - 1, cell.column - 1] = Style(cell.number_format, cell.data_type == "f")
    if height * width > MAX_CELLS:  # python-calamine would hold every empty cell between them in memory
        raise DataError(
            f"the sheet {sheet.title} spreads over {height:,} rows and {width:,} columns. "
            "Delete any stray cells, or save it as CSV."
        )
    return styles


def _as_csv(rows: list[list[Any]], styles: Styles) -> str:
    values = [{at: value for at, value in enumerate(row) if value is not None} for row in rows]
    for (row, at), style in styles.items():
        if style.is_formula:
            values += [{} for _ in range(len(values), row + 1)]
            values[row].setdefault(at, UNSAVED_FORMULA)
    filled = sorted({at for row in values for at in row})
    timed = {at for row in values for at, value in row.items() if isinstance(value, datetime)}
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [_text(row.get(at, ""), styles.get((line, at), _UNKNOWN), at in timed) for at in filled if row]
        for line, row in enumerate(values)
    )
    return text.getvalue()


def _text(value: Any, style: Style, is_among_times: bool) -> str:
    shown = style.number_format
    match value:
        case datetime():
            return (value + timedelta(seconds=0.5 * (value.year < 9999))).isoformat(" ", "seconds")
        case date():  # as which a time at midnight also comes
            is_midnight = is_among_times and (shown is None or "h" in shown.lower())
            return f"{value} 00:00:00" if is_midnight else str(value)
        case time():
            return _clock(datetime.combine(date.min, value) - datetime.min)
        case timedelta():
            return _clock(value)
        case CellError():
            return value.value
        case bool():
            return str(value)
        case int() | float() if abs(value) >= 1e15:  # a spreadsheet keeps only 15 digits
            return f"{value:.14E}"
        case int() | float() if value % 1 == 0:
            return str(int(value)).zfill(len(shown) if shown and set(shown) == {"0"} else 0)
    return " ".join(str(value).splitlines())


def _clock(since_midnight: timedelta) -> str:
    minutes, seconds = divmod(round(since_midnight.total_seconds()), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"


@contextmanager
def _open_text(text: str, _encoding: str) -> Iterator[Callable[[int], str]]:
    yield io.StringIO(text).read
