"""Which landed files still hold some cards. The pipeline never changes them, so their owner must."""

from collections.abc import Collection, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.ingest.archive.landing import Landed, landed_files
from pt_pipeline.ingest.archive.purging import RIDER_SOURCES, card_operator_of
from pt_pipeline.ingest.formats.files import File, blaming_the_file
from pt_pipeline.ingest.parse.blocks import blocks_for
from pt_pipeline.ingest.parse.cells import PADDING
from pt_pipeline.ingest.parse.mapping import candidates


def files_with_cards(
    deliveries: Deliveries, cards: dict[str, list[str]], had_rows: Collection[int]
) -> Iterator[tuple[Delivery, bool]]:
    """Each landed file that holds one of `cards` (by operator), or with False, that cannot be searched.

    The archive answers for the rows that it took. A file with any others is opened.
    """
    landed = {file.signature: file for file in landed_files(deliveries.store.root)}
    for one in deliveries.catalogue.deliveries():
        if one.source in RIDER_SOURCES and (file := landed.get(one.file_signature or "")):
            own = cards.get(card_operator_of(one, deliveries.settings))
            if any(version.number in had_rows for version in (one, *one.grew_from)):
                yield one, True
            elif own and (one.contents.set_aside or not one.is_in_force):
                try:
                    yield from [(one, True)] * _holds_any(deliveries, file, own)
                except (DataError, OSError):
                    yield one, False


def _holds_any(deliveries: Deliveries, file: Landed, cards: list[str]) -> bool:
    """In its column of cards, or in any if that is not known or the row may have shifted."""
    settings, wanted = deliveries.settings, _plain(pa.array(cards))
    with blaming_the_file():
        opened = File(deliveries.store.root / file.path, settings.ingest)
        mapping = candidates(opened, blocks_for(settings, file.source, file.name))[0]
        own, every = mapping.positions.get("card_id"), range(len(mapping.table.columns))
        for chunk in mapping.table.chunks():
            doubtful = chunk if own is None else chunk.filter(chunk["fault"].is_valid())
            columns = [*(doubtful[at] for at in every), *([] if own is None else [chunk[own]])]
            if any(pc.any(pc.is_in(_plain(cells), wanted)).as_py() for cells in columns):
                return True
    return False


def _plain(cells: pa.Array) -> pa.Array:
    """Without the padding and the leading zeros that programs add or drop."""
    return pc.utf8_ltrim(pc.utf8_trim(cells.cast(pa.string()), PADDING), "0")
