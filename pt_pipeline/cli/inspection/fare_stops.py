"""The stops that a project's fare files name, by which a stop list's right column of ids is known."""

from contextlib import suppress
from pathlib import Path

from pt_pipeline.cli.inspection.suggestion import likeliest
from pt_pipeline.errors import DataError
from pt_pipeline.ingest.archive.landing import landed_files
from pt_pipeline.ingest.formats.files import File, blaming_the_file
from pt_pipeline.ingest.parse.blocks import blocks_for
from pt_pipeline.ingest.parse.mapping import candidates
from pt_pipeline.settings import Settings


def fare_stops(root: Path, settings: Settings) -> set[str]:
    """Those of the smallest fare file that names any."""
    landed = sorted((one for one in landed_files(root) if one.source == "afc"), key=lambda one: one.size)
    for one in landed[:3]:
        with suppress(DataError), blaming_the_file():
            file = File(Path(one.parts[0]), settings.ingest)
            _, guesser = likeliest(candidates(file, blocks_for(settings, "afc", one.name)), set)
            columns = [column for field, column in guesser.sources.items() if "stop" in field]
            if stops := {stop for column in columns for stop in column.distinct}:
                return stops
    return set()
