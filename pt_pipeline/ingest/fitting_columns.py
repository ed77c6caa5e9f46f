"""Finding the column of a landed file that holds ids which the mapped column lacks."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import islice

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.ingest.formats.files import File, blaming_the_file
from pt_pipeline.ingest.parse.blocks import blocks_for
from pt_pipeline.ingest.parse.mapping import candidates
from pt_pipeline.ingest.parse.records import shown_names
from pt_pipeline.settings.sources import Source

MAX_FILES, MAX_CHUNKS, FEWEST_IDS = 5, 2, 3


def find_column(deliveries: Deliveries, day: date, kind: str, wanted: dict[str, set[str]]) -> str | None:
    """Name the column that best matches the ids `wanted` in its landing folder, if half of them do."""
    fits = []
    for source, ids in wanted.items():
        files = deliveries.in_force(source) if source == "network" else deliveries.of_day(source, day)
        for delivery in [one for one in files if one.is_landed][-MAX_FILES:]:
            with suppress(DataError, OSError), blaming_the_file():  # the file may have changed since
                for name, values in _unused_columns(deliveries, delivery, kind):
                    found = len(values & ids)
                    if found >= max(min(FEWEST_IDS, len(ids)), min(len(values), len(ids)) / 2, 1):
                        fits.append((found / len(values | ids), f'"{name}" of {delivery.label}'))
    return f"column {max(fits)[1]} would match" if fits else None


def _unused_columns(deliveries: Deliveries, delivery: Delivery, kind: str) -> Iterator[tuple[str, set[str]]]:
    """Each one's name, and its values in the file's first rows."""
    file = File(deliveries.store.root / delivery.label, deliveries.settings.ingest)
    if delivery.contents.layout == "gtfs":
        if not (member := (file.feed() or {}).get(f"{kind}s")):
            return
        table = member.table(Source(), lambda names: names.count(f"{kind}_id"))
        unused = list(range(len(table.columns)))
    else:
        mapping = candidates(file, blocks_for(deliveries.settings, delivery.source, delivery.name))[0]
        table, unused = mapping.table, mapping.unused
    chunks = list(islice(table.chunks(), MAX_CHUNKS))
    for position, name in enumerate(shown_names(table.columns)):
        if position in unused:
            cells = (cell for chunk in chunks for cell in chunk[position].unique().to_pylist())
            yield name, {cell.strip().removesuffix(".0") for cell in cells if cell}
