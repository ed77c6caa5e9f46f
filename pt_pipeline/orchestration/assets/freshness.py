"""Whether fare records are still arriving."""

from datetime import date

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.orchestration.plan.step import step
from pt_pipeline.tables.freshness import INPUT_FRESHNESS


@step(INPUT_FRESHNESS, landed=["afc"])
def input_freshness(db: DuckDBPyConnection, deliveries: Deliveries, last_day: date) -> DuckDBPyRelation:
    """The newest day that has fare records, beside the day that should have them."""
    newest = max(
        (day for day in deliveries.days() if day <= last_day and deliveries.of_day("afc", day)), default=None
    )
    return db.sql("select ? as newest_day, ? as expected_day", params=[newest, last_day])
