"""The places where riders change from one ride to the next."""

from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.chains.stops import Stops
from pt_pipeline.database import run_sql, scalar
from pt_pipeline.demand.average_day import define_complete_days
from pt_pipeline.demand.hubs import find_hubs
from pt_pipeline.demand.journey_rides import define_journey_rides, gather_by_riders
from pt_pipeline.tables.demand import STOP_ZONES
from pt_pipeline.tables.service import MIN_TIMED_SHARE, TRANSFER_POINTS

SQL = Path(__file__).parent
PLACE_RADIUS_M = 200  # a junction's kerbs, or a station and its forecourt


def find_transfer_points(db: DuckDBPyConnection) -> DuckDBPyRelation:
    if not scalar(db, "select exists (from completed_chains where stages > 1)"):
        return db.sql(TRANSFER_POINTS.no_rows)
    define_complete_days(db)
    define_journey_rides(db)
    stops = Stops.number(db, STOP_ZONES, "stop_id")
    gather_by_riders(db, SQL / "rider_transfers.sql", "rider_transfers")
    uses = "select stop_id, sum(transfers) as weight from rider_transfers group by stop_id"
    db.register("hubs", find_hubs(db, stops, uses, PLACE_RADIUS_M))
    return run_sql(db, SQL / "transfer_points.sql", min_timed_share=MIN_TIMED_SHARE)
