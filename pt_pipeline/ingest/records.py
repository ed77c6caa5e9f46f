"""What the steps that read the archive have in common."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.ingest.archive import Delivery, read_rows
from pt_pipeline.ingest.deliveries import Deliveries

CLOCK_BITS = 20
"""Enough for the seconds of the three days that a day's records can come from."""


def bind(
    db: DuckDBPyConnection,
    view: str,
    deliveries: Deliveries,
    these: Iterable[Delivery],
    columns: str,
    where: str = "outcome is null",
) -> None:
    """Give the connection some deliveries' rows, with their `delivery`, their `row` and these `columns`."""
    if folders := sorted(set(map(deliveries.archive.rows_of, these))):
        names = ", ".join(column.split()[0] for column in columns.split(", "))
        db.execute(
            f"create temp view {view} as select delivery, row, {names} {read_rows(folders)} where {where}"
        )
    else:
        db.execute(f"create temp table {view} (delivery integer, row bigint, {columns})")


def within(deliveries: Deliveries, first: date, last: date, margin: timedelta = timedelta(0)) -> str:
    """The condition for a record to be of these service days, or close to them."""
    start, end = (datetime.combine(day, deliveries.settings.day_starts_at) for day in (first, last))
    return f"(time >= '{start - margin}' and time < '{end + timedelta(days=1) + margin}')"


def find_crowded(db: DuckDBPyConnection, who: str, day: date, within_s: int) -> None:
    """Make `crowded`: each of `records` that is within some seconds of another with the same hash `who`.

    Few records are, so sorting one number for each spares the rules about repeats nearly all of the day.
    A few others come along, which does no harm.
    """
    import numpy as np
    import pyarrow as pa

    key = f"({who} >> {CLOCK_BITS} << {CLOCK_BITS}) + (epoch_us(time) // 1000000 - epoch(date '{day}' - 2)::bigint)::ubigint"
    keys = db.sql(f"select {key} as key from records").fetchnumpy()["key"]
    keys.sort()
    close = np.flatnonzero(np.diff(keys) <= within_s)
    db.register("crowded_keys", pa.table({"key": np.union1d(keys[close], keys[close + 1])}))
    rows = f"from records where {key} in (from crowded_keys)" if len(close) else "from records limit 0"
    db.execute(f"create or replace temp table crowded as {rows}")
    db.unregister("crowded_keys")


def daily_outcomes(
    db: DuckDBPyConnection, own: list[Delivery], day: date, max_listed_rows: int
) -> DuckDBPyRelation:
    """What became of each delivery's records of the day, given the table `set_aside` of those not kept."""
    db.execute("create or replace temp table own_parts (delivery integer, reading varchar, rows bigint)")
    db.execute(
        "insert into own_parts select unnest(?::int[]), unnest(?::varchar[]), unnest(?::bigint[])",
        [
            [one.number for one in own],
            [one.reading for one in own],
            [one.contents.days[day].rows for one in own],
        ],
    )
    return db.sql(f"""
        with counted as (
            select delivery, outcome, count(*) as rows, min(row, {max_listed_rows}) as listed_rows
            from set_aside group by delivery, outcome
        )
        select reading, outcome, counted.rows, listed_rows from own_parts join counted using (delivery)
        union all
        select reading, 'kept', own_parts.rows - coalesce(sum(counted.rows), 0), null
        from own_parts left join counted using (delivery) group by reading, own_parts.rows
    """)


def resent(table: str, key: str, values: str) -> str:
    """SQL for the rows of `table` that are copies, or whose `key` a later delivery has with other `values`."""
    return f"""
        select delivery, row, case
            when row_number() over (partition by {key}, {values} order by delivery desc, row) > 1 then 'duplicate'
            when delivery < max(delivery) over (partition by {key}) then 'superseded'
        end as outcome
        from {table}
        qualify outcome is not null
    """
