"""The polygons that are in force, merged into zones."""

import json
from collections import Counter, defaultdict
from itertools import groupby
from typing import NamedTuple

import pyarrow as pa
import shapely
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.ingest.parse.polygons import POLYGONS
from pt_pipeline.ingest.raw.rows import bind
from pt_pipeline.ingest.raw.zone_labels import label_polygons
from pt_pipeline.settings.demand import ZoneSettings

_ZONE = pa.schema(
    dict.fromkeys(["zone", "zone_name", "geometry", "file"], pa.string())
    | dict.fromkeys(["lat", "lon"], pa.float64())
)
_REPLACED = pa.schema({"delivery": pa.int32(), "row": pa.int64(), "outcome": pa.string()})


class Polygon(NamedTuple):
    delivery: Delivery
    row: int
    properties: dict[str, str]
    area: shapely.Geometry


def merge_zones(db: DuckDBPyConnection, deliveries: Deliveries, settings: ZoneSettings) -> DuckDBPyRelation:
    """A file's polygons with one id are one zone. An id that two files use follows each file's name."""
    areas, names = defaultdict(list), dict[tuple[str, str], str]()
    for delivery, group in groupby(judge_polygons(db, deliveries), lambda polygon: polygon.delivery):
        polygons = list(group)
        labels = label_polygons(delivery, {one.row: one.properties for one in polygons}, settings)
        for polygon in polygons:
            zone, name = labels[polygon.row]
            areas[delivery.name, zone].append(polygon.area)
            names.setdefault((delivery.name, zone), name)

    id_uses, name_uses, rows = Counter(zone for _, zone in names), Counter(names.values()), []
    for (file, given_id), name in names.items():
        zone = given_id if id_uses[given_id] == 1 else f"{file.rpartition('.')[0]}:{given_id}"
        area = shapely.union_all(areas[file, given_id])
        centre = area.centroid if area.contains(area.centroid) else area.representative_point()
        rows.append(
            {
                "zone": zone,
                "zone_name": name if name_uses[name] == 1 else f"{name} ({zone})",
                "geometry": shapely.to_geojson(shapely.orient_polygons(area)),
                "file": file,
                "lat": round(centre.y, 5),
                "lon": round(centre.x, 5),
            }
        )
    return db.from_arrow(pa.Table.from_pylist(rows, _ZONE))


def judge_polygons(db: DuckDBPyConnection, deliveries: Deliveries) -> list[Polygon]:
    """Those in force, newest file first. Makes `replaced_polygons` of the others."""
    files = [one for one in deliveries.in_force("network") if one.contents.layout == POLYGONS]
    bind(db, "polygons", deliveries, files, ["properties", "geometry"])
    latest = {file.name: file for file in files}
    kept: list[Polygon] = []
    replaced = []
    for file in reversed(files):
        newer = shapely.union_all([one.area for one in kept if one.delivery.batch > file.batch])
        copies = {one.area for one in kept}
        rows = db.sql(
            f"select row, properties, geometry from polygons where delivery = {file.number} order by row"
        )
        for row, properties, geometry in rows.fetchall():
            area = shapely.from_geojson(geometry)
            if (
                area in copies
                or file is not latest[file.name]
                or area.intersection(newer).area > area.area / 2
            ):
                outcome = "duplicate" if area in copies else "superseded"
                replaced.append({"delivery": file.number, "row": row, "outcome": outcome})
            else:
                kept.append(Polygon(file, row, json.loads(properties), area))
    db.register("replaced_polygons", pa.Table.from_pylist(replaced, _REPLACED))
    return kept
