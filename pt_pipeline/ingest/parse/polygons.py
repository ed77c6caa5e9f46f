"""A GeoJSON file's polygons as rows. All properties are kept, so that `[zones]` applies after it has gone."""

import json

import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.formats.files import File
from pt_pipeline.ingest.parse.contents import Contents, tally

POLYGONS = "polygons"
_ROW = pa.schema(
    {"row": pa.int64(), **dict.fromkeys(["outcome", "detail", "properties", "geometry"], pa.string())}
)


def load_polygons(db: DuckDBPyConnection, file: File) -> Contents:
    """Make `polygon_rows`, with a row for each feature."""
    import shapely

    from pt_pipeline.ingest.formats.geojson import read_features

    rows = [
        {
            "row": row,
            "properties": json.dumps(properties, ensure_ascii=False),
            "geometry": shapely.to_geojson(area),
        }
        if area
        else {"row": row, "outcome": "bad_geometry" if area is None else "not_a_polygon"}
        for row, (properties, area) in enumerate(read_features(file.path.read_bytes()), 1)
    ]
    if not any("geometry" in row for row in rows):
        raise DataError(
            "it has no polygons, and GeoJSON is read only for zones. Save stops as CSV, or remove the file."
        )
    db.register("polygon_rows", pa.Table.from_pylist(rows, _ROW))
    return tally(db, "from polygon_rows", Contents(layout=POLYGONS))
