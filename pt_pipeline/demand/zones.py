"""The zone of every stop."""

from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import run_sql
from pt_pipeline.settings.model import FlowSettings

SQL = Path(__file__).parent


def zone_stops(db: DuckDBPyConnection, flows: FlowSettings) -> DuckDBPyRelation:
    run_sql(db, SQL / "known_stops.sql")
    return run_sql(db, SQL / "stop_zones.sql", **flows.model_dump())
