"""Which properties of a file's polygons are their ids and their names."""

import re
from pathlib import PurePosixPath

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.settings.demand import ZoneSettings

_LIKE_AN_ID = re.compile(r"(id|code|cd|(^|_)no|num|number|zone|taz)\d*$|^(id|cod)", re.IGNORECASE)
_LIKE_A_NAME = re.compile(r"name|nm$|^nom|label|title", re.IGNORECASE)
_ROW_NUMBER = re.compile(r"objectid.*|(ogc_)?fid|gid|cartodb_id|id", re.IGNORECASE)
"""What a GIS adds of its own accord. Such a property is the id only if no other will do."""


def label_polygons(
    delivery: Delivery, properties: dict[int, dict[str, str]], zones: ZoneSettings
) -> dict[int, tuple[str, str]]:
    """Each row's id and name. A polygon with no id is known by its file and row."""
    values: dict[str, set[str]] = {}
    for polygon in properties.values():
        for key, value in polygon.items():
            values.setdefault(key, set()).add(value)
    for setting, key in zones.model_dump(exclude_none=True).items():
        if key not in values:
            raise DataError(
                f'{delivery.label} has no property "{key}"; it has {", ".join(values) or "none"}. Correct '
                f"zones.{setting} in pipeline.toml, or give {delivery.number} to `pt-pipeline forget`."
            )

    telling = [key for key in values if len(values[key]) > len(properties) / 2]
    telling.sort(key=lambda key: -len(values[key]))
    name_key = zones.name_property or _name_property(telling, values)
    id_key = zones.id_property or _id_property(telling, values, name_key, len(properties))
    ids = {
        row: polygon.get(id_key) or f"{PurePosixPath(delivery.name).stem} {row}"
        for row, polygon in properties.items()
    }
    return {row: (zone, properties[row].get(name_key, zone)) for row, zone in ids.items()}


def _name_property(telling: list[str], values: dict[str, set[str]]) -> str:
    """One that is called like a name or, in any language, one that holds words."""
    called = [key for key in values if _LIKE_A_NAME.search(key)]
    called.sort(key=lambda key: -len(values[key]))
    worded = [
        key
        for key in telling
        if sum(not re.search(r"\d", text) for text in values[key]) > len(values[key]) / 2
    ]
    return next(iter([key for key in called if key in telling] + worded + called), "")


def _id_property(telling: list[str], values: dict[str, set[str]], name_key: str, polygons: int) -> str:
    """Never one that would join polygons whose names differ, such as the code of their county."""
    names = len(values.get(name_key, ()))
    called = [key for key in telling if _LIKE_AN_ID.search(key) and len(values[key]) >= (names or polygons)]
    called.sort(key=lambda key: bool(_ROW_NUMBER.fullmatch(key)))
    return next(iter(called), name_key if names == polygons else "")
