"""Counted boardings. A file's rows for one day, route and stop add up, and are corrected together."""

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.ingest.parse.layouts import COUNTS
from pt_pipeline.ingest.raw.rows import bind, placed, with_resent

_KEY = "service_date, route_id, stop_id"


def merge_counts(db: DuckDBPyConnection, deliveries: Deliveries) -> DuckDBPyRelation:
    judge_counts(db, deliveries)
    return db.sql(f"select distinct {_KEY}, boardings from judged_counts where outcome is null")


def judge_counts(db: DuckDBPyConnection, deliveries: Deliveries) -> None:
    """Make `judged_counts`: each row with the total that it is part of, and an outcome unless it is kept."""
    bind(db, "as_counted", deliveries, deliveries.in_force("counts"), COUNTS.columns)
    totals = f"""(
        select
            delivery, overwrites, {_KEY}, round(sum(boardings), 6) as boardings,
            list(row) as rows, min(row) as row, max(place) as place
        from {placed("as_counted", "as_counted")}
        group by delivery, overwrites, {_KEY}
    )"""
    db.execute(f"""
        create temp view judged_counts as
        select delivery, unnest(rows) as row, {_KEY}, boardings, case
            when is_resent then 'duplicate'
            when place < max(place) over (partition by record_key, is_resent) then 'superseded'
        end as outcome
        from {with_resent(totals, f"({_KEY})", ["boardings"])}
    """)
