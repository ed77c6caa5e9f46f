"""The day's rides and fixes in the network's terms, as the views `fares` and `fixes`."""

from datetime import date

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.calibration import SQL
from pt_pipeline.database import run_sql, scalar
from pt_pipeline.ingest.sharing import find_shared_numbers


def define_fares(db: DuckDBPyConnection, day: date, companion_s: int, max_clashes: int) -> DuckDBPyRelation:
    """Define the views, and give the card numbers that are shared."""
    run_sql(db, SQL / "timetable.sql", day=day)
    _define_routed(db, "routed_fares", "(from raw_afc where not is_paired_exit)")
    _define_routed(db, "fixes", "raw_gps")
    run_sql(db, SQL / "stop_matches.sql")
    if len(db.table("respellings")):
        run_sql(db, SQL / "matched_fares.sql")
    else:
        db.execute("create or replace temp view named_fares as from routed_fares")
    run_sql(db, SQL / "placed_fares.sql")
    find_shared_numbers(db, "placed_fares", "routed_fares", companion_s, max_clashes)
    db.execute("""
        create or replace temp view fares as
        select * replace (
            if(is_shared(rider_id), 'shared_number', ifnull(traveller, 'holder')) as traveller,
            ifnull(passengers, 1) as passengers,
            is_transfer is true as is_transfer
        )
        from named_fares
    """)
    return db.sql(
        "select rider_id, count(*) as rides from fares where traveller = 'shared_number' group by all"
    )


def _define_routed(db: DuckDBPyConnection, view: str, records: str) -> None:
    """A record that names only its trip gets that trip's route. Most days have none, and skip the join."""
    if scalar(db, f"select exists (from {records} where route_id is null and trip_id is not null)"):
        records = f"""(
            select * replace (ifnull(route_id, trip_route) as route_id)
            from {records} left join trip_routes using (trip_id)
        )"""
    db.execute(f"create or replace temp view {view} as from {records}")
