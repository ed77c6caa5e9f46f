"""What lies in a project's landing folders. Nothing here writes to them."""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from pt_pipeline.disk import short_hash
from pt_pipeline.folders import SOURCES
from pt_pipeline.ingest.formats.names import is_data, is_feed

HEAD_BYTES = 4096


class Landed(NamedTuple):
    """One file, or the files of one unpacked GTFS feed."""

    source: str
    name: str
    """Its path within the source's folder, with any byte that is not UTF-8 spelled out."""
    path: str
    parts: tuple[str, ...]
    size: int
    modified_ns: int
    changed_ns: int
    """Unlike the modification time, this cannot be preserved by a copy."""

    @property
    def signature(self) -> str:
        """Changes when it is written to or moved."""
        return short_hash(self.source, self.name, self.size, self.modified_ns, self.changed_ns)

    def has_settled(self, quiet_seconds: float) -> bool:
        """Whether it is no longer being copied. A file server's clock may be ahead of ours."""
        return abs(time.time_ns() - self.changed_ns) >= quiet_seconds * 1e9

    def has_changed(self) -> bool:
        return self != _describe(self.source, self.name, self.path, self.parts)

    def digests(self, sizes: Iterable[int]) -> dict[int, str]:
        """The hash of its first so many bytes, for each of `sizes` that it reaches."""
        ends = sorted({size for size in sizes if size <= self.size}, reverse=True)
        digest, seen, digests = hashlib.sha256(), 0, {}
        for part in filter(lambda part: os.access(part, os.R_OK), self.parts):  # else parsing says why
            with Path(part).open("rb") as file:
                while ends and (chunk := file.read(min(1 << 20, ends[-1] - seen))):
                    digest.update(chunk)
                    if (seen := seen + len(chunk)) == ends[-1]:
                        digests[ends.pop()] = digest.hexdigest()
        return digests | dict.fromkeys(ends, digest.hexdigest())


def label(source: str, name: str) -> str:
    """How messages name a landed file."""
    return f"landing/{source}/{name}".removesuffix("/.")


def landed_files(root: Path) -> list[Landed]:
    """Everything in the landing folders, oldest first."""
    found = (file for source in SOURCES for file in _walk(source, root / "landing" / source))
    return sorted(filter(None, found), key=lambda file: (file.modified_ns, file.source, file.name))


def _describe(source: str, name: str, path: str, parts: tuple[str, ...]) -> Landed | None:
    try:
        stats = list(map(os.stat, parts))
    except FileNotFoundError:  # removed since it was listed, or a broken link
        return None
    sizes, modified, changed = zip(*((s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in stats), strict=True)
    name = os.fsencode(name).decode(errors="backslashreplace")
    return Landed(source, name, path, parts, sum(sizes), max(modified), max(changed))


def _walk(source: str, top: Path) -> Iterator[Landed | None]:
    for folder, subfolders, names in os.walk(top, followlinks=True):
        subfolders[:] = filter(is_data, subfolders)
        files, within = sorted(filter(is_data, names)), Path(folder).relative_to(top).as_posix()
        if source == "network" and is_feed(files):
            feed = [name for name in files if name.endswith(".txt") or name == "locations.geojson"]
            yield _describe(source, within, folder, tuple(f"{folder}/{name}" for name in feed))
            files = [name for name in files if name not in feed]
        for name in files:
            path = f"{folder}/{name}"
            yield _describe(source, f"{within}/{name}".removeprefix("./"), path, (path,))
