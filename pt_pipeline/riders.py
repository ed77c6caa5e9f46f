"""Rider ids: card numbers under a keyed hash, and the key."""

import hashlib
import os
import secrets
from pathlib import Path

from duckdb import DuckDBPyConnection
from filelock import FileLock

from pt_pipeline.errors import UsageError

KEY_FILE = "rider.key"


def project_key(root: Path) -> str:
    """The project's secret key, made on first use. A store that was built with another key is refused."""
    key_file, seal_file = root / KEY_FILE, root / "store" / "key.sha256"
    if not key_file.exists() and any((root / "store" / "v1" / ".received").glob("*.json")):
        raise UsageError(f"{key_file} is missing, and the store's rider ids were made with it. Restore it.")
    if not seal_file.exists():
        seal_file.parent.mkdir(exist_ok=True)
        with FileLock(seal_file.with_name("key.lock")):
            if not key_file.exists():
                _write_whole(key_file, secrets.token_hex(16), mode=0o600)
            _write_whole(seal_file, _seal(key_file.read_text().strip()), mode=0o644)
    key = key_file.read_text().strip() if key_file.exists() else ""
    if _seal(key) != seal_file.read_text():
        raise UsageError(
            f"{key_file} is missing, or is not the key that this store was built with, so rider ids would "
            "not match. Restore that file, or move store/ away to start afresh from the landing folders."
        )
    return key


def define_rider_id(db: DuckDBPyConnection, key: str) -> None:
    """Give the connection `rider_id_of(card_number)`: the first 64 bits of SHA-256(key, card number)."""
    db.execute("set variable rider_key = ?", [key])
    db.execute("""
        create or replace temp macro rider_id_of(card) as
            ('0x' || left(sha256(getvariable('rider_key') || card), 16))::ubigint
    """)


def _seal(key: str) -> str:
    return hashlib.sha256(b"seal" + hashlib.sha256(key.encode()).digest()).hexdigest()


def _write_whole(path: Path, text: str, mode: int) -> None:
    draft = path.with_suffix(".draft")
    with open(draft, "w", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
