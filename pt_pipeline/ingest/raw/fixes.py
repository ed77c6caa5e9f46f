"""A service day's vehicle fixes, each counted once."""

from datetime import date
from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import run_sql
from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.ingest.parse.layouts import FIXES
from pt_pipeline.ingest.raw.rows import bind, daily_outcomes, find_close_records, moment_key, within
from pt_pipeline.tables.raw import LOOKS_SWAPPED


def fixes_of_day(db: DuckDBPyConnection, deliveries: Deliveries, day: date) -> DuckDBPyRelation:
    bind(
        db,
        "records",
        deliveries,
        deliveries.of_day("gps", day),
        FIXES.columns,
        where=within(deliveries, day, day),
    )
    find_close_records(db, "records", moment_key("hash(vehicle_id)", day), FIXES.columns, within_s=0)
    run_sql(db, Path(__file__).with_name("corrected_fixes.sql"))
    return db.sql("from records anti join set_aside using (delivery, row)")


def fix_outcomes(
    db: DuckDBPyConnection, deliveries: Deliveries, day: date, max_listed_rows: int
) -> DuckDBPyRelation:
    """What became of each delivery's fixes, and its file if most of them have lat and lon swapped."""
    counts = f"select delivery, count(*) from records where {LOOKS_SWAPPED} group by delivery"
    swapped = dict(db.sql(counts).fetchall())
    files = [
        one
        for one in deliveries.of_day("gps", day)
        if swapped.get(one.number, 0) > one.contents.days[day].rows / 2
    ]
    db.execute(
        "set variable swapped_files = map(?::text[], ?::text[])",
        [[one.rows_id for one in files], [one.label for one in files]],
    )
    outcomes = daily_outcomes(db, deliveries, "gps", day, max_listed_rows)
    return outcomes.project("*, getvariable('swapped_files')[reading] as swapped_file")
