from datetime import datetime, timedelta

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pt_pipeline.database import connect
from pt_pipeline.store.files import Draft, arrow_types, draft_of, read_groups
from pt_pipeline.tables.schema import RIDER_ID, SERVICE_DATE, Column, Table
from pt_pipeline_tests.support import DAY

TIMES = [Column(name, "TIMESTAMP", "") for name in ("first", "second", "third")]
COLUMNS = [SERVICE_DATE, RIDER_ID, Column("stop", "VARCHAR", ""), *TIMES]
RIDES = Table("rides", about="", group="", period="day", row="", columns=COLUMNS, group_rows=3)
NAMES = [column.name for column in COLUMNS]

times = st.none() | st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1))
stops = st.sampled_from([None, "", "A", "it's", "서울"])
rides = st.lists(st.tuples(st.just(DAY), st.integers(0, 2**64 - 1), stops, times, times, times), max_size=10)


@pytest.fixture(scope="module")
def db():
    with connect(threads=1) as db:
        yield db


def as_arrow(db, rows):
    return pa.Table.from_pylist([dict(zip(NAMES, row, strict=True)) for row in rows], arrow_types(db, RIDES))


@given(rides)
@settings(max_examples=40)
def test_sql_and_arrow_both_read_back_what_was_written_and_in_order_of_rider(db, rows):
    draft = draft_of(db, RIDES, db.from_arrow(as_arrow(db, rows)), DAY)
    groups = read_groups(RIDES, draft.path, arrow_types(db, RIDES))
    read = [tuple(row.values()) for group in groups for row in group.to_pylist()]

    assert (
        sorted(db.sql(draft.query).fetchall(), key=repr) == sorted(read, key=repr) == sorted(rows, key=repr)
    )
    assert [row[1] for row in read] == sorted(row[1] for row in rows)


def test_the_same_rows_give_the_same_bytes_in_any_batches(db):
    start = datetime(2019, 5, 6, 8)
    rows = as_arrow(db, [(DAY, n, "AB"[n % 2], start + timedelta(minutes=n), None, start) for n in range(10)])
    whole, cut = (
        Draft(db, RIDES, DAY).fill(batches, 2) for batches in ([rows], [rows[:1], rows[1:8], rows[8:]])
    )

    assert whole.path.read_bytes() == cut.path.read_bytes()


def test_a_column_that_a_file_lacks_is_read_as_empty(db):
    draft = Draft(db, RIDES, DAY).fill([as_arrow(db, [(DAY, 7, "A", None, None, None)])], 1)
    [group] = read_groups(RIDES, draft.path, pa.schema({"rider_id": pa.uint64(), "added": pa.int32()}))

    assert group.to_pylist() == [{"rider_id": 7, "added": None}]
