import pandas as pd
import pytest

from pt_pipeline.orchestration.assets import raw

HEADER = "service_date,route_id,stop_id,boardings\n"


def counts_of(agency):
    agency.build(raw.boarding_counts, raw.row_ledger)
    return agency.rows(
        "select day(service_date), route_id, stop_id, boardings from boarding_counts order by all"
    )


def test_a_files_rows_for_one_place_and_day_add_up(agency):
    rows = '2019-05-06,7,,10\n2019-05-06,7,,10\n2019-05-06,,A,"1,250"\n2019-05-06,,,1270\n2019-05-07,7,,-1\n'
    agency.land("counts/may.csv", HEADER + rows)
    assert counts_of(agency) == [(6, "7", None, 20), (6, None, "A", 1250)]
    assert agency.ledger() == {"kept": 3, "missing_route_id": 1, "bad_boardings": 1}


def test_a_later_file_corrects_a_count_and_a_copy_changes_nothing(agency):
    first = HEADER + "2019-05-06,7,,10\n2019-05-06,7,,5\n2019-05-07,7,,30\n"
    path = agency.land("counts/may.csv", first)
    agency.receive()
    path.unlink()
    agency.land("counts/mended.csv", HEADER + "2019-05-06,7,,18\n")
    agency.receive()
    agency.land("counts/again.csv", first.replace("\n", "\r\n"))
    assert counts_of(agency) == [(6, "7", None, 18), (7, "7", None, 30)]
    assert agency.ledger() == {"kept": 2, "superseded": 2, "duplicate": 3}


def test_a_block_maps_the_columns(agency):
    agency.configure('[[counts]]\ncolumns = { service_date = "Day", stop_id = "Gate", boardings = "In" }')
    agency.land("counts/gates.csv", "Day;Gate;In\n13/05/2019;A;12,5\n")
    assert counts_of(agency) == [(13, None, "A", 12.5)]


@pytest.mark.parametrize(
    ("zone", "dates"),
    [
        ("Asia/Shanghai", [pd.Timestamp("2019-05-06", tz="Asia/Shanghai")]),
        ("America/New_York", [pd.Timestamp("2019-05-06", tz="UTC")]),
        ("America/New_York", pd.date_range("2019-05-06 19:00", periods=3, freq="h", tz="America/New_York")),
        ("Asia/Shanghai", ["2019-05-06T00:00:00+09:00"]),
    ],
    ids=["local midnight", "midnight in UTC", "hours across midnight in UTC", "midnight with an offset"],
)
def test_a_date_with_a_zone_keeps_its_day(agency, zone, dates):
    agency.configure(f'timezone = "{zone}"')
    counts = pd.DataFrame({"service_date": dates, "route_id": "7", "boardings": 1})
    agency.land("counts/may.parquet", counts.to_parquet())
    assert counts_of(agency) == [(6, "7", None, len(dates))]
