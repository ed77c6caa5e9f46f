"""Counting rows by group, leaving out the groups of too few riders."""

from duckdb import DuckDBPyConnection

from pt_pipeline.report.style import Row
from pt_pipeline.settings.operations import PrivacySettings


def count_large_groups(db: DuckDBPyConnection, query: str, privacy: PrivacySettings) -> list[Row]:
    """Group a query's rows by every column but `rider_id`, and count them as `rows`.

    A distinct count of a month's riders needs gigabytes. But riders whose ids differ in their last six bits
    are different riders, so one word per group proves most groups large. Only the rest are counted.
    """
    least = privacy.min_group_riders
    group = ", ".join(column for column in db.sql(query).columns if column != "rider_id")
    db.execute(f"""
        create or replace temp table rider_groups as
        select {group}, count(*) as rows,
            bit_count(bit_or(1::ubigint << (rider_id & 63))) >= {least} as is_proven
        from ({query}) group by {group} having rows >= {least}
    """)
    return db.sql(f"""
        with doubtful as (from rider_groups where not is_proven)
        select {group}, rows from rider_groups where is_proven
        union all
        select {group}, count(*) from ({query}) semi join doubtful using ({group})
        group by {group} having count(distinct rider_id) >= {least}
        order by all
    """).to_dicts()
