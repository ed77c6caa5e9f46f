import io
from datetime import date, datetime, time
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

NOON = datetime(2019, 5, 6, 12)


def parquet(columns, **options):
    pq.write_table(pa.table(columns), data := io.BytesIO(), **options)
    return data.getvalue()


def as_spark_writes(columns):
    return parquet(columns, use_deprecated_int96_timestamps=True, store_schema=False)


def test_decimals_are_the_ids_and_numbers_that_text_would_give(agency):
    def decimals(*values):
        return pa.array(map(Decimal, values), pa.decimal128(38, 10))

    columns = {
        "card_id": decimals("12345678901234567890", "100"),
        "vehicle_id": decimals("1200", "0"),
        "route_id": decimals("7.5", "10.05"),
        "board_time": decimals("20190506120000", "20190506120000"),
    }
    assert agency.read("afc/a.parquet", parquet(columns), "rider_id, vehicle_id, route_id, time") == [
        (agency.rider_id("12345678901234567890"), "1200", "7.5", NOON),
        (agency.rider_id("100"), "0", "10.05", NOON),
    ]


def test_int96_times_need_their_zone(agency):
    content = as_spark_writes({"card_id": ["1"], "board_time": [NOON], "alight_time": [datetime(9999, 1, 1)]})
    agency.land("afc/a.parquet", content)
    assert "INT96 times, which do not say their zone. Set timezone in the [[afc]]" in agency.failure()
    agency.configure('[[afc]]\ntimezone = "UTC"')
    assert agency.read("afc/a.parquet", content, "time, alight_time") == [(datetime(2019, 5, 6, 20), None)]


def test_columns_that_are_not_used_may_hold_anything(agency):
    columns = {
        "card_id": ["1", "2"],
        "board_time": ["2019-05-06 12:00"] * 2,
        "loaded": [NOON, None],
        "geometry": [b"\x01\x01\x00\x00\x00\xff\xfe", b""],
        "waited": pa.array([5, 6], pa.duration("s")),
        "fares": [{"paid": 2}, None],
        "nothing": pa.nulls(2),
    }
    assert agency.read("afc/a.parquet", as_spark_writes(columns), "time") == [NOON] * 2


@pytest.mark.parametrize(
    ("cards", "spelled"),
    [
        (pa.array([b"0041", b"\x04\xa2\xff"]), ["0041", "04A2FF"]),
        (pa.array(["a", "b"]).dictionary_encode(), ["a", "b"]),
        (pa.array([UUID(int=255).bytes], pa.uuid()), [str(UUID(int=255))]),
    ],
    ids=["bytes", "categories", "uuids"],
)
def test_cards_of_any_type_are_read_as_text(agency, cards, spelled):
    content = parquet({"card_id": cards, "board_time": [NOON] * len(cards)})
    assert agency.read("afc/a.parquet", content, "rider_id") == list(map(agency.rider_id, spelled))


def test_a_date_and_a_clock_can_be_joined(agency):
    agency.configure("""[[afc]]\ncolumns.board_time.sql = "day || ' ' || clock" """)
    content = parquet({"card_id": [1], "day": [date(2019, 5, 6)], "clock": [time(12)]})
    assert agency.read("afc/a.parquet", content, "time") == [NOON]
