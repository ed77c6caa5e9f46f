"""Which delivery each landed file holds. A delivery is known by its bytes, so its file may be moved."""

from collections import defaultdict
from contextlib import suppress

from pt_pipeline.ingest.archive import Archive, Delivery
from pt_pipeline.ingest.landing import Landed, label, settled


def locate_deliveries(archive: Archive, files: list[Landed], quiet_seconds: float = 0) -> None:
    """Record where each delivery's bytes now lie, if anywhere."""
    deliveries = archive.manifests()
    ready = settled(files, quiet_seconds)
    places = _places(deliveries, files, ready)
    # A file that is not ready may yet prove to be a forgotten one that was moved.
    waiting = {file.source for file in set(files) - set(ready)}
    in_force = {(one.source, one.digest) for one in deliveries if one.is_in_force}
    for delivery in deliveries:
        if file := places.get(delivery.number):
            located = _at(delivery, file)
        elif delivery.is_in_force or delivery.source in waiting or _has_lost_rows(delivery, in_force):
            located = delivery.but(is_landed=False)
        else:
            archive.remove(delivery)
            continue
        if located != delivery:
            archive.save(located)


def _places(deliveries: list[Delivery], files: list[Landed], ready: list[Landed]) -> dict[int, Landed]:
    """The file of each delivery that has one, by the delivery's number."""
    by_name = {(file.source, file.name): file for file in files}
    places = {
        one.number: file
        for one in deliveries
        if one.is_landed and (file := by_name.get((one.source, one.name))) and file.signature == one.signature
    }
    strays = [one for one in deliveries if one.number not in places]
    sizes, unchanged = {(one.source, one.size) for one in strays}, set(places.values())
    by_bytes = defaultdict(list)
    for file in ready:
        if file not in unchanged and (file.source, file.size) in sizes:
            with suppress(FileNotFoundError):  # it was cleared away just now
                by_bytes[file.source, file.digests(0)[1]].append(file)

    newest = {(one.source, one.name): one.number for one in deliveries if one.is_in_force}
    for (source, digest), copies in by_bytes.items():
        twins = defaultdict(list)
        for one in strays:
            if (one.source, one.digest) == (source, digest):
                twins[one.name].append(one)
        moved = [file for file in copies if file.name not in twins]
        for name, readings in twins.items():
            file = next((file for file in copies if file.name == name), None)
            first = readings[0]
            if file and first.is_in_force and not first.is_landed and first.number < newest[source, name]:
                continue  # to put an older version back over a newer one is to deliver it anew
            if file := file or (moved.pop(0) if moved else None):
                places |= {one.number: file for one in readings}
    return places


def _at(delivery: Delivery, file: Landed) -> Delivery:
    error = delivery.contents.error
    error = error and error.replace(label(delivery.source, delivery.name), label(file.source, file.name), 1)
    return delivery.but(
        name=file.name, signature=file.signature, is_landed=True, contents=delivery.contents.but(error=error)
    )


def _has_lost_rows(delivery: Delivery, in_force: set[tuple[str, str]]) -> bool:
    """Whether a failed file had something in it that no reading has taken."""
    is_taken = delivery.is_mended or (delivery.source, delivery.digest) in in_force
    return not delivery.is_forgotten and delivery.size > 0 and not is_taken
