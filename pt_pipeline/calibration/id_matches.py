"""The ids that one source names and another lacks, and the column that would have matched."""

from collections.abc import Callable

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.calibration import SQL
from pt_pipeline.database import run_sql

ColumnFinder = Callable[[str, dict[str, set[str]]], str | None]
"""Given a kind of id, and the ids to look for in each landing folder's files, says which column has them."""

ENOUGH_ROWS = 50
"""To tell ids that are spelt differently from a few that are unknown."""
_COUNTERPARTS = {
    "stop": ("network", "select unnest([stop_id, stop_code, name]) from stops"),
    "route": ("network", "select unnest([route_id, route_name]) from route_stops"),
    "vehicle": ("gps", "select vehicle_id from sightings where source = 'gps'"),
}


def match_ids(db: DuckDBPyConnection, find_column: ColumnFinder | None) -> DuckDBPyRelation:
    run_sql(db, SQL / "id_matches.sql", enough_rows=ENOUGH_ROWS)
    mostly_unmatched = db.sql("""
        select kind, list(id) filter (not is_matched) from named_ids
        where source = 'afc' group by kind having avg(is_matched::integer) < 0.5
    """).fetchall()
    for kind, ids in mostly_unmatched:
        folder, query = _COUNTERPARTS[kind]
        known = {name for (name,) in db.sql(query).fetchall() if name}
        if hint := find_column and find_column(kind, {folder: set(ids), "afc": known}):
            db.execute(
                "update named_ids set hint = ? where source = 'afc' and kind = ? and not is_matched",
                [hint, kind],
            )
    return db.table("named_ids")
