"""Whose month can be judged. The model learns from, and classifies, the same kind of rider."""

from duckdb import DuckDBPyConnection

from pt_pipeline.settings.model import SegmentSettings


def define_riders(db: DuckDBPyConnection, segments: SegmentSettings) -> None:
    """Give the connection `riders`: the indicators, with `undetermined_reason` and `is_classifiable`."""
    db.execute(f"""
        create or replace temp view riders as
        with months as (
            select month, count(*) as working_days from service_days
            where is_working_day and status = 'complete' group by month
        )
        select
            indicators.*,
            case
                when card_type <> 'adult' then null
                when coalesce(working_days, 0) < {segments.min_working_days} then 'short_month'
                when is_flagged then 'flagged'
                when coalesce(odcn, 0) = 0 then 'no_places'
            end as undetermined_reason,
            card_type = 'adult' and undetermined_reason is null as is_classifiable
        from indicators left join months using (month)
    """)
