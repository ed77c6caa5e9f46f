"""Each commuter's week and journey to work, and their sums by zone."""

from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.chains.stops import Stops
from pt_pipeline.database import run_sql, scalar
from pt_pipeline.demand.journey_rides import define_journey_rides, gather_by_riders
from pt_pipeline.tables.demand import STOP_ZONES
from pt_pipeline.tables.service import COMMUTES, MIN_TIMED_SHARE

SQL = Path(__file__).parent
PACE_SAMPLE = 100_000
"""Commuters from whose rides the pace of each route is learnt. Ids are hashes, so the first will do."""


def describe_commutes(
    db: DuckDBPyConnection, place_diameter_m: float, long_stay_hours: float
) -> DuckDBPyRelation:
    if not scalar(db, "select exists (from rider_segments where segment = 'commuter')"):
        return db.sql(COMMUTES.no_rows)
    define_journey_rides(db)
    Stops.number(db, STOP_ZONES, "stop_id")
    run_sql(db, SQL / "weeks.sql")
    run_sql(
        db,
        SQL / "work_rides.sql",
        place_diameter_m=place_diameter_m,
        long_stay_hours=long_stay_hours,
        min_timed_share=MIN_TIMED_SHARE,
    )
    last = scalar(db, f"select max(rider_id) from (from commuters order by rider_id limit {PACE_SAMPLE})")
    run_sql(db, SQL / "paces.sql", first_rider=0, last_rider=last)
    gather_by_riders(db, SQL / "commutes.sql", "described_commutes")
    return db.table("described_commutes")


def sum_by_zone(db: DuckDBPyConnection) -> DuckDBPyRelation:
    return run_sql(db, SQL / "zone_commuting.sql", min_timed_share=MIN_TIMED_SHARE)
