"""Files that must survive a crash, show any damage, and stay closed to other accounts."""

import errno
import hashlib
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_RECORD = b'{"sha256": "%s", "record": %s}\n'
_RECORD_BODY = slice(len(_RECORD % (b"0" * 64, b"")) - 2, -2)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def short_hash(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def signature(path: Path | str) -> str | None:
    """A file's size and times, which any change to it alters. None if there is no such file."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path costs three times the call)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def write_record(path: Path, json: str, has_lock: bool = True) -> None:
    """Write JSON together with its own checksum."""
    write_whole(path, _with_checksum(json.encode()), has_lock=has_lock)


def read_record(path: Path) -> bytes | None:
    """The JSON that `write_record` was given, or None if the file is missing or damaged."""
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return None
    return content[_RECORD_BODY] if content == _with_checksum(content[_RECORD_BODY]) else None


def write_whole(path: Path, content: bytes, mode: int = 0o660, has_lock: bool = True) -> None:
    """Whatever befalls the process or the machine, the file has its old content or the new.

    The holder of a lock writes over the draft that a killed one left. Any other needs a draft of its own.
    """
    draft = path.with_name(f"{path.name}.draft" if has_lock else f"{path.name}.{secrets.token_hex(4)}.draft")
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
        move_durably(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def move_durably(draft: Path, path: Path) -> None:
    _flush(draft)
    draft.replace(path)
    _flush(path.parent)


def close_to_others(path: Path, read_only: bool = False) -> None:
    """For personal data. What the file's group may do is left as the umask set it."""
    barred = stat.S_IRWXO | (stat.S_IWUSR | stat.S_IWGRP if read_only else 0)
    if (mode := path.stat().st_mode) & barred:
        with unless_read_only():  # only its owner can, and not on every file system
            path.chmod(mode & ~barred)


@contextmanager
def unless_read_only() -> Iterator[None]:
    """For housekeeping that a read-only copy of a project can do without."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise


def _with_checksum(json: bytes) -> bytes:
    return _RECORD % (hashlib.sha256(json).hexdigest().encode(), json)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
