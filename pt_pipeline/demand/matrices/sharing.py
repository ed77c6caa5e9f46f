"""Sharing out the journeys that have an unknown end among the stops where like journeys end."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from pt_pipeline.database import run_sql, scalar

SQL = Path(__file__).parent
HALF_TRUST = {"period": 10, "stop": 2}
"""With so many known journeys of its own, a period or a stop decides half of what is left to share."""
WALK_M = 600
"""Rides shorter than this are rare."""
HALF_AS_LIKELY_M = 5000
MAX_LINE_STOPS = 500
SPARE_CELLS = 2_000_000
"""Sharing adds about this many cells at most, or one for each journey if there are more of those."""


def share_out(db: DuckDBPyConnection, end: str, other_end: str) -> None:
    """Fill one end in `open_journeys`, where that end's line gives any stop to choose."""
    if not scalar(db, f"select exists (from open_journeys where {end}_stop is null)"):
        return
    db.execute(f"""
        create or replace temp table unknown as
        with anchored as (
            select *, {end}_ride.line as own_line, coalesce({end}_ride.stop_id, {other_end}_stop) as anchor
            from open_journeys where {end}_stop is null
        )
        select
            anchored.*,
            row_number() over (order by anchored) as number,
            if(own_line in (from usable_lines), own_line, mode_of(own_line)) as line
        from anchored;

        create or replace temp view known as
        select day_type, period_of(depart_time) as period, line_of(modes, routes) as line,
            {other_end}_stop as anchor, {end}_stop as stop_id
        from travel_chains inner join complete_days using (service_date)
        where stages = 1 and is_travel and {end}_stop is not null;
    """)
    run_sql(
        db, SQL / "pools.sql", walk_m=WALK_M, half_as_likely_m=HALF_AS_LIKELY_M, max_line_stops=MAX_LINE_STOPS
    )
    run_sql(db, SQL / "shares.sql", half_trust=HALF_TRUST, spare_cells=SPARE_CELLS)
    db.execute(f"""
        delete from open_journeys where {end}_stop is null;
        insert into open_journeys by name
        select
            day_type, period, purpose, stop_id as {end}_stop, {other_end}_stop, origin_ride, destination_ride,
            columns('_trips$') * ifnull(share, 1)
        from unknown left join shares using (number)
    """)
