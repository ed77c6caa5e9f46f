"""The average working day and day off, and the periods into which they are cut."""

from duckdb import DuckDBPyConnection

from pt_pipeline.database import literal
from pt_pipeline.settings.demand import DemandSettings


def define_complete_days(db: DuckDBPyConnection) -> None:
    """Make `complete_days`. Summing `weight` over a day type's rides gives those of its average day."""
    db.execute("""
        create or replace temp table complete_days as
        select
            service_date,
            if(is_working_day, 'working', 'off')::enum('off', 'working') as day_type,
            1 / count(*) over (partition by is_working_day) as weight
        from service_days
        where status = 'complete'
    """)


def define_periods(db: DuckDBPyConnection, demand: DemandSettings) -> None:
    """Make the macro `period_of(timestamp)`. The day's last period runs on past midnight."""
    names = f"enum({', '.join(map(literal, sorted(demand.periods)))})"  # grouped far sooner than text
    latest_first = [(f"{literal(name)}::{names}", start) for name, start in reversed(demand.periods.items())]
    cases = " ".join(f"when moment::time >= time '{start}' then {name}" for name, start in latest_first)
    db.execute(
        f"create or replace temp macro period_of(moment) as case {cases} else {latest_first[0][0]} end"
    )
