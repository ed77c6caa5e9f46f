"""What tables come in: text, gzip, zip, workbooks and Parquet. Every cell leaves here as text."""

import csv
import gzip
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO, Any, Protocol

import pyarrow as pa
import pyarrow.compute as pc

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.delimited import Fit, TextTable
from pt_pipeline.ingest.landing import is_data
from pt_pipeline.settings.sources import IngestSettings, Source

ALWAYS_UNPACKED_BYTES = 64_000_000
PARQUET_BLOCK_ROWS = 65_536
_DAMAGED = "it is damaged, cut short, or not what its extension says. Copy it again."
_NOT_TABLES = re.compile(r"\.(xls|ods|(geo)?jsonl?|xml|shp|7z|rar|tar|bz2|xz|zst)")


class Table(Protocol):
    columns: list[str]
    separator: str

    def blocks(self) -> Iterator[pa.Table]:
        """The cells, in columns named by their position, then each row's number and what is wrong with it."""


@dataclass(frozen=True)
class File:
    """A file on disk or in a zip, and the limits within which it is read."""

    path: Path | zipfile.Path
    limits: IngestSettings

    @property
    def suffix(self) -> str:
        return Path(self.path.name).suffix.lower()

    def is_empty(self) -> bool:
        with self.path.open("rb") as file:
            return not file.read(64).strip()

    def table(self, block: Source, fit: Fit) -> Table:
        """The table in the file, whose header is the row that `fit` scores highest."""
        if _NOT_TABLES.fullmatch(self.suffix):
            raise DataError(f"{self.suffix} files cannot be read. Save it as CSV, Parquet or xlsx.")
        if self.suffix in (".parquet", ".pq"):
            return ParquetTable(self)
        if self.suffix in (".xlsx", ".xlsm"):
            return self._sheet(block, fit)
        if self.suffix == ".zip":
            match self.members():
                case [only] if only.suffix != ".zip":
                    return only.table(block, fit)
            raise DataError("it is neither a GTFS feed nor a zip of one table. Unpack it.")
        if self.suffix == ".gz":
            self._check_gzip()
        return TextTable(self.chunks, block, fit, self.limits.max_line_kb)

    def members(self) -> list["File"]:
        """The files in a zip or folder."""
        if self.path.is_dir():
            return [File(path, self.limits) for path in self.path.iterdir()]
        with self.path.open("rb") as file:
            self._check_zip(file)
        archive = zipfile.ZipFile(str(self.path))
        paths = [zipfile.Path(archive, name) for name in archive.namelist()]
        return [File(path, self.limits) for path in paths if path.is_file() and is_data(path.name)]

    @contextmanager
    def chunks(self, encoding: str) -> Iterator[Callable[[int], str]]:
        """A function that reads so many characters, with every line ending made a newline."""
        with self.path.open("rb") as packed:
            unpacked: Any = gzip.GzipFile(fileobj=packed) if self.suffix == ".gz" else packed
            with io.TextIOWrapper(unpacked, encoding) as text:

                def read(characters: int) -> str:
                    chunk = text.read(characters)
                    if unpacked is not packed:  # gzip does not say beforehand how much it holds
                        self._check_unpacked(unpacked.tell(), packed.tell())
                    return chunk

                yield read

    def _sheet(self, block: Source, fit: Fit) -> Table:
        import openpyxl

        with self.path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # they concern styles
            self._check_zip(file)
            try:
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
                texts = {sheet.title: _as_csv(sheet) for sheet in book if block.sheet in (None, sheet.title)}
            except (KeyError, ValueError, SyntaxError):
                raise DataError("it is not a whole xlsx workbook. Save it again.") from None
        sheets = {
            title: TextTable(partial(_chunks_of, text), block, fit, self.limits.max_line_kb)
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

    def _check_zip(self, file: IO[bytes]) -> None:
        members = zipfile.ZipFile(file).infolist()
        if any(member.flag_bits & 1 for member in members):
            raise DataError("it has a password. Unpack it.")
        self._check_unpacked(sum(member.file_size for member in members), file.seek(0, io.SEEK_END))

    def _check_gzip(self) -> None:
        """Unpack on, without parsing, for as long as the start swells past the limit."""
        with self.path.open("rb") as packed, gzip.GzipFile(fileobj=packed) as unpacked:
            while (
                unpacked.read(16_000_000) and unpacked.tell() > self.limits.max_unpacked_ratio * packed.tell()
            ):
                self._check_unpacked(unpacked.tell(), packed.tell())

    def _check_unpacked(self, unpacked: int, packed: int) -> None:
        gigabytes, ratio = self.limits.max_unpacked_gb, self.limits.max_unpacked_ratio
        for limit, in_words, setting in [
            (gigabytes * 1e9, f"{gigabytes:g} GB", "max_unpacked_gb"),
            (max(ratio * packed, ALWAYS_UNPACKED_BYTES), f"{ratio} times its size", "max_unpacked_ratio"),
        ]:
            if unpacked > limit:
                raise DataError(
                    f"it unpacks to more than {in_words}. "
                    f"If that is right, raise ingest.{setting} in pipeline.toml."
                )


class ParquetTable:
    separator = ""

    def __init__(self, file: File) -> None:
        import pyarrow.parquet

        self._parquet = pyarrow.parquet.ParquetFile(file.path.open("rb"))
        self.columns: list[str] = self._parquet.schema_arrow.names

    def blocks(self) -> Iterator[pa.Table]:
        first = 1
        for batch in self._parquet.iter_batches(PARQUET_BLOCK_ROWS):
            cells = {str(position): _as_text(column) for position, column in enumerate(batch.columns)}
            rows = pa.arange(first, first + len(batch))
            yield pa.table({**cells, "row": rows, "fault": pa.nulls(len(batch), pa.string())})
            first += len(batch)


@contextmanager
def blaming_the_file() -> Iterator[None]:
    """Turn the errors that a file's content causes into messages. Their own text could quote a card."""
    try:
        yield
    except UnicodeError:
        raise DataError(
            'its text is not in the encoding that was expected. Set encoding {block}, for example "gbk", '
            '"cp1252" or "utf-16", or save the file as UTF-8.'
        ) from None
    except (EOFError, zlib.error, zipfile.BadZipFile, pa.ArrowInvalid, csv.Error):
        raise DataError(_DAMAGED) from None
    except NotImplementedError:
        raise DataError("it is packed in a way that cannot be read. Unpack it, or save it as CSV.") from None
    except PermissionError:
        raise DataError("there is no permission to read it.") from None
    except OSError as error:
        if error.errno:  # the machine's fault, such as a full disk
            raise
        raise DataError(_DAMAGED) from None


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        return pa.nulls(len(column), pa.string())
    if pa.types.is_floating(column.type):
        # pandas turns a column of ids into floats if one is missing, and Arrow would spell them 1.2e+11.
        column = column.cast(pa.float64())
        is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        whole = pc.if_else(is_whole, column, None).cast(pa.int64()).cast(pa.string())
        return pc.coalesce(whole, column.cast(pa.string()))
    if pa.types.is_timestamp(column.type):
        spelled = column.cast(pa.timestamp("us"), safe=False).cast(pa.string())
        return pc.binary_join_element_wise(spelled, "Z", "") if column.type.tz else spelled
    return column.cast(pa.string())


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
def _chunks_of(text: str, _encoding: str) -> Iterator[Callable[[int], str]]:
    yield io.StringIO(text).read
