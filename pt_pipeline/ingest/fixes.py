"""A service day's vehicle fixes, each counted once."""

from datetime import date

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.ingest.deliveries import Deliveries
from pt_pipeline.ingest.records import bind, sift, within

COLUMNS = "vehicle_id varchar, route_id varchar, time timestamp, lat double, lon double"


def fixes_of_day(db: DuckDBPyConnection, deliveries: Deliveries, day: date) -> DuckDBPyRelation:
    bind(
        db, "records", deliveries, deliveries.of_day("gps", day), COLUMNS, where=within(deliveries, day, day)
    )
    sift(db, "hash(vehicle_id)", COLUMNS, day, within_s=0)
    db.execute("""
        insert into set_aside
        select delivery, row, time, 'superseded' from crowded
        qualify delivery < max(delivery) over (partition by vehicle_id, time)
    """)
    return db.sql("from records anti join set_aside using (delivery, row)")
