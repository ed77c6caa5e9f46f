"""Matching each questionnaire to its card's travel in the month of the answer."""

from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import run_sql
from pt_pipeline.settings.model import SegmentSettings
from pt_pipeline.survey.eligibility import define_riders

HERE = Path(__file__).parent


def match_respondents(
    db: DuckDBPyConnection, segments: SegmentSettings
) -> tuple[DuckDBPyRelation, DuckDBPyRelation]:
    """The respondents whose travel can be judged, and the funnel that leads to them."""
    define_riders(db, segments)
    run_sql(db, HERE / "respondents.sql").create_view("respondents")
    return db.sql("from respondents where is_consistent and is_classifiable"), run_sql(
        db, HERE / "funnel.sql"
    )
