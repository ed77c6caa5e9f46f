"""What the steps that read the archive have in common."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.ingest.archive import Delivery, read_rows
from pt_pipeline.ingest.deliveries import Deliveries
from pt_pipeline.settings.sources import IngestSettings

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
    these = list(these)
    if folders := sorted(set(map(deliveries.archive.rows_of, these))):
        earlier = "".join(
            f"when delivery = {one.number} and row <= {row} then {number} "
            for one in these
            for row, number in one.earlier
        )
        place = f"case {earlier} else delivery end" if earlier else "delivery"
        rows = f"select delivery, row, {place} as place, {_names(columns)} {read_rows(folders)} where {where}"
        db.execute(f"create temp view {view} as {rows}")
    else:
        db.execute(f"create temp table {view} (delivery integer, row bigint, place integer, {columns})")


def within(deliveries: Deliveries, first: date, last: date, margin: timedelta = timedelta(0)) -> str:
    """The condition for a record to be of these service days, or close to them."""
    start, end = (datetime.combine(day, deliveries.settings.day_starts_at) for day in (first, last))
    return f"(time >= '{start - margin}' and time < '{end + timedelta(days=1) + margin}')"


def sift(db: DuckDBPyConnection, who: str, columns: str, day: date, within_s: int) -> None:
    """From `records`, make `set_aside`, which lists exact copies of a newer one, and `crowded`.

    That holds the others that are within some seconds of one with the same hash `who`. Few are, so the
    rules about corrections and repeats need not look at the rest.
    """
    seconds = f"epoch_us(time) // 1000000 - epoch(date '{day}' - 2)::bigint"
    key = f"({who} >> {CLOCK_BITS} << {CLOCK_BITS}) + ({seconds})::ubigint"
    _keep_close_keys(db, "near", "records", key, within_s)
    db.execute(f"""
        create temp table set_aside as
        select delivery, row, time, 'duplicate' as outcome from near
        window alike as (partition by {key}, hash({_names(columns)}) order by delivery desc, row)
        qualify row_number() over alike > 1
    """)
    _keep_close_keys(db, "crowded", "near anti join set_aside using (delivery, row)", key, within_s)
    db.execute("drop table near")


def _keep_close_keys(db: DuckDBPyConnection, table: str, rows: str, key: str, gap: int) -> None:
    # NumPy sorts one number a row several times faster than a window function does.
    keys = np.sort(db.sql(f"select {key} as key from {rows}").fetchnumpy()["key"])
    is_close = np.diff(keys) <= gap
    db.register("close_keys", pa.table({"key": np.concatenate([keys[1:][is_close], keys[:-1][is_close]])}))
    condition = f"{key} in (from close_keys)" if is_close.any() else "false"
    db.execute(f"create temp table {table} as from {rows} where {condition}")
    db.unregister("close_keys")


def _names(columns: str) -> str:
    return ", ".join(column.split()[0] for column in columns.split(", "))


def daily_outcomes(
    db: DuckDBPyConnection, deliveries: Deliveries, source: str, day: date, ingest: IngestSettings
) -> DuckDBPyRelation:
    """What became of each delivery's records of the day, given `set_aside`."""
    own = deliveries.of_day(source, day)
    db.execute(
        "create temp table delivered as "
        "select unnest(?::int[]) as delivery, unnest(?::varchar[]) as reading, unnest(?::bigint[]) as total",
        [
            [one.number for one in own],
            [one.reading for one in own],
            [one.contents.days[day].rows for one in own],
        ],
    )
    return db.sql(f"""
        with counted as (
            select
                delivery, outcome, count(*) as rows,
                min(row, {ingest.max_listed_rows}) as listed_rows
            from set_aside where {within(deliveries, day, day)}
            group by delivery, outcome
        )
        select reading, outcome, rows, listed_rows from delivered join counted using (delivery)
        union all
        select reading, 'kept', total - coalesce(sum(rows), 0), null
        from delivered left join counted using (delivery) group by reading, total
    """)
