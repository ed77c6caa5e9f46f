"""Which blocks of pipeline.toml concern a file."""

from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from pt_pipeline.ingest.archive import short_hash
from pt_pipeline.settings import Settings
from pt_pipeline.settings.sources import (
    AfcSource,
    GpsSource,
    RouteStopsSource,
    Source,
    StopsSource,
    SurveySource,
)

_DEFAULTS: dict[str, Source] = {"afc": AfcSource(), "gps": GpsSource(), "survey": SurveySource()}


def blocks_for(settings: Settings, source: str, name: str) -> list[Source]:
    """The blocks that may describe a file. It is read with the first whose columns it has."""
    if source != "network":
        return [block for block in getattr(settings, source) if _covers(block, name)] or [_DEFAULTS[source]]
    route_stops = settings.route_stops if _covers(settings.route_stops, name) else RouteStopsSource()
    stops = settings.stops if _covers(settings.stops, name) else StopsSource()
    blocks: list[Source] = [route_stops, stops]
    return [block for block in blocks if block.files != "*"] or blocks


def recipe_for(settings: Settings, source: str, name: str) -> str:
    """A hash of the settings that decide what is read from a file."""
    blocks = [
        block.model_dump_json(exclude={"files"}, exclude_defaults=True)
        for block in blocks_for(settings, source, name)
    ]
    return short_hash(blocks, source != "network" and settings.timezone)


def limits_of(settings: Settings) -> str:
    """The further settings that decide whether a file fails."""
    limits = {"max_unreadable_share", "max_line_kb", "max_unpacked_gb", "max_unpacked_ratio"}
    return settings.ingest.model_dump_json(include=limits)


def _covers(block: Source, name: str) -> bool:
    spellings = (name, PurePosixPath(name).name)
    return any(fnmatchcase(spelling.lower(), block.files.lower()) for spelling in spellings)
