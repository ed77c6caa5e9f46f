"""Withdrawing one delivery, and no other."""

from pathlib import Path, PurePosixPath

from pt_pipeline.database import connect
from pt_pipeline.errors import UsageError
from pt_pipeline.ingest.archive.delivery import Delivery, Version
from pt_pipeline.ingest.archive.editing import Archive, editing
from pt_pipeline.ingest.archive.key import project_key
from pt_pipeline.ingest.archive.landing import Landed, label, landed_files
from pt_pipeline.ingest.archive.losses import require_known
from pt_pipeline.ingest.archive.matching import match_files
from pt_pipeline.ingest.archive.redaction import redact_cards
from pt_pipeline.ingest.parse.contents import Contents
from pt_pipeline.store.partitions import Store

_NOT_READ_AGAIN = (
    "The file is still there, and is not read while it stays the same. Any change, even rows added at its "
    "end, has all of it read again, so take the wrong rows out first."
)


def withdraw(store: Store, path: Path) -> list[str]:
    """Withdraw what a file now holds, or else its latest delivery, or the delivery with that number."""
    key = project_key(store.root)
    with connect() as db, editing(db, store) as archive:
        require_known(archive, store)
        matched = match_files(archive, landed_files(store.root), key)
        meant = _meant(path, store.root, archive, matched)
        was_read = meant.number in archive.deliveries
        redact_cards(archive, key)  # from its name, while its cards are still known
        meant = archive.deliveries.get(meant.number, meant)
        lines = _bring_back_shorter_version(archive, meant) if meant.is_in_force else []
        archive.save(
            meant.but(is_forgotten=True, redaction="due", grew_from=(), contents=Contents(), error=None),
            new_rows=[],
        )
        redact_cards(archive, key)
    name = archive.deliveries[meant.number].label
    if meant.is_forgotten:
        lines.insert(0, f"{name} is already withdrawn.")
    else:
        lines.insert(
            0,
            f"Withdrew {name}"
            + (f": {meant.contents.rows:,} rows." if was_read else ", which had not been read yet."),
        )
    if months := sorted({f"{day:%Y-%m}" for day in meant.expired_days}):
        lines.append(
            f"The kept results of {', '.join(months)} still count it, since closed months never change."
        )
    if others := sorted(
        one.number for one in archive.deliveries.values() if one.label == name and one.is_listed
    ):
        lines.append(
            f"Other deliveries of this file stay ({len(others):,}), and `deliveries` lists them. "
            f"`pt-pipeline forget {others[-1]}` withdraws the latest."
        )
    return [*lines, _NOT_READ_AGAIN] if meant.is_landed else lines


def _bring_back_shorter_version(archive: Archive, grown: Delivery) -> list[str]:
    versions = [version for version in grown.grew_from if version.last_row]
    if not versions or grown.number in archive.losses:
        return []
    *grew_from, last = versions
    shorter = grown.but(**last.model_dump(include=set(Version.model_fields)), grew_from=tuple(grew_from))
    archive.rewrite(
        grown,
        f"select * replace ({last.number} as delivery) from archived where row <= {last.last_row}",
        becomes=shorter.but(file_signature=None, head=None, name_hash=None, error=None, redaction="due"),
    )
    rows = archive.deliveries[last.number].contents.rows
    return [f"The version from before it last grew is back: {rows:,} rows."]


def _meant(path: Path, root: Path, archive: Archive, matched: dict[Landed, Delivery]) -> Delivery:
    listed = {number: one for number, one in archive.deliveries.items() if one.is_listed}
    # Of those that share a name, the later in this order is the one that is meant.
    named = {one.label: one for one in listed.values()}
    named |= {label(file.source, file.name): one for file, one in matched.items()}
    matches = {name for name in named if (root / name).resolve() == path.resolve()} or {
        name for name in named if PurePosixPath(name).parts[-len(path.parts) :] == path.parts
    }
    if len(matches) > 1:
        raise UsageError(f"{path} could be {' or '.join(sorted(matches))}. Give its path.")
    if matches:
        return named[matches.pop()]
    if str(path).isdecimal() and int(str(path)) in listed:
        return listed[int(str(path))]
    raise UsageError(f"{path} is not a delivery. The `deliveries` table lists those that there are.")
