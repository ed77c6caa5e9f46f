"""The features of a GeoJSON file, each as a valid area in WGS 84 degrees."""

import json
from typing import Any, NamedTuple

import numpy as np
import shapely
from pyproj import Transformer
from pyproj.exceptions import ProjError
from shapely.errors import ShapelyError

from pt_pipeline.errors import DataError

_SAVE_IT = "Save it again from a GIS as GeoJSON in EPSG:4326."


class Feature(NamedTuple):
    properties: dict[str, str]
    area: shapely.Geometry | None
    """Empty for a point or line, and None if the geometry cannot be read."""


def read_features(content: bytes) -> list[Feature]:
    try:
        document = json.loads(content)
        features = document.get("features") if document["type"] == "FeatureCollection" else [document]
        to_degrees = _transformer(document.get("crs"))
        return [Feature(_properties(one), _area(one.get("geometry", one), to_degrees)) for one in features]
    except UnicodeError:
        raise DataError("its text is not UTF-8. Save it again as UTF-8.") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise DataError(f"it is not GeoJSON, or is cut short. {_SAVE_IT}") from None


def _transformer(crs: dict[str, Any] | None) -> Transformer:
    """The standard has dropped the `crs` member, but GIS programs still write it."""
    about = (crs or {}).get("properties", {"name": "EPSG:4326"})
    try:
        return Transformer.from_crs(about.get("name") or about.get("code"), "EPSG:4326", always_xy=True)
    except ProjError:
        raise DataError(f"its crs is not a known coordinate system. {_SAVE_IT}") from None


def _properties(feature: dict[str, Any]) -> dict[str, str]:
    """As text. A GIS that keeps a code in a column of decimals writes 101 as 101.0."""
    values = dict(feature.get("properties") or {})
    values.setdefault("id", feature.get("id"))
    texts = {
        name: str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
        for name, value in values.items()
        if isinstance(value, str | int | float)
    }
    return {name: text for name, text in texts.items() if text}


def _area(geometry: dict[str, Any] | None, to_degrees: Transformer) -> shapely.Geometry | None:
    try:
        shape = shapely.geometry.shape(geometry) if geometry else shapely.MultiPolygon()
    except (ShapelyError, ValueError, KeyError, TypeError, AttributeError, IndexError):
        return None
    shape = shapely.transform(shape, to_degrees.transform, interleaved=False)
    if not (np.abs(shapely.get_coordinates(shape)) <= (180, 90)).all():
        raise DataError(f"its coordinates are not longitude and latitude, or those of its crs. {_SAVE_IT}")
    # Mending by structure keeps the ground that two parts of one shape both cover.
    parts = shapely.get_parts(shapely.make_valid(shape, method="structure"))
    return shapely.union_all([part for part in parts if part.area])
