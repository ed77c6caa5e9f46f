"""What lies in a project's landing folders. Nothing here writes to them."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pt_pipeline.folders import SOURCES

_NOT_DATA = re.compile(
    r"""[.~].* | __macosx | _success | thumbs\.db | desktop\.ini | readme(\..*)?
    | .*(~ | \.(part|partial|filepart|crdownload|tmp|temp|swp|bak|lock|md|pdf|md5|sha1|sha256|crc))""",
    re.IGNORECASE | re.VERBOSE,
)
_GTFS_MARKS = ({"stops.txt", "stop_times.txt"}, {"stops.txt", "agency.txt"})


@dataclass(frozen=True)
class Landed:
    """One file, or the files of one unpacked GTFS feed."""

    source: str
    name: str
    """Its path within the source's folder."""
    path: Path
    parts: tuple[Path, ...]
    size: int
    modified_ns: int
    changed_ns: int
    """Unlike the modification time, this cannot be preserved by a copy."""

    @property
    def signature(self) -> str:
        return f"{self.size} {self.modified_ns} {self.changed_ns}"

    def digests(self, prefix_size: int) -> tuple[str, str]:
        """The hashes of its first `prefix_size` bytes and of all of them."""
        prefix = hashlib.sha256()
        whole, seen = prefix.copy(), 0
        for part in self.parts:
            if not os.access(part, os.R_OK):  # parsing will fail, and say why
                continue
            with part.open("rb") as file:
                while chunk := file.read(1 << 20):
                    if seen < prefix_size <= seen + len(chunk):
                        prefix = whole.copy()
                        prefix.update(chunk[: prefix_size - seen])
                    whole.update(chunk)
                    seen += len(chunk)
        return prefix.hexdigest(), whole.hexdigest()

    def has_changed(self) -> bool:
        return self != describe(self.source, self.name, self.path, self.parts)


def is_data(name: str) -> bool:
    return not _NOT_DATA.fullmatch(name)


def label(source: str, name: str) -> str:
    """How messages name a landed file."""
    return f"landing/{source}/{name}".removesuffix("/.")


def landed_files(root: Path) -> list[Landed]:
    """Everything in the landing folders, oldest first."""
    found = (file for source in SOURCES for file in _walk(source, root / "landing" / source))
    return sorted(filter(None, found), key=lambda file: (file.modified_ns, file.source, file.name))


def settled(files: list[Landed], quiet_seconds: float) -> list[Landed]:
    """Those that are not still being copied. A file server's clock may be ahead of ours."""
    now = time.time_ns()
    return [file for file in files if abs(now - file.changed_ns) >= quiet_seconds * 1e9]


def describe(source: str, name: str, path: Path, parts: tuple[Path, ...]) -> Landed | None:
    try:
        stats = [part.stat() for part in parts]
    except FileNotFoundError:  # removed since it was listed, or a broken link
        return None
    return Landed(
        source,
        name,
        path,
        parts,
        size=sum(stat.st_size for stat in stats),
        modified_ns=max(stat.st_mtime_ns for stat in stats),
        changed_ns=max(stat.st_ctime_ns for stat in stats),
    )


def _walk(source: str, top: Path) -> Iterator[Landed | None]:
    for place, subfolders, names in os.walk(top, followlinks=True):
        subfolders[:] = filter(is_data, subfolders)
        folder, files = Path(place), sorted(filter(is_data, names))
        within = folder.relative_to(top).as_posix()
        if source == "network" and any(mark <= set(files) for mark in _GTFS_MARKS):
            feed = [name for name in files if name.endswith((".txt", ".geojson"))]
            yield describe(source, within, folder, tuple(folder / name for name in feed))
            files = [name for name in files if name not in feed]
        for name in files:
            path = folder / name
            yield describe(source, f"{within}/{name}".removeprefix("./"), path, (path,))
