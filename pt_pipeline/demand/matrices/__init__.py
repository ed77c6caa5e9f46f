"""The journeys of an average day between stops and between zones."""

from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import run_sql
from pt_pipeline.demand.average_day import define_complete_days, define_periods
from pt_pipeline.demand.matrices.end_rides import find_end_rides
from pt_pipeline.demand.matrices.sharing import share_out
from pt_pipeline.settings.demand import DemandSettings
from pt_pipeline.tables.demand import RIDERLESS_RIDES
from pt_pipeline.tables.graph import PURPOSES

SQL = Path(__file__).parent


def count_trips(db: DuckDBPyConnection, demand: DemandSettings) -> tuple[DuckDBPyRelation, DuckDBPyRelation]:
    """The matrix by stop, and its sums by zone."""
    define_complete_days(db)
    define_periods(db, demand)
    db.execute(f"create or replace temp view riderless_rides as {RIDERLESS_RIDES}")
    run_sql(db, SQL / "lines.sql")
    find_end_rides(db)
    run_sql(db, SQL / "journeys.sql")
    share_out(db, "origin", "destination")
    share_out(db, "destination", "origin")
    return run_sql(db, SQL / "by_stop.sql", purposes=list(PURPOSES)), run_sql(db, SQL / "by_zone.sql")
