import gzip
import io
from datetime import date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pt_pipeline.ingest.formats import delimited
from pt_pipeline_tests.ingest.agency import RIDES, ride, workbook, zipped

CLEAN = "vehicle_id,time,lat,lon\n007,2019-05-06 08:00:00,39.5,116.25\n008,2019-05-06 08:00:30,39.75,116.5\n"
FIXES = [
    ("007", datetime(2019, 5, 6, 8), 39.5, 116.25),
    ("008", datetime(2019, 5, 6, 8, 0, 30), 39.75, 116.5),
]
FIX = "vehicle_id, time, lat, lon"
HEADER, *LINES = CLEAN.splitlines(keepends=True)

SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "a BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "mixed line ends, none at the end": CLEAN.replace("\n", "\r\n", 1).replace("25\n", "25\r").strip(),
    "header in words": "Vehicle ID , TIME,Latitude,Longitude\n" + "".join(LINES),
    "a heading on two lines": CLEAN.replace("vehicle_id", '"vehicle\nid"'),
    "title rows": "Positions, May\nExported;by;night;job;7\n\n" + CLEAN,
    "blank rows": HEADER + "\n" + LINES[0] + "   \n,,,\n" + LINES[1] + "\n\n",
    "quotes and spaces": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "padded cells": CLEAN.replace("007", "\t007\0").replace("008", "008\u3000"),
    "ids guarded from a spreadsheet": CLEAN.replace("007", '="007"').replace("008", "'008"),
    "a separator after each row": HEADER + "".join(LINES).replace("\n", ",\n"),
    "a separator after the header": CLEAN.replace("lon\n", "lon,\n"),
    "full-width digits": CLEAN.replace("39.5", "３９．５"),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_reads_the_same_however_it_was_saved(agency, text):
    assert agency.read("gps/fixes.csv", text, FIX) == FIXES


@pytest.mark.parametrize(
    ("name", "content"),
    [("fixes.CSV.GZ", gzip.compress(CLEAN.encode())), ("fixes.zip", zipped({"may/fixes.csv": CLEAN}))],
    ids=["gzip", "zip"],
)
def test_packed_text_is_read(agency, name, content):
    assert agency.read(f"gps/{name}", content, FIX) == FIXES


def test_parquet_types_become_the_same_values_as_text(agency):
    columns = {
        "vehicle_id": [123456789012.0, None],
        "time": pa.array([datetime(2019, 5, 6)] * 2, pa.timestamp("ns", "UTC")),
        "lat": [39.5, 39.5],
        "lon": [116.0, 116.0],
        "extras": [[1], [2]],
    }
    pq.write_table(pa.table(columns), data := io.BytesIO())
    assert agency.read("gps/fixes.parquet", data.getvalue(), f"outcome, {FIX}") == [
        (None, "123456789012", datetime(2019, 5, 6, 8), 39.5, 116),
        ("missing_vehicle_id", None, None, None, None),
    ]


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns(agency):
    answers = [
        ["Survey"],
        [],
        [None, "Card ID", "is_commuter", "survey_date"],
        [None, 77, "Yes", date(2019, 5, 6)],
    ]
    content = workbook(notes=[["Read me"]], answers=answers)
    assert agency.read("survey/s.xlsx", content, "row, rider_id, is_commuter, survey_date") == [
        (4, agency.rider_id("77"), True, date(2019, 5, 6))
    ]


def test_two_sheets_with_the_columns_need_a_choice(agency):
    wave = [["card_id", "is_commuter", "survey_date"], ["1", "no", "2019-05-06"]]
    agency.land("survey/s.xlsx", workbook(May=wave, June=wave))
    assert "May and June have the same columns. Set sheet in the [[survey]] block" in agency.failure()
    assert not agency.configure('[[survey]]\nsheet = "June"').receive().failures()


def test_ids_keep_their_zeros_and_digits_but_not_a_floats_point(agency):
    cards = ["0012", "12", "12.0", "98765432109876543210", "98765432109876543211"]
    found = agency.read("afc/a.csv", RIDES + "".join(ride(card, "A 08:00") for card in cards), "rider_id")
    assert found == [agency.rider_id(card.removesuffix(".0")) for card in cards]
    assert len(set(found)) == 4


def test_a_card_number_that_a_spreadsheet_rounded_is_not_a_rider(agency):
    text = RIDES + ride("1.23457E+17", "A 08:00") + ride("12E45", "A 08:00")
    assert agency.read("afc/a.csv", text, "outcome") == ["bad_card_id", None]


def test_spellings_of_nothing_are_empty(agency):
    stops = ["NA", "NULL", " n/a", "-", "", "Main\xa0Street"]
    text = "card_id,board_time,board_stop\n" + "".join(f"1,2019-05-06 08:00,{stop}\n" for stop in stops)
    assert agency.read("afc/a.csv", text, "board_stop") == [None] * 5 + ["Main Street"]


def test_weights_may_have_their_thousands_grouped(agency):
    weights = ["1,250.5", "1.250,5", "1\xa0250,5", "1,250", "1,25"]
    text = "card_id,is_commuter,survey_date,weight\n" + "".join(
        f'1,y,2019-05-06,"{one}"\n' for one in weights
    )
    assert agency.read("survey/s.csv", text, "weight") == [1250.5, 1250.5, 1250.5, 1250, 1.25]


@pytest.mark.parametrize(
    ("weights", "values"),
    [
        (["2.000", "0,75", "1,125"], [2000, 0.75, 1.125]),
        (["2,000", "0.75", "1.125"], [2000, 0.75, 1.125]),
        (["2.000", "1.125"], [2, 1.125]),
    ],
    ids=["decimal commas", "decimal points", "no commas"],
)
def test_a_columns_other_weights_say_which_mark_groups_thousands(agency, weights, values):
    text = "card_id;is_commuter;survey_date;weight\n" + "".join(f"1;y;2019-05-06;{one}\n" for one in weights)
    assert agency.read("survey/s.csv", text, "weight") == values


def test_a_file_without_a_header_can_be_given_one(agency):
    agency.configure('[[gps]]\nheader = ["vehicle_id", "time", "lat", "lon"]')
    assert agency.read("gps/fixes.csv", "".join(LINES), FIX) == FIXES


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_another_encoding_needs_its_setting(agency, encoding):
    content = CLEAN.replace("007", "京A").encode(encoding)
    agency.land("gps/fixes.csv", content)
    assert "landing/gps/fixes.csv: its text is not in the encoding" in agency.failure()
    assert "Set encoding in the [[gps]] block" in agency.failure()
    agency.configure(f'[[gps]]\nencoding = "{encoding}"')
    assert agency.read("gps/fixes.csv", content, "vehicle_id") == ["京A", "008"]


@pytest.mark.parametrize("block_characters", [90, 130, 10_000])
def test_stray_quotes_cost_one_row_each_and_rows_keep_their_line(agency, monkeypatch, block_characters):
    monkeypatch.setattr(delimited, "CHUNK_CHARACTERS", block_characters)
    stops = ["A", '"B', "C", 'D"', '"two\nlines"', "too,many", '"E, east"', '"F']
    text = "card_id,board_stop,board_time\n" + "".join(f"1,{stop},2019-05-06 08:00\n" for stop in stops)
    assert agency.read("afc/a.csv", text, "row, coalesce(board_stop, detail)") == [
        (2, "A"),
        (3, "a quote is not closed"),
        (4, "C"),
        (5, 'D"'),
        (6, "two lines"),
        (8, "4 cells instead of 3"),
        (9, "E, east"),
        (10, "a quote is not closed"),
    ]


REFUSED = {
    "a.csv": ("", "it is empty"),
    "long.csv": (CLEAN + "x" * 300_000, "raise ingest.max_line_kb"),
    "cut.csv.gz": (gzip.compress(CLEAN.encode())[:-20], "cut short"),
    "a.parquet": (CLEAN, "not what its extension says"),
    "a.xlsx": (zipped({"a": "b"}), "not a whole xlsx workbook"),
    "a.xls": (CLEAN, "not a whole xls workbook"),
    "a.json": (CLEAN, "Save it as CSV"),
    "two.zip": (
        zipped({"a.csv": CLEAN, "b.csv": CLEAN.replace("lon", "x")}),
        "a.csv and b.csv have different",
    ),
    "mixed.zip": (zipped({"a.csv": CLEAN, "b.parquet": CLEAN}), "in b.parquet, it is damaged"),
    "deep.zip": (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.csv": CLEAN})})})}), "3 deep"),
    "twice.csv": (CLEAN.replace("\n", ",lat\n"), 'two columns called "lat"'),
    "other.csv": (CLEAN.replace("vehicle_id", "bus"), "no column for vehicle_id. Its columns are bus, time"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_read_says_why(agency, name):
    content, reason = REFUSED[name]
    agency.land(f"gps/{name}", content)
    assert reason in agency.failure()


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip"])
def test_an_archive_that_unpacks_past_the_limit_is_refused(agency, name):
    text = CLEAN * 200
    agency.land(f"gps/{name}", zipped({"a.csv": text}) if name == "a.zip" else gzip.compress(text.encode()))
    assert "raise ingest.max_unpacked_gb" in agency.configure("ingest.max_unpacked_gb = 1e-5").failure()
    assert not agency.configure("").receive().failures()


@pytest.mark.parametrize("name", ["feed.zip", "stops.csv.gz"])
def test_an_archive_far_larger_inside_than_out_is_refused(agency, name):
    bomb = (
        zipped({"stops.txt": bytes(65_000_000)}) if name == "feed.zip" else gzip.compress(bytes(10**6)) * 200
    )
    agency.land(f"network/{name}", bomb)
    assert "100 times its size" in agency.failure()
