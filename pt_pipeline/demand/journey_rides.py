"""The rides of chosen journeys, for a range of riders at a time."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from pt_pipeline.database import run_sql
from pt_pipeline.rider_batches import rider_ranges
from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline.tables.raw import IS_HOLDERS

MACROS = f"""
    create or replace temp macro is_in_range(rider) as
        rider between getvariable('first_rider')::ubigint and getvariable('last_rider')::ubigint;

    -- A chain holds as many of the rider's rides as it has stages, from its departure on.
    create or replace temp macro rides_of(journeys) as table
    select
        journey.*,
        ride.* exclude (rider_id, service_date, distance_m),
        ride.distance_m as ride_m,
        row_number() over in_order as stage,
        lag(route_id) over in_order as previous_route,
        lag(mode) over in_order as previous_mode,
        lag(alight_stop) over in_order as previous_stop,
        minutes_between(lag(alight_time) over in_order, board_time) as wait_minutes,
        lead(mode) over in_order as next_mode,
        lead(board_stop) over in_order as next_stop,
        lead(board_time) over in_order as next_board_time
    from (
        select
            rider_id, service_date, mode, route_id, distance_m,
            board_time, board_stop, alight_time, alight_stop,
            coalesce(board_time, alight_time, tap_time) as start_time
        from calibrated_stages
        where is_in_range(rider_id) and {IS_HOLDERS}
    ) as ride
    inner join query_table(journeys) as journey using (rider_id, service_date)
    where start_time between depart_time and greatest(depart_time, ifnull(arrive_time, 'infinity'))
    window in_order as (
        partition by journey.rider_id, depart_time
        order by start_time, alight_time, board_stop, alight_stop, route_id, mode
    )
    qualify stage <= stages;
"""


def define_journey_rides(db: DuckDBPyConnection) -> None:
    """Make the macros `is_in_range(rider_id)` and `rides_of(journeys)`, for rows of `completed_chains`."""
    db.execute(MACROS)


def gather_by_riders(db: DuckDBPyConnection, query: Path, table: str) -> None:
    """Fill a temporary table from a query that uses `is_in_range`, with no more riders than fit in memory."""
    for part, (first, last) in enumerate(rider_ranges(db, CALIBRATED_STAGES)):
        rows = run_sql(db, query, first_rider=first, last_rider=last).sql_query()
        db.execute(
            f"insert into {table} {rows}" if part else f"create or replace temp table {table} as {rows}"
        )
