"""The secret key behind every rider id, and the seal by which a store knows its own."""

import hashlib
import secrets
from collections.abc import Iterator
from pathlib import Path

from pt_pipeline.disk import read_record, unless_read_only, write_record, write_whole
from pt_pipeline.errors import UsageError
from pt_pipeline.ingest.archive.catalogue import Catalogue
from pt_pipeline.store.damage import Damage
from pt_pipeline.store.locks import lock
from pt_pipeline.store.partitions import Store
from pt_pipeline.tables.raw import DELIVERIES

KEY_FILE = "rider.key"


def project_key(root: Path) -> str:
    """The project's key. One is made only for an empty store, and any but the store's own is refused."""
    store, key = Store(root), read_key(root)
    if key and _read_seal(store) == seal_of(key):
        return key
    catalogue = Catalogue(store)
    seals = {one.key_seal for one in catalogue.deliveries()} - {None} or {_read_seal(store)} - {None}
    if not (key or seals or catalogue.copies.numbers() or store.path(DELIVERIES, None).exists()):
        store.create()
        with lock(store, "key"):
            if not read_key(root):
                write_whole(root / KEY_FILE, secrets.token_hex(16).encode(), mode=0o600)
    key = read_key(root)
    if not key or seals - {seal_of(key)}:
        raise UsageError(
            f"{root / KEY_FILE} is missing, or is not the key that this store was built with, so rider ids "
            "would not match. Restore that file, or move store/ away to start afresh from landing/."
        )
    with unless_read_only():
        store.create()
        write_seal(store, seal_of(key))
    return key


def seal_of(key: str) -> str:
    return hashlib.sha256(b"seal" + hashlib.sha256(key.encode()).digest()).hexdigest()


def write_seal(store: Store, seal: str) -> None:
    write_record(_seal_file(store), f'"{seal}"', has_lock=False)


def seal_damage(store: Store, catalogue: Catalogue) -> Iterator[Damage]:
    key, seal = read_key(store.root), _read_seal(store)
    if seal is None and any(one.key_seal for one in catalogue.deliveries()):
        yield Damage(_seal_file(store))
    elif seal and seal != seal_of(key):
        yield Damage(store.root / KEY_FILE, "Restore it from a backup.")


def _seal_file(store: Store) -> Path:
    return store.archive / "key_seal.json"


def _read_seal(store: Store) -> str | None:
    record = read_record(_seal_file(store))
    return record.decode().strip('"') if record else None


def read_key(root: Path) -> str:
    path = root / KEY_FILE
    return path.read_text(errors="replace").strip() if path.exists() else ""
