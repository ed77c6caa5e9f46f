"""The archive's copies of results that cannot be built again, because their riders' rows are gone."""

import shutil
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import NamedTuple

from pt_pipeline.disk import checksum, close_to_others, move_durably, signature
from pt_pipeline.store.damage import Damage
from pt_pipeline.store.partitions import DATA_FILE, FORMAT, Store
from pt_pipeline.store.stamps import read_stamp, write_stamp

_STORE = f"store/{FORMAT}/"


def kept_folder(store: Store, month: date | None = None) -> Path:
    return store.archive / "kept" / (f"{month:%Y-%m}" if month else "")


def kept_signatures(store: Store, month: date, names: Iterable[str]) -> list[str | None]:
    """Any change to a month's kept files, in either place, alters these. Every run asks, so it is quick."""
    folder = kept_folder(store, month)
    paths = (
        path for name in names for path in (f"{store.root}/{name}", f"{folder}/{name.removeprefix(_STORE)}")
    )
    return [signature(file) for path in paths for file in (path, path.removesuffix(".parquet") + ".json")]


class KeptFile(NamedTuple):
    """A partition or a report, in the place where it is read and in the archive. Either mends the other."""

    path: Path
    copy: Path
    checksum: str

    @classmethod
    def of(cls, store: Store, month: date, name: str, checksum: str) -> "KeptFile":
        """`name` is its path within the project, and `month` is the one that it was kept for."""
        return cls(store.root / name, kept_folder(store, month) / name.removeprefix(_STORE), checksum)

    def mend(self, scratch: Path) -> None:
        for source, target in [(self.copy, self.path), (self.path, self.copy)]:
            if not self._is_whole(target) and self._is_whole(source):
                draft = Path(shutil.copy(source, scratch / "kept.draft"))
                target.parent.mkdir(parents=True, exist_ok=True)
                move_durably(draft, target)
                if target.name == DATA_FILE and (stamp := read_stamp(source)):
                    close_to_others(target, read_only=True)
                    write_stamp(target, stamp)

    def damage(self, thorough: bool) -> Damage | None:
        """Of the archive's copy."""
        if self._is_whole(self.copy, thorough):
            return None
        if self._is_whole(self.path, thorough):
            return Damage(self.copy)
        return Damage(self.copy, "It is a result of a closed month. Restore it from a backup.")

    def _is_whole(self, path: Path, thorough: bool = False) -> bool:
        if path.name != DATA_FILE:
            return path.is_file() and checksum(path) == self.checksum
        stamp = read_stamp(path, thorough)
        return stamp is not None and stamp.checksum == self.checksum
