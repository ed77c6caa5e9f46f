"""Opening a landed file, packed or not, as a table or a feed. Every cell leaves here as text."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.formats.delimited import TextTable
from pt_pipeline.ingest.formats.feed_ids import require_agreement
from pt_pipeline.ingest.formats.joined import JoinedTable
from pt_pipeline.ingest.formats.names import is_data
from pt_pipeline.ingest.formats.parquet import ParquetTable
from pt_pipeline.ingest.formats.spreadsheets import WORKBOOKS, find_sheet
from pt_pipeline.ingest.formats.table import Fit, Table
from pt_pipeline.settings.sources import IngestSettings, Source

ALWAYS_UNPACKED_BYTES = 64_000_000
MAX_ZIPS_DEEP = 3
_DAMAGED = "it is damaged, cut short, or not what its extension says. Copy it again."
_NOT_TABLES = re.compile(r"\.((geo)?jsonl?|xml|shp|7z|rar|tar|bz2|xz|zst)")


@dataclass(frozen=True)
class File:
    """A file on disk or in a zip, and the limits within which it is read."""

    path: Path | zipfile.Path
    limits: IngestSettings

    @property
    def suffix(self) -> str:
        return Path(self.path.name).suffix.lower()

    @property
    def is_geojson(self) -> bool:
        return self.suffix in (".geojson", ".json")

    def is_empty(self) -> bool:
        with self.path.open("rb") as file:
            return not file.read(4096).strip()

    def table(self, block: Source, fit: Fit) -> Table:
        """The table in the file, whose header is the row that `fit` scores highest."""
        if self.suffix == ".geojson":
            raise DataError(
                "GeoJSON is read only for zones, unpacked in landing/network. Save a table as CSV."
            )
        if _NOT_TABLES.fullmatch(self.suffix):
            raise DataError(f"{self.suffix} files cannot be read. Save it as CSV, Parquet or xlsx.")
        if self.suffix in (".parquet", ".pq"):
            return ParquetTable(self.path.open("rb"))
        if self.suffix in WORKBOOKS:
            with self.path.open("rb") as file:
                if zipfile.is_zipfile(file):
                    self._check_unpacked(_unpacked_size(zipfile.ZipFile(file)), file.seek(0, io.SEEK_END))
                return find_sheet(file, self.suffix, block, fit, self.limits.max_line_kb)
        if self.suffix == ".zip":
            return self._zipped_table(block, fit)
        if self.suffix == ".gz":
            self._check_gzip()
        return TextTable(self._open_text, block, fit, self.limits.max_line_kb)

    def feed(self) -> dict[str, "File"] | None:
        """The tables of a GTFS feed by name, if this zip or folder is one."""
        if self.suffix != ".zip" and not self.path.is_dir():
            return None
        members = self._members()
        folders = {str(one.path.parent) for one in members if one.path.name.lower() == "stops.txt"}
        parts = defaultdict(list)
        for member in members:
            if member.suffix == ".txt" and str(member.path.parent) in folders:
                parts[member.path.stem.lower()].append(member)
        feed = {
            name: FeedTables(first.path, self.limits, [first, *others]) if others else first
            for name, (first, *others) in parts.items()
        }
        return feed or None

    def _zipped_table(self, block: Source, fit: Fit) -> Table:
        parts = {}
        for member in self._members():
            name = str(member.path).removeprefix(f"{self.path}/")
            try:
                with blaming_the_file():
                    if not member.is_empty():
                        parts[name] = member.table(block, fit)
            except DataError as error:
                raise DataError(f"in {name}, {error}") from None
        if not parts:
            raise DataError("it is empty. Export it again, or remove it.")
        return JoinedTable(parts, fit) if len(parts) > 1 else parts.popitem()[1]

    def _members(self) -> list["File"]:
        """The files in a folder, or in a zip and the zips within it, in order of name."""
        if self.path.is_dir():
            return [File(path, self.limits) for path in self.path.iterdir()]
        members, unpacked, packed = [], 0, Path(str(self.path)).stat().st_size
        archives = [(zipfile.ZipFile(str(self.path)), 1)]
        for archive, depth in archives:
            # The limits hold for all levels together, against the size of the file that landed.
            self._check_unpacked(unpacked := unpacked + _unpacked_size(archive), packed)
            for name in archive.namelist():
                if name.endswith("/") or not all(map(is_data, PurePosixPath(name).parts)):
                    continue
                member = File(zipfile.Path(archive, name), self.limits)
                if member.suffix != ".zip":
                    members.append(member)
                elif depth < MAX_ZIPS_DEEP:
                    archives.append((inner := zipfile.ZipFile(archive.open(name)), depth + 1))
                    inner.filename = str(member.path)
                else:
                    raise DataError(f"its zips lie more than {MAX_ZIPS_DEEP} deep. Unpack it.")
        return sorted(members, key=lambda member: str(member.path))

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


@dataclass(frozen=True)
class FeedTables(File):
    """The tables of one name in a zip of several feeds, such as an agency's buses and its trains."""

    parts: list[File]

    def is_empty(self) -> bool:
        return all(part.is_empty() for part in self.parts)

    def table(self, block: Source, fit: Fit) -> Table:
        tables = {str(part.path): part.table(block, fit) for part in self.parts if not part.is_empty()}
        require_agreement(self.path.stem.lower(), list(tables.values()))
        return JoinedTable(tables, fit=lambda _: 0)  # each feed has its own optional columns


def _unpacked_size(archive: zipfile.ZipFile) -> int:
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise DataError("it has a password. Unpack it.")
    return sum(member.file_size for member in archive.infolist())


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
