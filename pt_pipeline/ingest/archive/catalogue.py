"""Every delivery in one file, which is quick to read and can be rebuilt from the copies."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from pydantic import TypeAdapter

from pt_pipeline.disk import read_record, short_hash, signature, write_record
from pt_pipeline.ingest.archive.copies import Copies
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.store.damage import Damage
from pt_pipeline.store.partitions import Store

_DELIVERIES = TypeAdapter(list[Delivery])


@dataclass
class Audit:
    """The deliveries that the catalogue and the copies give between them, and what is wrong with either."""

    deliveries: dict[int, Delivery] = field(default_factory=dict)
    misdescribed: set[int] = field(default_factory=set)
    """Those of which the catalogue has the only good record."""
    losses: dict[int, list[Damage]] = field(default_factory=dict)
    """What no other stored file can make good, by delivery."""


class Catalogue:
    """The catalogue as it is now. Make another to see later changes."""

    def __init__(self, store: Store) -> None:
        self.copies = Copies(store)
        self.path = store.archive / "catalogue.json"
        self._signature = signature(self.path)
        self._record = read_record(self.path)
        self._listed = _by_number(self._record or b"[]")

    def deliveries(self) -> list[Delivery]:
        """Oldest first, the forgotten ones included."""
        return list((self._listed if self._record else self.audit().deliveries).values())

    def token(self) -> str:
        """Changes whenever any file of the archive does. It opens no copy."""
        signatures = [self.copies.signature(one) for one in self._listed.values()]
        return short_hash(self._signature, signatures, sorted(self.copies.numbers()))

    def audit(self, thorough: bool = False) -> Audit:
        """Unless `thorough`, a copy is read only if its files' sizes or times have changed."""
        audit = Audit()
        for number in sorted(self.copies.numbers() | self._listed.keys()):
            listed = self._listed.get(number)
            if listed and not thorough and listed.copy_signature == self.copies.signature(listed):
                audit.deliveries[number] = listed
            else:
                self._examine(number, listed, audit)
        return audit

    def damage(self, thorough: bool) -> Iterator[Damage]:
        audit = self.audit(thorough)
        if self._record is None and (audit.deliveries or self.path.exists()):
            yield Damage(self.path)
        outgrown = outgrown_numbers(audit)
        for number in sorted(audit.misdescribed - outgrown):
            yield Damage(self.copies.description_of(number))
        for number in sorted(audit.losses.keys() - outgrown):
            yield from audit.losses[number]

    def write(self, deliveries: dict[int, Delivery]) -> None:
        if self._record is None or deliveries != self._listed:
            in_order = [deliveries[number] for number in sorted(deliveries)]
            write_record(self.path, _DELIVERIES.dump_json(in_order, exclude_defaults=True).decode())

    def _examine(self, number: int, listed: Delivery | None, audit: Audit) -> None:
        described, description = self.copies.describe(number), self.copies.description_of(number)
        delivery = max(filter(None, (listed, described)), key=lambda one: one.revision, default=None)
        if delivery is None:
            cure = "Restore it from a backup. Or move its folder out of the store, and land its file again."
            audit.losses[number] = [Damage(description, cure)]
            return
        if described is None or described.revision < delivery.revision:
            audit.misdescribed.add(number)
        cure = (
            f"It holds rows of {delivery.label}. Restore it from a backup, or land that file again and run. "
            f"To go on without those rows, use `pt-pipeline forget {number}`."
        )
        if damaged := self.copies.damaged_rows(delivery):
            audit.losses[number] = [Damage(path, cure) for path in damaged]
        audit.deliveries[number] = delivery.but(
            copy_signature="" if damaged else self.copies.signature(delivery)
        )


@lru_cache(maxsize=1)  # a run looks at the same catalogue many times
def _by_number(record: bytes) -> dict[int, Delivery]:
    return {one.number: one for one in _DELIVERIES.validate_json(record)}


def outgrown_numbers(audit: Audit) -> set[int]:
    """The deliveries whose every row is in the whole copy of a longer one."""
    whole = (one for one in audit.deliveries.values() if one.is_in_force and one.number not in audit.losses)
    return {version.number for one in whole for version in one.grew_from}
