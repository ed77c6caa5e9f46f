import csv
import json

import pytest

from pt_pipeline.database import scalar
from pt_pipeline.errors import UsageError
from pt_pipeline.report.export import export_table
from pt_pipeline.riders import define_rider_id
from pt_pipeline.tables.raw import STOPS, SURVEY
from pt_pipeline.tables.results import COMMUTER_FLOWS, RIDER_SEGMENTS
from pt_pipeline_tests.report.month import SCRIPT, flow
from pt_pipeline_tests.support import load

KEY = "key"


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def look_up(db, tmp_path):
    """Export rider_segments for a list saved as these bytes."""
    define_rider_id(db, KEY)
    segments = {"00123": "commuter", "456": "student", "ABCDEF": "senior", "999": "staff"}
    rows = [
        {"rider_id": str(scalar(db, "select rider_id_of(?)", card)), "segment": segment}
        for card, segment in segments.items()
    ]
    load(db, RIDER_SEGMENTS, rows)

    def export(saved):
        (tmp_path / "cards.csv").write_bytes(saved)
        export_table(db, RIDER_SEGMENTS, tmp_path / "out.csv", tmp_path / "cards.csv", KEY)
        return [(row["card_id"], row["is_found"], row["segment"]) for row in read_csv(tmp_path / "out.csv")]

    return export


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        *((name, "'" + name) for name in ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", " =1"]),
        *((name, name) for name in ["-1", SCRIPT, 'A, "B"\nC', "동탄역", "人民广场"]),
    ],
)
def test_a_stops_name_stays_text_in_a_spreadsheet(db, tmp_path, name, cell):
    load(db, STOPS, [{"stop_id": "007", "name": name, "lon": -77.5}])
    assert export_table(db, STOPS, tmp_path / "stops.CSV", None, KEY) == 1
    [row] = read_csv(tmp_path / "stops.CSV")
    assert (row["stop_id"], row["name"], row["lon"]) == ("007", cell, "-77.5")


def test_an_empty_csv_has_its_header_and_the_mark_that_excel_needs(db, tmp_path):
    load(db, STOPS)
    assert export_table(db, STOPS, tmp_path / "it's new" / "stops.csv", None, KEY) == 0
    assert (tmp_path / "it's new" / "stops.csv").read_bytes().startswith(b"\xef\xbb\xbfstop_id,name,")


def test_nested_values_are_json_in_a_csv(db, tmp_path):
    load(db, SURVEY, [{"answers": "{age=30}"}])
    export_table(db, SURVEY, tmp_path / "survey.csv", None, KEY)
    assert json.loads(read_csv(tmp_path / "survey.csv")[0]["answers"]) == {"age": "30"}


def test_parquet_holds_the_table_unchanged_and_in_order(db, tmp_path):
    load(db, STOPS, [{"stop_id": "B", "name": "=1+1"}, {"stop_id": "A", "lat": 1.5}])
    assert export_table(db, STOPS, tmp_path / "stops.parquet", None, KEY) == 2
    written = db.read_parquet(str(tmp_path / "stops.parquet")).fetchall()
    assert written == db.sql("from stops order by stop_id").fetchall()


def test_flows_are_lines_from_home_to_work_and_still_add_up(db, tmp_path):
    load(db, COMMUTER_FLOWS, [flow(21), {"kind": "suppressed", "commuters": 15}])
    assert export_table(db, COMMUTER_FLOWS, tmp_path / "flows.geojson", None, KEY) == 2
    line, rest = json.loads((tmp_path / "flows.geojson").read_bytes())["features"]
    assert line["geometry"] == {"type": "LineString", "coordinates": [[127.0, 37.2], [127.1, 37.25]]}
    assert (rest["geometry"], rest["properties"]["commuters"]) == (None, 15)


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param("456\n00123\n123\n", id="bare"),
        pytest.param("\ufeffCard_ID\r\n456\r\n\r\n 00123 \r\n123\r\n456", id="mark, blanks and a repeat"),
        pytest.param('卡号\n"456"\n"00123"\n"123"\n', id="another heading"),
        pytest.param("456,,\n,,\n00123,,\n123,,\n", id="empty columns"),
        pytest.param("\ufeffcard_id;name\n456;x\n00123;y\n123;z\n", id="semicolons"),
        pytest.param("name,card_id\nx,456\ny,00123\nnone\nz,123\n", id="other columns"),
    ],
)
def test_every_listed_card_is_accounted_for_in_the_lists_order(look_up, saved):
    assert look_up(saved.encode()) == [
        ("456", "true", "student"),
        ("00123", "true", "commuter"),
        ("123", "false", ""),
    ]


def test_a_first_card_without_digits_is_not_taken_for_a_heading(look_up):
    assert [card for card, *_ in look_up(b"ABCDEF\n456\n")] == ["ABCDEF", "456"]
    assert [card for card, *_ in look_up(b"UVWXYZ\nABCDEF\n")] == ["UVWXYZ", "ABCDEF"]


@pytest.mark.parametrize(
    ("saved", "cure"),
    [
        (b"456\n\n1.23457E+15\n", "line 3: a spreadsheet has rounded"),
        (b"456,00123\n", "several columns"),
        ("456\n".encode("utf-16"), "CSV UTF-8"),
        (b"card_id\n\n", "lists no cards"),
        (b"123\n", "leading zeros"),
    ],
)
def test_an_unusable_list_is_refused_without_quoting_a_card(look_up, tmp_path, saved, cure):
    with pytest.raises(UsageError, match=cure) as refusal:
        look_up(saved)
    assert not {"456", "123"} & set(str(refusal.value).split())
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("out", "cards", "cure"),
    [
        ("stops.xls", None, r"\.csv, \.parquet"),
        ("stops.omx", None, "only for od_matrix"),
        ("stops.csv", "cards.csv", "no rows by rider"),
        ("cards.csv", "cards.csv", "is the list of cards"),
        ("folder.csv", None, "could not be written"),
    ],
)
def test_a_wrong_request_names_the_cure(db, tmp_path, out, cards, cure):
    load(db, STOPS)
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(UsageError, match=cure):
        export_table(db, STOPS, tmp_path / out, cards and tmp_path / cards, KEY)


def test_a_failed_export_leaves_the_old_file_and_nothing_else(db, tmp_path):
    (tmp_path / "stops.csv").write_text("last week's")
    db.execute(
        "create view stops as select if(range < 5000, 'A', error('broken')) as stop_id from range(9999)"
    )
    with pytest.raises(Exception, match="broken"):
        export_table(db, STOPS, tmp_path / "stops.csv", None, KEY)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"stops.csv": "last week's"}
