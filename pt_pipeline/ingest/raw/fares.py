"""A service day's fare records: each counted once, and taps paired into rides."""

from datetime import date
from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import run_sql
from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.ingest.parse.layouts import RIDES
from pt_pipeline.ingest.raw.rows import bind, find_close_records, within

SQL = Path(__file__).parent


def fares_of_day(
    db: DuckDBPyConnection, deliveries: Deliveries, day: date, repeat_tap_s: int, max_ride_min: int
) -> DuckDBPyRelation:
    has_taps = any(delivery.contents.has_taps for delivery in deliveries.of_day("afc", day))
    is_near = within(deliveries, day, day, margin=deliveries.reach(has_taps))
    bind(db, "records", deliveries, deliveries.around("afc", day), RIDES.columns, where=is_near)

    find_close_records(db, "rider_id", RIDES.columns, day, repeat_tap_s)
    if len(db.table("close_records")):
        run_sql(db, SQL / "repeats.sql", repeat_tap_s=repeat_tap_s)
    db.execute("create temp view distinct_records as from records anti join set_aside using (delivery, row)")

    fares = db.sql("select *, false as is_paired_exit from distinct_records where not is_tap")
    if has_taps:
        run_sql(db, SQL / "pairs.sql", max_ride_min=max_ride_min)
        fares = fares.union_by_name(db.table("paired_taps"))
    return fares.filter(within(deliveries, day, day))
