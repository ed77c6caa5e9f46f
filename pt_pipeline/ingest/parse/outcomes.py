"""What can become of a row, and what to do about it."""

from pt_pipeline.settings.sources import Source

KEPT = "kept"
FILTERED = "filtered"
FILE_FAILED = "file_failed"

_CURES = {
    "malformed_row": "Check that each row has as many cells as the header, or set separator {block}. "
    "If a formula is at fault, correct it or save the file from a spreadsheet program.",
    "bad_where": "Correct where {block}: every column is text, so use try_cast for numbers.",
    "_sql": "Correct that sql {block}: every column is text, so use try_cast for numbers.",
    "bad_card_id": "A spreadsheet has rounded the card numbers. Export them again, as text.",
    "bad_geometry": "Save the file again from a GIS as GeoJSON.",
    "alights_before_boarding": "Check board_time and alight_time {block}.",
    "_time": 'Set time_format {block}, for example "%d/%m/%Y %H:%M". A time needs its date too, '
    "and another zone's abbreviation needs timezone.",
    "_date": 'Set time_format {block}, for example "%d/%m/%Y".',
    "_lat": "Check that lat and lon are not swapped, or set crs if they are not degrees, {block}.",
    "_lon": "Check that lat and lon are not swapped, or set crs if they are not degrees, {block}.",
}


def is_unreadable(outcome: str) -> bool:
    """Whether an outcome is a fault. A receiver may have no fix, and older copies set cash fares aside."""
    is_fault = outcome.startswith(("bad_", "unknown_", "missing_", "malformed_", "alights_", FILE_FAILED))
    return is_fault and outcome not in ("missing_card_id", "missing_position")


def explain(message: str, block: Source) -> str:
    """A message with `{block}` turned into the place where its cure is set."""
    return message.replace("{block}", f"in the {block.heading} block of pipeline.toml")


def cure_for(outcome: str) -> str:
    kind, _, field = outcome.partition("_")
    if kind == "unknown":
        return f"Give {field} a value map or a default {{block}}."
    cures = (cure for ending, cure in _CURES.items() if kind != "missing" and outcome.endswith(ending))
    return next(cures, f"Check where {field} comes from {{block}}.")
