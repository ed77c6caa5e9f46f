"""Withdrawing one delivery, and no other."""

from pathlib import Path, PurePosixPath

from pt_pipeline.errors import UsageError
from pt_pipeline.ingest.archive import Archive, Delivery
from pt_pipeline.ingest.landing import Landed, label, landed_files
from pt_pipeline.ingest.whereabouts import locate_deliveries
from pt_pipeline.settings import Settings

_NOT_READ_AGAIN = (
    "The file is still there, and is not read while it stays the same. Any change, even rows added at its "
    "end, has all of it read again, so take the wrong rows out first."
)


def withdraw(archive: Archive, root: Path, settings: Settings, path: Path) -> list[str]:
    """Withdraw what a file now holds, or else its latest delivery, or the delivery with that number."""
    files = landed_files(root)
    locate_deliveries(archive, files)
    deliveries = archive.manifests()
    meant = _meant(path, root, deliveries, files)
    if isinstance(meant, Landed):
        number = max((one.number for one in deliveries), default=0) + 1
        meant = Delivery.of(meant, number, meant.digests(0)[1], "", settings.day_starts_at)
        archive.save(meant.but(is_forgotten=True))
        lines = [f"Withdrew {meant.label}, which had not been read yet."]
    elif meant.is_forgotten:
        lines = [f"{meant.label} is already withdrawn."]
    else:
        readings = [one for one in deliveries if (one.label, one.digest) == (meant.label, meant.digest)]
        lines = [f"Withdrew {meant.label}: {max(one.contents.rows for one in readings):,} rows."]
        for reading in readings:
            lines += _forget(archive, reading)

    if others := [one for one in archive.manifests() if one.label == meant.label and not one.is_forgotten]:
        lines.append(
            f"Other deliveries of this file stay ({len(others):,}), and `deliveries` lists them. "
            f"`pt-pipeline forget {others[-1].number}` withdraws the latest."
        )
    return [*lines, _NOT_READ_AGAIN] if meant.is_landed else lines


def _forget(archive: Archive, delivery: Delivery) -> list[str]:
    before = archive.version_before(delivery)
    if before:
        is_same = before.digest == delivery.digest
        archive.save(before.but(name=delivery.name, is_landed=False, is_forgotten=is_same))
    archive.save(delivery.but(is_forgotten=True))
    if before and before.digest != delivery.digest:
        return [f"The version from before it last grew is back: {before.contents.rows:,} rows."]
    if delivery.replaces and not before:
        return ["It had grown, and no shorter version is kept. Land its good rows again."]
    return []


def _meant(path: Path, root: Path, deliveries: list[Delivery], files: list[Landed]) -> Delivery | Landed:
    listed = [one for one in deliveries if not one.is_forgotten]
    # Of those that share a name, the later in this order is the one that is meant.
    named: dict[str, Delivery | Landed] = {
        **{one.label: one for one in listed},
        **{label(file.source, file.name): file for file in files},
        **{one.label: one for one in deliveries if one.is_landed},
    }
    matches = {name for name in named if (root / name).resolve() == path.resolve()} or {
        name for name in named if PurePosixPath(name).parts[-len(path.parts) :] == path.parts
    }
    if len(matches) > 1:
        raise UsageError(f"{path} could be {' or '.join(sorted(matches))}. Give its path.")
    if matches:
        return named[matches.pop()]
    if numbered := next((one for one in listed if str(one.number) == str(path)), None):
        return numbered
    raise UsageError(f"{path} is not a delivery. The `deliveries` table lists those that there are.")
