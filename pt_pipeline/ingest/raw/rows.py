"""What the steps that read the archive have in common: its rows, their order, and which were sent again."""

from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime, timedelta
from itertools import pairwise

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.ingest.parse.contents import read_rows, with_columns
from pt_pipeline.ingest.parse.layouts import sql_type
from pt_pipeline.ingest.raw.operators import kept_apart

CLOCK_BITS = 20
"""Enough for the seconds of the three days that a day's records can come from."""
_ARRIVAL = pa.schema(dict.fromkeys(["delivery", "overwrites", "place", "after_row", "last_row"], pa.int64()))


def bind(
    db: DuckDBPyConnection,
    view: str,
    deliveries: Deliveries,
    these: Iterable[Delivery],
    columns: list[str],
    where: str = "outcome is null",
) -> None:
    """Give the connection some deliveries' rows, with their `delivery`, their `row` and these `columns`."""
    distinct = {one.number: one for one in these}.values()
    if files := [path for one in distinct for path in deliveries.catalogue.copies.rows_of(one)]:
        values = ", ".join(kept_apart(name, distinct, deliveries.settings) for name in columns)
        rows = f"select delivery, row, {values} {with_columns(read_rows(files), columns)} where {where}"
        db.execute(f"create temp view {view} as {rows}")
    else:
        typed = ", ".join(f"{name} {sql_type(name)}" for name in columns)
        db.execute(f"create temp table {view} (delivery integer, row bigint, {typed})")
    db.register(
        f"{view}_arrivals",
        pa.Table.from_pylist(list(_arrivals(distinct)), _ARRIVAL),
    )


def placed(rows: str, view: str) -> str:
    """SQL for some of a bound view's rows, with their `place` in the order of arrival, and `overwrites`."""
    return f"""(
        select given.*, place, overwrites from {rows} as given
        join {view}_arrivals as arrivals
            on arrivals.delivery = given.delivery and row > after_row and row <= last_row
    )"""


def with_resent(placed_rows: str, key: str, columns: list[str]) -> str:
    """SQL that adds `is_resent`: whether a row only repeats one that has been delivered.

    The first of equal rows keeps its place, so that sending it again cannot undo a correction. But where a
    file was overwritten to change a record back, that is a correction too. `key` says which record a row is.
    """
    return f"""(
        with keyed as not materialized (
            select *, {key} as record_key, hash({", ".join(columns)}) as content from {placed_rows}
        ),
        overwritten as (
            select delivery as overwrites, record_key, content from keyed
            where delivery in (select overwrites from keyed)
        ),
        changes as (
            select delivery, row, -place as precedence from keyed
            semi join overwritten using (overwrites, record_key)
            anti join overwritten as same using (overwrites, record_key, content)
        )
        select
            keyed.*,
            row_number() over (partition by record_key, content order by coalesce(precedence, place), row) > 1
                as is_resent
        from keyed left join changes using (delivery, row)
    )"""


def within(deliveries: Deliveries, first: date, last: date, margin: timedelta = timedelta(0)) -> str:
    """The condition for a record to be of these service days, or close to them."""
    start, end = (datetime.combine(day, deliveries.settings.day_starts_at) for day in (first, last))
    return f"(time >= '{start - margin}' and time < '{end + timedelta(days=1) + margin}')"


def moment_key(who: str, day: date) -> str:
    """SQL for one number that stands for the hash `who` and the second of a record."""
    seconds = f"epoch_us(time) // 1000000 - epoch(date '{day}' - 2)::bigint"
    return f"({who} >> {CLOCK_BITS} << {CLOCK_BITS}) + ({seconds})::ubigint"


def sorted_keys(db: DuckDBPyConnection, rows: str, key: str) -> np.ndarray:
    """NumPy sorts one number a row several times faster than a window function does."""
    keys = db.sql(f"select {key} as key from {rows}").fetchnumpy()["key"]
    keys.sort()
    return keys


def find_close_records(
    db: DuckDBPyConnection, rows: str, key: str, columns: list[str], within_s: int
) -> None:
    """From some of `records`, make `set_aside`, which lists those that were sent again, and `close_records`.

    That holds the others whose `moment_key` is within some seconds of another's. Few are, so the rules about
    corrections and repeats need not look at the rest.
    """
    _keep_close_keys(db, "near", rows, key, within_s)
    db.execute(f"""
        create temp table set_aside as
        select delivery, row, time, 'duplicate' as outcome
        from {with_resent(placed("near", "records"), key, columns)} where is_resent
    """)
    others = placed("(from near anti join set_aside using (delivery, row))", "records")
    _keep_close_keys(db, "close_records", others, key, within_s)
    db.execute("drop table near")


def daily_outcomes(
    db: DuckDBPyConnection, deliveries: Deliveries, source: str, day: date, max_listed_rows: int
) -> DuckDBPyRelation:
    """What became of each delivery's records of the day, given `set_aside`."""
    own = deliveries.of_day(source, day)
    db.execute(
        "create temp table delivered as "
        "select unnest(?::int[]) as delivery, unnest(?::varchar[]) as reading, unnest(?::bigint[]) as total",
        [
            [one.number for one in own],
            [one.rows_id for one in own],
            [one.contents.days[day].rows for one in own],
        ],
    )
    return db.sql(f"""
        with counted as (
            select delivery, outcome, count(*) as rows, min(row, {max_listed_rows}) as listed_rows
            from set_aside where {within(deliveries, day, day)}
            group by delivery, outcome
        )
        select reading, outcome, rows, listed_rows from delivered join counted using (delivery)
        union all
        select reading, 'kept', total - coalesce(sum(rows), 0), null
        from delivered left join counted using (delivery) group by reading, total
    """)


def _arrivals(deliveries: Collection[Delivery]) -> Iterator[dict[str, int | None]]:
    """The stretches of each delivery's rows that arrived together."""
    grown_into = {version.number: one.number for one in deliveries for version in one.grew_from}
    for one in deliveries:
        overwrites = one.overwrites and grown_into.get(one.overwrites, one.overwrites)
        versions = [(version.last_row, version.number) for version in one.grew_from if version.last_row]
        for (after_row, _), (last_row, place) in pairwise([(0, 0), *versions, (2**62, one.number)]):
            yield dict(zip(_ARRIVAL.names, (one.number, overwrites, place, after_row, last_row), strict=True))


def _keep_close_keys(db: DuckDBPyConnection, table: str, rows: str, key: str, gap: int) -> None:
    keys = sorted_keys(db, rows, key)
    is_close = np.diff(keys) <= gap
    db.register("close_keys", pa.table({"key": np.concatenate([keys[1:][is_close], keys[:-1][is_close]])}))
    condition = f"{key} in (from close_keys)" if is_close.any() else "false"
    db.execute(f"create temp table {table} as from {rows} where {condition}")
    db.unregister("close_keys")
