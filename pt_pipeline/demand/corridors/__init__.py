"""Corridors where a direct bus would save commuters the most time."""

from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.chains.stops import Stops
from pt_pipeline.database import run_sql, scalar
from pt_pipeline.demand.hubs import find_hubs
from pt_pipeline.settings.service import DirectServiceSettings
from pt_pipeline.tables.demand import STOP_ZONES
from pt_pipeline.tables.service import DIRECT_SERVICE_CANDIDATES

SQL = Path(__file__).parent


def find_candidates(db: DuckDBPyConnection, settings: DirectServiceSettings) -> DuckDBPyRelation:
    run_sql(db, SQL / "indirect_commutes.sql", **settings.model_dump())
    if not scalar(db, "select exists (from indirect_commutes)"):
        return db.sql(DIRECT_SERVICE_CANDIDATES.no_rows)
    stops = Stops.number(db, STOP_ZONES, "stop_id")
    for end in ("home", "work"):
        uses = f"select {end}_stop as stop_id, count(*) as weight from indirect_commutes group by stop_id"
        db.register(f"{end}_hubs", find_hubs(db, stops, uses, settings.max_walk_m))
    return run_sql(db, SQL / "candidates.sql")
