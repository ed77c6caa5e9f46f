"""Moving the archive of release 0.1.0. Files are only ever renamed, and the old records go last."""

import json
import logging
import re
import zoneinfo
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from pt_pipeline.database import connect, literal
from pt_pipeline.disk import checksum, close_to_others, write_record, write_whole
from pt_pipeline.errors import DataError
from pt_pipeline.ingest.archive.catalogue import Catalogue
from pt_pipeline.ingest.archive.copies import DESCRIPTION, Copies
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.ingest.archive.key import read_key, seal_of, write_seal
from pt_pipeline.ingest.archive.landing import landed_files
from pt_pipeline.ingest.parse.blocks import blocks_for, settings_hash, settings_used
from pt_pipeline.ingest.parse.contents import Contents, read_rows, tally
from pt_pipeline.settings import Settings
from pt_pipeline.store.partitions import Store
from pt_pipeline.tables.raw import DELIVERIES

UNREADABLE = "unreadable"
_all_zones = cache(zoneinfo.available_timezones)


def move_archive(store: Store, folder: Path, settings: Settings, scratch: Path) -> None:
    old_seal = store.folder.with_name("key.sha256")
    seal = old_seal.read_text(errors="replace") if old_seal.exists() else ""
    if re.fullmatch("[0-9a-f]{64}", seal):
        write_seal(store, seal)
    if folder.exists():
        # The old seal has no checksum, so the copies take it only if the key bears it out.
        _move_deliveries(store, folder, settings, seal if seal == seal_of(read_key(store.root)) else None)
        folder.rename(scratch / folder.name)
    for path in (old_seal, old_seal.with_name("key.lock")):
        path.unlink(missing_ok=True)


def _move_deliveries(store: Store, folder: Path, settings: Settings, seal: str | None) -> None:
    copies, manifests = Copies(store), _read_manifests(folder, settings)
    find_settings = cache(partial(_find_settings, settings))
    copies.folder.mkdir(exist_ok=True)
    with connect() as db:
        for number, manifest in manifests.items():
            old, new = folder / _rows_folder(manifest), copies.description_of(number).parent
            if new.exists() and not old.exists():
                continue
            if new.exists():
                raise DataError(
                    f"{folder} and {store.archive} both have a delivery {number}. Move one of them away."
                )
            old.mkdir(exist_ok=True)
            delivery = _with_rows(db, _delivery(manifest, seal), old, store)
            if shorter := copies.describe(manifest.get("replaces", 0)) if delivery.is_in_force else None:
                # The shorter copy is kept until the longer has been found whole.
                delivery = delivery.but(grew_from=(*shorter.grew_from, shorter.as_shorter_version()))
            used = find_settings(delivery.source, delivery.name, delivery.settings_hash)
            earlier = (one["number"] for one in manifests.values() if _is_overwritten_by(one, manifest))
            delivery = delivery.but(settings_used=used, overwrites=max(earlier, default=None))
            write_record(old / DESCRIPTION, delivery.model_dump_json(exclude_defaults=True))
            old.rename(new)
    catalogue = Catalogue(store)
    catalogue.write(catalogue.audit().deliveries)


def _read_manifests(folder: Path, settings: Settings) -> dict[int, dict[str, Any]]:
    manifests = {}
    for number in sorted({int(path.name[:6]) for path in folder.glob("[0-9]*")}):
        try:
            manifests[number] = json.loads((folder / f"{number:06}.json").read_bytes())
            _delivery(manifests[number], None)
        except (FileNotFoundError, ValueError, KeyError):
            manifests[number] = _restore_manifest(folder, settings, number)
    # A failure to read a file again had a manifest of its own. The next run tries again.
    read = {(one["name"], one["digest"]) for one in manifests.values() if "layout" in one.get("contents", {})}
    return {
        number: one
        for number, one in manifests.items()
        if "error" not in one.get("contents", {}) or (one["name"], one["digest"]) not in read
    }


def _restore_manifest(folder: Path, settings: Settings, number: int) -> dict[str, Any]:
    """From the copy's own name and rows, and the `deliveries` table. Only a feed's dates are in neither."""
    path = folder / f"{number:06}.json"
    try:
        [rows] = path.parent.glob(f"{number:06}-*")
        with connect() as db:
            db.execute(
                f"attach {literal(folder.with_name(DELIVERIES.name) / 'data.duckdb')} as old (read_only)"
            )
            listed = db.table("old.deliveries").filter(f"delivery = {number} and layout <> 'gtfs'")
            [(source, name, layout, count)] = listed.project("source, file, layout, rows").fetchall()
    except (ValueError, duckdb.Error):
        raise _stopped(path) from None
    _, digest, recipe = rows.name.split("-")
    present = settings_hash(settings, source, name)
    manifest = {
        "number": number,
        "source": source,
        "name": name,
        "size": 0,
        "digest": digest,
        "is_landed": False,
    }
    manifest |= {
        "recipe": present if present.startswith(recipe) else recipe,
        "day_starts_at": str(settings.day_starts_at),
        "contents": {"layout": layout, "taken": count, "has_taps": layout == "taps"},
    }
    write_whole(path, json.dumps(manifest).encode())
    logging.getLogger(__name__).warning("%s was missing or damaged, and has been written again.", path)
    return manifest


def _stopped(path: Path) -> DataError:
    return DataError(
        f"{path} is missing or damaged, so the store is not upgraded yet. Restore it from a backup. To go on "
        f"without that delivery, move all that starts with {path.name[:6]} out of its folder."
    )


def _delivery(manifest: dict[str, Any], seal: str | None) -> Delivery:
    contents = manifest.get("contents", {})
    kept = {"number", "batch", "source", "name", "size", "digest", "is_mended", "is_forgotten"}
    layout = contents.get("layout")
    return Delivery(
        **{name: value for name, value in manifest.items() if name in kept},
        file_signature=manifest["signature"] if manifest.get("is_landed", True) else None,
        settings_hash=manifest["recipe"],
        key_seal=seal,
        error=contents.get("error", "").removeprefix(f"landing/{manifest['source']}/{manifest['name']}: ")
        or None,
        first_row_hashes=contents.get("marks", ()),
        contents=Contents(
            **({} if manifest.get("is_forgotten") else contents),
            day_starts_at=manifest["day_starts_at"] if layout in ("rides", "taps", "fixes") else None,
            card_lengths=(0, 0) if layout in ("rides", "taps") else None,
        ),
    )


def _with_rows(db: DuckDBPyConnection, delivery: Delivery, folder: Path, store: Store) -> Delivery:
    """Name a copy's files by their checksums. It had none, so it counts as whole if every row can be read."""
    if delivery.is_forgotten or delivery.error:
        return delivery
    files, counted = list(folder.rglob("*.parquet")), None
    with suppress(duckdb.Error):
        db.execute(f"select max(hash(columns(*))) {read_rows(files)}")
        is_feed = delivery.contents.layout == "gtfs"
        counted = delivery.contents if is_feed else tally(db, read_rows(files), delivery.contents)
    if counted is None or counted.rows != delivery.contents.rows:
        originals = (file for file in landed_files(store.root) if file.size == delivery.size)
        if not any(file.digests([file.size])[file.size] == delivery.digest for file in originals):
            raise _stopped(folder)
        return delivery.but(row_files=(UNREADABLE,))  # the next run reads its file again
    names = {checksum(path): path for path in files}
    for name, path in names.items():
        close_to_others(path, read_only=True)
        path.replace(folder / f"{name}.parquet")
    for emptied in folder.glob("day=*"):
        emptied.rmdir()
    return delivery.but(contents=counted, row_files=tuple(sorted(names)))


def _find_settings(settings: Settings, source: str, name: str, recorded_hash: str) -> str | None:
    """Only their hash was kept, so they are found if no more than a time zone has changed."""
    tried = (settings.model_copy(update=change) for change in _zone_changes(settings, source, name))
    found = next((one for one in tried if settings_hash(one, source, name) == recorded_hash), None)
    return settings_used(found, source, name) if found else None


def _zone_changes(settings: Settings, source: str, name: str) -> Iterator[dict[str, Any]]:
    yield {}
    blocks = blocks_for(settings, source, name)
    for zone in [None, *_all_zones()] if source != "network" else ():
        yield {"timezone": zone or settings.timezone}
        yield {
            source: [
                type(one)(**one.model_dump(exclude_defaults=True) | {"timezone": zone}) for one in blocks
            ]
        }


def _is_overwritten_by(one: dict[str, Any], later: dict[str, Any]) -> bool:
    is_same_name = (one["source"], one["name"]) == (later["source"], later["name"])
    return is_same_name and one["number"] < later["number"] and one["number"] != later.get("replaces")


def _rows_folder(manifest: dict[str, Any]) -> str:
    return f"{manifest['number']:06}-{manifest['digest'][:8]}-{manifest['recipe'][:8]}"
