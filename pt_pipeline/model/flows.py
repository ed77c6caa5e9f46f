"""Where commuters go, and how riders move between segments."""

from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import run_sql
from pt_pipeline.settings.operations import PrivacySettings

HERE = Path(__file__).parent


def count_flows(db: DuckDBPyConnection, privacy: PrivacySettings) -> DuckDBPyRelation:
    return run_sql(db, HERE / "flows.sql", min_group_riders=privacy.min_group_riders)


def count_movement(db: DuckDBPyConnection) -> DuckDBPyRelation:
    return run_sql(db, HERE / "movement.sql")
