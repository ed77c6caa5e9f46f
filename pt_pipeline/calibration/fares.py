"""The day's rides as calibration reads them, in the view `fares`."""

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.calibration import SQL
from pt_pipeline.database import run_sql
from pt_pipeline.ingest.sharing import find_shared_numbers


def define_fares(db: DuckDBPyConnection, companion_s: int, max_clashes: int) -> DuckDBPyRelation:
    """Define the view, and give the card numbers that are shared."""
    db.execute("create or replace temp view named_fares as from raw_afc where not is_paired_exit")
    run_sql(db, SQL / "placed_fares.sql")
    find_shared_numbers(db, "placed_fares", companion_s, max_clashes)
    db.execute("""
        create or replace temp view fares as
        select * replace (
            if(rider_id in (from shared_cards), 'shared_number', ifnull(traveller, 'holder')) as traveller,
            ifnull(passengers, 1) as passengers,
            is_transfer is true as is_transfer
        )
        from named_fares
    """)
    return db.sql(
        "select rider_id, count(*) as rides from fares where traveller = 'shared_number' group by all"
    )
