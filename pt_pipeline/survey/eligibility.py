"""Whose month can be judged. The model learns from, and classifies, the same kind of rider."""

from duckdb import DuckDBPyConnection

from pt_pipeline.database import scalar
from pt_pipeline.settings.model import SegmentSettings
from pt_pipeline.tables.chains import COMPLETE_WORKING_DAYS
from pt_pipeline.tables.results import UNDETERMINED_REASONS


def define_riders(db: DuckDBPyConnection, segments: SegmentSettings) -> None:
    """Give the connection `riders`: the indicators, with `undetermined_reason` and `is_classifiable`."""
    db.execute(f"""
        create or replace temp view riders as
        with months as (
            select month, {COMPLETE_WORKING_DAYS} as working_days from service_days group by month
        )
        select
            indicators.*,
            case
                when card_type <> 'adult' then null
                when coalesce(working_days, 0) < {segments.min_working_days} then 'short_month'
                when is_flagged then 'flagged'
                when chains = 0 then 'no_travel'
                when coalesce(odcn, 0) = 0 then 'no_places'
            end as undetermined_reason,
            card_type = 'adult' and undetermined_reason is null as is_classifiable
        from indicators left join months using (month)
    """)


def why_undetermined(db: DuckDBPyConnection, reason: str, segments: SegmentSettings) -> str:
    """An `undetermined_reason` of the connection's month, as a clause."""
    days = scalar(db, f"select {COMPLETE_WORKING_DAYS} from service_days")
    return UNDETERMINED_REASONS[reason].format(days=days, needed=segments.min_working_days)
