"""The account of every delivery, and of every data row in it."""

from datetime import date
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import run_sql
from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.ingest.archive.removals import REMOVED
from pt_pipeline.ingest.parse.outcomes import KEPT, is_unreadable
from pt_pipeline.ingest.raw.counts import judge_counts
from pt_pipeline.ingest.raw.network import judge_network
from pt_pipeline.ingest.raw.questionnaires import judge_questionnaires
from pt_pipeline.ingest.raw.rows import bind, within
from pt_pipeline.ingest.raw.zones import judge_polygons

SQL = Path(__file__).parent
OUTSIDE_DATES = "outside_dates"

_DELIVERY = pa.schema(
    {
        "delivery": pa.int32(),
        "reading": pa.string(),
        "source": pa.string(),
        "file": pa.string(),
        "layout": pa.string(),
        "rows": pa.int64(),
        "days": pa.int64(),
        "first_day": pa.date32(),
        "last_day": pa.date32(),
        "error": pa.string(),
        "is_landed": pa.bool_(),
        "has_old_settings": pa.bool_(),
        "cards_removed": pa.int64(),
    }
)
_COUNT = pa.schema(
    {
        "delivery": pa.int32(),
        "service_date": pa.date32(),
        "outcome": pa.string(),
        "is_unreadable": pa.bool_(),
        "rows": pa.int64(),
    }
)


def list_deliveries(db: DuckDBPyConnection, deliveries: Deliveries) -> DuckDBPyRelation:
    rows = [
        {
            "delivery": delivery.number,
            "reading": delivery.rows_id,
            "source": delivery.source,
            "file": delivery.name,
            "layout": delivery.contents.layout,
            "rows": delivery.contents.rows,
            "days": len(delivery.contents.days),
            "first_day": min(delivery.contents.days, default=None),
            "last_day": max(delivery.contents.days, default=None),
            "error": delivery.failure,
            "is_landed": delivery.is_landed,
            "has_old_settings": deliveries.has_old_settings(delivery),
            "cards_removed": delivery.contents.cards_removed,
        }
        for delivery in deliveries.listed()
    ]
    db.register("listed_deliveries", pa.Table.from_pylist(rows, _DELIVERY))
    return db.table("listed_deliveries")


def count_outcomes(
    db: DuckDBPyConnection, deliveries: Deliveries, first: date, last: date
) -> DuckDBPyRelation:
    """The ledger. Records of days from `first` to `last` that are not stored yet are counted as such."""
    _judge_whole_tables(db, deliveries)
    counts = [
        dict(zip(_COUNT.names, (delivery.number, *count), strict=True))
        for delivery in deliveries.listed()
        for count in _counts(delivery, first, last)
    ]
    db.register("counts", pa.Table.from_pylist(counts, _COUNT))
    return run_sql(db, SQL / "row_ledger.sql")


def list_rejected_rows(
    db: DuckDBPyConnection, deliveries: Deliveries, first: date, last: date, max_listed_rows: int
) -> DuckDBPyRelation:
    _judge_whole_tables(db, deliveries)
    usable = [delivery for delivery in deliveries.listed() if delivery.is_in_force]
    with_faults = [delivery for delivery in usable if delivery.contents.set_aside.keys() - REMOVED]
    with_others = [one for one in usable if not all(first <= day <= last for day in one.contents.days)]
    bind(db, "unread", deliveries, with_faults, ["outcome", "detail"], f"outcome not in {REMOVED}")
    bind(db, "outside", deliveries, with_others, ["time"], f"not {within(deliveries, first, last)}")
    return run_sql(db, SQL / "rejected_rows.sql", first=first, last=last, max_listed_rows=max_listed_rows)


def _counts(delivery: Delivery, first: date, last: date) -> list[tuple[date | None, str | None, bool, int]]:
    """A delivery's rows by day and outcome. Where the outcome is None, the day's step decides it."""
    contents = delivery.contents
    return [
        *((None, outcome, is_unreadable(outcome), rows) for outcome, rows in contents.set_aside.items()),
        *(
            (day, None if first <= day <= last else OUTSIDE_DATES, False, it.rows)
            for day, it in contents.days.items()
        ),
        (None, KEPT, False, 0 if contents.days else contents.taken),
    ]


def _judge_whole_tables(db: DuckDBPyConnection, deliveries: Deliveries) -> None:
    list_deliveries(db, deliveries)
    judge_network(db, deliveries)
    judge_questionnaires(db, deliveries)
    judge_counts(db, deliveries)
    judge_polygons(db, deliveries)
    db.execute("""
        create temp table not_merged as
        select delivery, row, outcome from judged_stops where outcome is not null
        union all select delivery, row, outcome from judged_route_stops where outcome is not null
        union all select delivery, row, outcome from resent_questionnaires
        union all select delivery, row, outcome from judged_counts where outcome is not null
        union all select delivery, row, outcome from replaced_polygons;

        create temp view daily_outcomes as
        select delivery, service_date, outcome, outcomes.rows, listed_rows
        from (from afc_outcomes union all by name from gps_outcomes) as outcomes
        join listed_deliveries using (reading);
    """)
