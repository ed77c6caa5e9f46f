"""Whether a source calls routes by their ids or by their names."""

from duckdb import DuckDBPyConnection

from pt_pipeline.calibration import SQL
from pt_pipeline.database import run_sql


def define_spellings(db: DuckDBPyConnection) -> None:
    """Make the macros `route_names` and `best_spellings`."""
    run_sql(db, SQL / "spellings.sql")
