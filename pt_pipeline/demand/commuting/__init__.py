"""Each commuter's week and journey to work, and their sums by zone."""

from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.arrays import Columns
from pt_pipeline.chains.stops import Stops
from pt_pipeline.database import run_sql, scalar
from pt_pipeline.demand.commuting.days import Days
from pt_pipeline.demand.commuting.work_rides import BANDS, SAMPLED, USUAL, WorkRides
from pt_pipeline.demand.journey_rides import Batch, Month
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
    stops = Stops.number(db, STOP_ZONES, "stop_id")
    month = Month(db, stops.id)
    homes = run_sql(db, SQL / "commuters.sql").to_arrow_table().combine_chunks()

    def read(batch: Batch) -> tuple[Days, WorkRides]:
        own = homes.take(homes["rider_id"].to_numpy().searchsorted(batch.journeys["rider_id"].to_numpy()))
        days = Days(batch.journeys, own, stops, place_diameter_m, 60 * round(60 * long_stay_hours))
        return days, WorkRides(batch, days.to_work, own, stops)

    sample = f"from commuters order by rider_id limit {PACE_SAMPLE}"
    db.register("sampled_rides", month.gather(lambda batch: read(batch)[1].sampled(), SAMPLED, sample))
    paces = run_sql(db, SQL / "paces.sql", bands=BANDS).fetchnumpy()

    def describe(batch: Batch) -> Columns:
        days, rides = read(batch)
        return {"commuted": days.commuted, **rides.usual(paces)}

    db.register("described", month.gather(describe, USUAL, "from commuters"))
    run_sql(db, SQL / "weeks.sql")
    return run_sql(db, SQL / "commutes.sql")


def sum_by_zone(db: DuckDBPyConnection) -> DuckDBPyRelation:
    return run_sql(db, SQL / "zone_commuting.sql", min_timed_share=MIN_TIMED_SHARE)
