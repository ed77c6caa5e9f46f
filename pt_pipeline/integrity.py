"""Finding the stored files that are not as they were written."""

import os
from contextlib import suppress

from pt_pipeline.ingest.archive.catalogue import Catalogue
from pt_pipeline.ingest.archive.key import seal_damage
from pt_pipeline.ingest.archive.removals import removals_damage
from pt_pipeline.store.damage import Damage
from pt_pipeline.store.partitions import Store


def find_damage(store: Store, thorough: bool = False) -> list[Damage]:
    """Unless `thorough`, only the files whose size or times have changed are read."""
    catalogue = Catalogue(store)
    found = [
        *seal_damage(store, catalogue),
        *catalogue.damage(thorough),
        *removals_damage(store, catalogue, thorough),
        *store.damage(thorough),
    ]
    for damage in found if thorough else ():
        with suppress(OSError):  # so that a run sees it too: a failing disk changes neither size nor times
            os.utime(damage.path)
    return found
