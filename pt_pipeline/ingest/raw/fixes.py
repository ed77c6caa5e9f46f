"""A service day's vehicle fixes, each counted once."""

from datetime import date

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.ingest.parse.layouts import FIXES
from pt_pipeline.ingest.raw.rows import bind, find_close_records, within


def fixes_of_day(db: DuckDBPyConnection, deliveries: Deliveries, day: date) -> DuckDBPyRelation:
    bind(
        db,
        "records",
        deliveries,
        deliveries.of_day("gps", day),
        FIXES.columns,
        where=within(deliveries, day, day),
    )
    find_close_records(db, "hash(vehicle_id)", FIXES.columns, day, within_s=0)
    db.execute("""
        insert into set_aside
        select delivery, row, time, 'superseded' from close_records
        qualify delivery <> arg_max(delivery, place) over (partition by vehicle_id, time)
    """)
    return db.sql("from records anti join set_aside using (delivery, row)")
