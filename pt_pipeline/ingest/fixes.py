"""A service day's vehicle fixes, each counted once."""

from datetime import date

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.ingest.deliveries import Deliveries
from pt_pipeline.ingest.records import bind, daily_outcomes, find_crowded, resent, within
from pt_pipeline.settings.sources import IngestSettings

COLUMNS = "vehicle_id varchar, route_id varchar, time timestamp, lat double, lon double"


def fixes_of_day(
    db: DuckDBPyConnection, deliveries: Deliveries, day: date, ingest: IngestSettings
) -> tuple[DuckDBPyRelation, DuckDBPyRelation]:
    """The day's fixes, and what became of each delivery's."""
    own = [delivery for delivery, _ in deliveries.around("gps", day)]
    bind(db, "records", deliveries, own, COLUMNS, where=within(deliveries, day, day))
    find_crowded(db, "hash(vehicle_id)", day, within_s=0)
    db.execute(
        f"create temp table set_aside as {resent('crowded', 'vehicle_id, time', 'route_id, lat, lon')}"
    )
    outcomes = daily_outcomes(db, own, day, ingest.max_listed_rows)
    return db.sql("from records anti join set_aside using (delivery, row)"), outcomes
