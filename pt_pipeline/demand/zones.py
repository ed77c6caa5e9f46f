"""The zone of every stop."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import shapely
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import run_sql
from pt_pipeline.settings.model import FlowSettings

SQL = Path(__file__).parent


def zone_stops(db: DuckDBPyConnection, flows: FlowSettings) -> DuckDBPyRelation:
    run_sql(db, SQL / "known_stops.sql")
    db.register("stop_polygons", _polygons_of_stops(db))
    return run_sql(db, SQL / "stop_zones.sql", **flows.model_dump())


def _polygons_of_stops(db: DuckDBPyConnection) -> pa.Table:
    """Where polygons overlap, a stop is in the smallest."""
    zones = db.sql("select zone, geometry from zones order by zone").to_arrow_table()
    stops = db.sql("select stop_id, lon, lat from known_stops where lat is not null").to_arrow_table()
    areas = shapely.from_geojson(zones["geometry"].to_numpy())
    by_size = np.argsort(shapely.area(areas), kind="stable")
    points = shapely.STRtree(shapely.points(stops["lon"].to_numpy(), stops["lat"].to_numpy()))
    rank, stop = points.query(areas[by_size], predicate="intersects")
    inside, smallest = np.unique(stop, return_index=True)
    return pa.table(
        {"stop_id": stops["stop_id"].take(inside), "zone": zones["zone"].take(by_size[rank[smallest]])}
    )
