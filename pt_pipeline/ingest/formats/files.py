"""Opening a landed file, packed or not, as a table or a feed. Every cell leaves here as text."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

import pyarrow as pa

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.formats.delimited import Fit, TextTable
from pt_pipeline.ingest.formats.names import is_data
from pt_pipeline.ingest.formats.parquet import ParquetTable
from pt_pipeline.ingest.formats.spreadsheets import find_sheet
from pt_pipeline.settings.sources import IngestSettings, Source

ALWAYS_UNPACKED_BYTES = 64_000_000
_DAMAGED = "it is damaged, cut short, or not what its extension says. Copy it again."
_NOT_TABLES = re.compile(r"\.(xls|ods|(geo)?jsonl?|xml|shp|7z|rar|tar|bz2|xz|zst)")


class Table(Protocol):
    columns: list[str]
    separator: str
    unended_row: int | None
    """The last row, once it has been read, if the file stops without ending its line."""

    def chunks(self) -> Iterator[pa.Table]:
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
            return ParquetTable(self.path.open("rb"))
        if self.suffix in (".xlsx", ".xlsm"):
            with self.path.open("rb") as file:
                self._check_zip(file)
                return find_sheet(file, block, fit, self.limits.max_line_kb)
        if self.suffix == ".zip":
            match self._members():
                case [only] if only.suffix != ".zip":
                    return only.table(block, fit)
            raise DataError("it is neither a GTFS feed nor a zip of one table. Unpack it.")
        if self.suffix == ".gz":
            self._check_gzip()
        return TextTable(self._open_text, block, fit, self.limits.max_line_kb)

    def feed(self) -> dict[str, "File"] | None:
        """The tables of a GTFS feed by name, if this zip or folder is one."""
        if self.suffix != ".zip" and not self.path.is_dir():
            return None
        members = [member for member in self._members() if member.suffix == ".txt"]
        feed = {Path(member.path.name).stem.lower(): member for member in members}
        if len(feed) < len(members):
            raise DataError("it holds several feeds. Unpack it.")
        return feed if "stops" in feed else None

    def _members(self) -> list["File"]:
        """The files in a zip or folder."""
        if self.path.is_dir():
            return [File(path, self.limits) for path in self.path.iterdir()]
        with self.path.open("rb") as file:
            self._check_zip(file)
        archive = zipfile.ZipFile(str(self.path))
        paths = [zipfile.Path(archive, name) for name in archive.namelist()]
        return [File(path, self.limits) for path in paths if path.is_file() and is_data(path.name)]

    @contextmanager
    def _open_text(self, encoding: str) -> Iterator[Callable[[int], str]]:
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
