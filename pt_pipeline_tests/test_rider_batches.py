"""Merging and sorting riders' rows, against Python's own sort."""

from datetime import datetime, timedelta

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pt_pipeline import rider_batches
from pt_pipeline.database import connect
from pt_pipeline.rider_batches import map_riders, read_riders
from pt_pipeline.rider_batches.sorting import in_rider_order
from pt_pipeline.rider_batches.spool import Spool
from pt_pipeline.store.files import draft_of
from pt_pipeline.tables.schema import RIDER_ID, SERVICE_DATE, Column, Table
from pt_pipeline_tests.support import DAY, load

COLUMNS = [SERVICE_DATE, RIDER_ID, Column("time", "TIMESTAMP", ""), Column("stop", "VARCHAR", "")]
TAPS = Table("taps", about="", group="", period="day", row="", columns=COLUMNS, group_rows=2)
SEEN = pa.schema({"rider_id": pa.uint64(), "time": pa.timestamp("us"), "others": pa.int64()})

riders = st.sampled_from([0, 1, 2, 2**40, 2**63, 2**64 - 2, 2**64 - 1])
times = st.sampled_from([0, 1, 2, 10**6, 10**14]).map(
    lambda us: datetime(2019, 5, 6) + timedelta(microseconds=us)
)
taps = st.lists(st.tuples(riders, times, st.sampled_from([None, "A", "B"])), max_size=9)


@pytest.fixture(scope="module")
def db():
    with connect(threads=2) as db:
        yield db


def loaded(db, rows):
    load(db, TAPS, ({"rider_id": str(rider), "time": time, "stop": stop} for rider, time, stop in rows))
    return db.table("taps")


@given(st.lists(taps, max_size=3), taps, st.none() | st.sets(riders), st.integers(1, 12))
@settings(max_examples=40)
def test_days_are_merged_into_whole_riders_beside_their_rows_of_another_table(
    db, days, others, only, batch_rows
):
    def read(days):
        drafts.extend(own := [draft_of(db, TAPS, loaded(db, rows), DAY) for rows in days])
        db.execute("set variable taps_files = ?::varchar[]", [[str(draft.path) for draft in own]])
        chosen = None if only is None else pa.array(sorted(only), pa.uint64()).to_numpy()
        return read_riders(db, TAPS, "rider_id time", lambda rows: rows, chosen)

    def count_others(rows, beside):
        ids = beside["rider_id"].to_pylist()
        return [rows.append_column("others", pa.array(map(ids.count, rows["rider_id"].to_pylist())))]

    drafts, spool = [], Spool(db, SEEN)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rider_batches, "BATCH_ROWS", batch_rows)
        map_riders(db, [read(days), read([others])], count_others, [spool])

    batches, other_ids = list(spool.close()), [rider for rider, *_ in others]
    wanted = (row for rows in days for row in rows if only is None or row[0] in only)
    assert [tuple(row.values()) for batch in batches for row in batch.to_pylist()] == sorted(
        (rider, time, other_ids.count(rider)) for rider, time, _ in wanted
    )
    whole = [rider for batch in batches for rider in set(batch["rider_id"].to_pylist())]
    assert len(whole) == len(set(whole))


@given(taps, st.integers(1, 4))
@settings(max_examples=25)
def test_a_day_is_sorted_alike_whatever_memory_it_has(db, rows, parts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rider_batches.sorting, "parts_to_fit", lambda *_: parts)
        draft = in_rider_order(db, TAPS, DAY, loaded(db, rows).select("rider_id, time, stop"), "taps")

    with connect(threads=1) as reader:
        stored = reader.sql(draft.query).select("rider_id, time, stop").fetchall()
    assert stored == sorted(rows, key=lambda row: (*row[:2], row[2] or ""))
