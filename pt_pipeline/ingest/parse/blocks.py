"""Which blocks of pipeline.toml concern a file, and what in them decides its rows."""

from fnmatch import fnmatchcase
from typing import Any

from pt_pipeline.disk import short_hash
from pt_pipeline.settings import Settings
from pt_pipeline.settings.sources import (
    AfcSource,
    CountsSource,
    GpsSource,
    Operator,
    RouteStopsSource,
    Source,
    StopsSource,
    SurveySource,
)

_DEFAULTS: dict[str, Source] = {
    "afc": AfcSource(),
    "gps": GpsSource(),
    "survey": SurveySource(),
    "counts": CountsSource(),
}


def blocks_for(settings: Settings, source: str, name: str) -> list[Source]:
    """The blocks that may describe a file. It is read with the first whose columns it has."""
    if source != "network":
        return [block for block in getattr(settings, source) if _covers(block, name)] or [_DEFAULTS[source]]
    route_stops = settings.route_stops if _covers(settings.route_stops, name) else RouteStopsSource()
    stops = settings.stops if _covers(settings.stops, name) else StopsSource()
    blocks: list[Source] = [route_stops, stops]
    return [block for block in blocks if block.files != "*"] or blocks


def operator_of(settings: Settings, name: str) -> Operator | None:
    """The operator whose own ids a file has, if any."""
    return next((operator for operator in settings.operators if _covers(operator, name)), None)


def settings_hash(settings: Settings, source: str, name: str) -> str:
    """Of the settings that decide a file's rows. Archives hold it, so its form must not change."""
    blocks = [block.how_it_reads for block in blocks_for(settings, source, name)]
    return short_hash(blocks, source != "network" and settings.timezone)


def settings_used(settings: Settings, source: str, name: str) -> str | None:
    """Those settings as JSON, for a file that has times."""
    if source == "network":
        return None
    alone = settings.model_copy(update={source: blocks_for(settings, source, name)})
    may_name_cards: Any = {"files": True, "where": True, "columns": {"card_id": {"values", "lookup"}}}
    return alone.model_dump_json(
        include={"timezone", source}, exclude={source: {"__all__": may_name_cards}}, exclude_defaults=True
    )


def limits_of(settings: Settings) -> str:
    """The further settings that decide whether a file fails."""
    limits = {"max_unreadable_share", "max_line_kb", "max_unpacked_gb", "max_unpacked_ratio", "max_thin_days"}
    return settings.model_dump_json(include={"ingest": limits, "start_date": True, "end_date": True})


def _covers(block: Source | Operator, name: str) -> bool:
    spellings = (name, name.rpartition("/")[2])
    return any(fnmatchcase(spelling.lower(), block.files.lower()) for spelling in spellings)
