"""Which delivery each landed file is. A delivery is known by its bytes, so its file may be moved, or grow."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from pt_pipeline.disk import short_hash
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.ingest.archive.editing import Archive
from pt_pipeline.ingest.archive.landing import HEAD_BYTES, Landed


def match_files(
    archive: Archive,
    files: list[Landed],
    key: str,
    quiet_seconds: float = 0,
    needs_its_file: Callable[[Delivery], bool] = lambda delivery: False,
) -> dict[Landed, Delivery]:
    """Record where each delivery's bytes now lie, and give every settled file's delivery, oldest file first.

    Those have their files' whole names. That of a new file has the next number, and is not saved yet.
    """
    unchanged = {one.file_signature: one for one in archive.deliveries.values()}
    held = {file: one for file in files if (one := unchanged.get(file.signature))}
    unmatched = _Unmatched(archive, {one.number for one in held.values()}, key, needs_its_file)
    digests, arriving = {}, set()
    for file in files:
        if file not in held and not file.has_settled(quiet_seconds):
            arriving.add(file.source)
        elif file not in held:
            with suppress(FileNotFoundError):  # it was cleared away just now
                digests[file] = unmatched.digests_of(file)

    for by_name in (True, False):
        for file, found in digests.items():
            if file not in held and (same := unmatched.claim(file, file.size, found[file.size], by_name)):
                held[file] = _move(archive, same, file, short_hash(key, file.name))
    for one in unmatched.unclaimed():
        # A file that has not settled may yet prove to be a forgotten one that was moved.
        if one.is_landed and not (one.is_forgotten and one.source in arriving):
            gone = one.but(file_signature=None, error=None if one.is_in_force else one.error)
            archive.save(gone) if one.is_forgotten else archive.note(gone)

    batch = archive.last_number
    for file in [file for file in digests if file not in held]:
        held[file] = unmatched.new_delivery(file, digests[file], archive.next_number()).but(batch=batch)
    return {file: held[file].but(name=file.name) for file in files if file in held}


def _move(archive: Archive, delivery: Delivery, file: Landed, name_hash: str) -> Delivery:
    moved = delivery.but(file_signature=file.signature, name_hash=name_hash)
    if name_hash == delivery.name_hash or file.name == delivery.name:
        archive.note(moved)
    else:
        archive.save(moved.but(name=file.name, redaction="due"))
    return archive.deliveries[delivery.number]


class _Unmatched:
    """The deliveries whose files have changed or gone. A forgotten one whose file has gone is done with."""

    def __init__(
        self, archive: Archive, held: set[int], key: str, needs_its_file: Callable[[Delivery], bool]
    ) -> None:
        self._key, self._needs_its_file = key, needs_its_file
        self._latest = {
            (one.source, self._name_of(one)): one.number
            for one in archive.deliveries.values()
            if one.is_in_force
        }
        self._by_bytes: defaultdict[tuple[str, int, str], dict[int, Delivery]] = defaultdict(dict)
        self._by_name: dict[tuple[str, str, str], Delivery] = {}
        self._sizes: defaultdict[tuple[str, str | None], set[int]] = defaultdict(set)
        for one in archive.deliveries.values():
            if one.number not in held and (one.is_listed or one.is_landed):
                self._by_bytes[one.source, one.size, one.digest][one.number] = one
                self._by_name[one.source, self._name_of(one), one.digest] = one
                self._sizes[one.source, one.head].add(one.size)

    def digests_of(self, file: Landed) -> dict[int, str]:
        """The digests of the file, of its head, and of as many bytes as each delivery it may begin with."""
        heads = {None, file.digests([HEAD_BYTES]).get(HEAD_BYTES)}
        sizes = {size for head in heads for size in self._sizes[file.source, head] if size}
        return file.digests({file.size, HEAD_BYTES, *sizes})

    def claim(
        self, file: Landed, size: int, digest: str, by_name: bool, is_shorter: bool = False
    ) -> Delivery | None:
        """A delivery with these bytes, which no other file can then claim."""
        twins, name = self._by_bytes.get((file.source, size, digest), {}), short_hash(self._key, file.name)
        named = self._by_name.get((file.source, name, digest))
        for one in filter(None, [named]) if by_name else reversed(twins.values()):
            # To put an older version back over a newer one is to deliver it anew.
            is_put_back = (
                one is named and not one.is_landed and one.number < self._latest.get((one.source, name), 0)
            )
            # Any file begins with its header, and a feed's rows are not in the order of its bytes.
            can_grow = (one.contents.rows or one is named or one.error) and one.contents.layout != "gtfs"
            if one.number not in twins or (is_put_back and not self._needs_its_file(one)):
                continue
            if not is_shorter or (can_grow and not one.is_forgotten):
                return twins.pop(one.number)
        return None

    def unclaimed(self) -> list[Delivery]:
        return [one for twins in self._by_bytes.values() for one in twins.values()]

    def new_delivery(self, file: Landed, digests: dict[int, str], number: int) -> Delivery:
        name = short_hash(self._key, file.name)
        new = Delivery(
            number=number,
            source=file.source,
            name=file.name,
            name_hash=name,
            size=file.size,
            digest=digests[file.size],
            head=digests.get(HEAD_BYTES),
            file_signature=file.signature,
            overwrites=self._latest.get((file.source, name)),
        )
        beginnings = (
            self.claim(file, size, digests[size], by_name, is_shorter=True)
            for size in sorted(digests, reverse=True)
            for by_name in (True, False)
        )
        if (shorter := next(filter(None, beginnings), None)) is None:
            return new
        grew_from = (*shorter.grew_from, shorter.as_shorter_version())
        is_same_file = new.overwrites in (None, shorter.number)
        return new.but(grew_from=grew_from, overwrites=shorter.overwrites if is_same_file else new.overwrites)

    def _name_of(self, delivery: Delivery) -> str:
        return delivery.name_hash or short_hash(self._key, delivery.name)
