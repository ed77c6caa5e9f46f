"""A service day's fare records: each counted once, whose ride it is, and taps paired into rides."""

from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.database import run_sql, scalar
from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.ingest.parse.layouts import TAPS
from pt_pipeline.ingest.raw.rows import (
    CLOCK_BITS,
    bind,
    find_close_records,
    moment_key,
    placed,
    sorted_keys,
    with_resent,
    within,
)
from pt_pipeline.ingest.sharing import busy_among, find_shared_numbers
from pt_pipeline.rider_batches.sorting import in_rider_order
from pt_pipeline.riders import NO_CARD
from pt_pipeline.store.files import Draft
from pt_pipeline.tables.raw import RAW_AFC
from pt_pipeline.tables.schema import RIDER_ID, SERVICE_DATE

SQL = Path(__file__).parent
COLUMNS = [name for name in TAPS.columns if name != "amount"]
"""Those that tell one record from another."""


def fares_of_day(
    db: DuckDBPyConnection,
    deliveries: Deliveries,
    day: date,
    repeat_tap_s: int,
    companion_s: int,
    max_clashes: int,
    max_ride_min: int,
) -> Draft:
    has_taps = any(delivery.contents.has_taps for delivery in deliveries.of_day("afc", day))
    is_near = within(deliveries, day, day, margin=deliveries.reach(has_taps))
    bind(db, "records", deliveries, deliveries.around("afc", day), TAPS.columns, where=is_near)

    _find_suspects(db, day, close_s := max(repeat_tap_s, companion_s))
    find_close_records(db, "suspects", moment_key("rider_id", day), COLUMNS, close_s)
    db.execute(f"""
        create temp view distinct_records as from records anti join set_aside using (delivery, row);
        create temp view boardings as
        from suspects anti join set_aside using (delivery, row)
        where is_void is null and not (is_tap and board_time is null);
        delete from close_records where is_void or rider_id = {NO_CARD};
    """)
    run_sql(db, SQL / "corrections.sql")
    find_shared_numbers(db, "boardings", "suspects", companion_s, max_clashes)
    _count_strangers_apart(db)
    if has_taps:
        run_sql(db, SQL / "voids.sql")
    run_sql(db, SQL / "repeats.sql", repeat_tap_s=repeat_tap_s, companion_s=companion_s)
    run_sql(db, SQL / "travellers.sql", no_card=NO_CARD)

    fares = db.sql("select *, false as is_paired_exit from fares where not needs_pairing")
    if has_taps:
        run_sql(db, SQL / "pairs.sql", max_ride_min=max_ride_min)
        fares = fares.union_by_name(db.table("paired_taps"))
    kept = [column for column in RAW_AFC.columns if column not in (SERVICE_DATE, RIDER_ID)]
    rest = (f"{one.name}::enum{one.values} as {one.name}" if one.values else one.name for one in kept)
    own = fares.filter(within(deliveries, day, day)).project(", ".join(["rider_id", "time", *rest]))
    return in_rider_order(db, RAW_AFC, day, own, "records")


def _find_suspects(db: DuckDBPyConnection, day: date, within_s: int) -> None:
    """Make `suspects`: all records of the cards that have very many, or two close together. Few do."""
    keys = sorted_keys(db, "records", moment_key("rider_id", day))
    cards = keys >> CLOCK_BITS
    found = [cards[1:][np.diff(keys) <= within_s], busy_among(cards), np.array([NO_CARD], np.uint64)]
    db.register("suspect_cards", pa.table({"card": np.unique(np.concatenate(found))}))
    db.execute(
        f"create temp table suspects as from records where rider_id >> {CLOCK_BITS} in (from suspect_cards)"
    )


def _count_strangers_apart(db: DuckDBPyConnection) -> None:
    """Judge again the fares with no card or a shared number, since two alike in one file are two people."""
    db.execute(f"""
        create temp table strangers as
        from suspects where rider_id = {NO_CARD} or is_shared(rider_id)
    """)
    if not scalar(db, "select count(*) from strangers"):
        return
    # Only a vehicle and a time to the second say which fare a changed record corrects.
    numbered = f"""(
        select *, row_number() over (partition by delivery, fare order by row) as occurrence
        from (
            select *, if(
                vehicle_id is not null and microsecond(time) <> 0,
                hash(rider_id, time, is_in_repeated_hour, vehicle_id, board_time, is_void),
                hash({", ".join(COLUMNS)})
            ) as fare
            from {placed("strangers", "records")}
        )
    )"""
    db.execute(f"""
        delete from close_records where is_shared(rider_id);
        delete from set_aside where (delivery, row) in (select (delivery, row) from strangers);
        insert into set_aside
        select delivery, row, time, if(is_resent, 'duplicate', 'superseded')
        from {with_resent(numbered, "(fare, occurrence)", COLUMNS)}
        qualify is_resent or place < max(place) over (partition by record_key, is_resent);
    """)
