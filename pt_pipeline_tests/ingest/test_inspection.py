import io
import tomllib

import pytest
from pydantic import ValidationError
from rich.console import Console

from pt_pipeline.cli.inspection import inspect_file
from pt_pipeline.ingest.formats import delimited
from pt_pipeline_tests.ingest.agency import RIDES, ride, zipped

CARD = "7310094412"


def inspected(path, settings=None, root=None):
    output = io.StringIO()
    return inspect_file(path, settings, None, Console(file=output, width=100), root), output.getvalue()


def block_for(agency, name, content):
    _, shown = inspected(agency.land(name, content), agency.settings, agency.root)
    return shown.partition("each ? in it:\n")[2]


def columns_of(block):
    [section] = tomllib.loads(block).values()
    return (section[0] if isinstance(section, list) else section)["columns"]


def test_a_readable_file_is_shown_without_its_cards_and_nothing_is_written(tmp_path):
    path = tmp_path / "may.csv"
    path.write_text(RIDES + ride(CARD, "[red]Mill 08:00") + ride(CARD, "A 09:00", mode="taxi"))
    is_readable, shown = inspected(path)
    assert is_readable
    assert all(
        text in shown for text in ("[red]Mill", "2019-05-06 08:00:00", 'unknown_mode: "taxi" in row 3')
    )
    assert CARD not in shown
    assert list(tmp_path.iterdir()) == [path]


def test_the_suggested_block_reads_the_file(agency):
    text = f"Card No;Tap Date;Clock;Station;Action\n{CARD};2019-05-06;08:00;A;Entry\n"
    text += f"{CARD};2019-05-06;08:20;B;Exit\n"
    path = agency.land("afc/metro_2019-05.csv", text)
    is_readable, shown = inspected(path, agency.settings)
    assert not is_readable
    assert 'files = "metro*.csv"' in shown
    assert agency.configure(shown[shown.index("[[afc]]\n") :]).build().rides() == ["A 08:00 > B 08:20"]
    assert inspected(path, agency.settings)[0]


def test_the_source_is_guessed_from_the_columns(tmp_path):
    (tmp_path / "a.csv").write_text("Bus No,GPS time,Lat,Long\n1,2019-05-06 08:00,1,2\n")
    (tmp_path / "b.zip").write_bytes(zipped({"stops.txt": "stop_id,stop_lat,stop_lon\nA,1,2\n"}))
    assert '[gps.columns]\nvehicle_id = "Bus No"' in inspected(tmp_path / "a.csv")[1]
    assert "is a GTFS feed" in inspected(tmp_path / "b.zip")[1]


def test_a_file_without_a_header_is_offered_one(tmp_path):
    (tmp_path / "a.csv").write_text(ride(CARD, "A 08:00"))
    _, shown = inspected(tmp_path / "a.csv")
    assert 'header = ["column_1"' in shown
    assert CARD not in shown


def test_a_row_number_is_no_stop_and_an_hour_joins_its_date(agency):
    rows = "".join(f"{n},{500 + n},7,{7 + n},25/03/2019\n" for n in range(2))
    block = block_for(agency, "afc/a.csv", "id,id_tarjeta,id_linea,hora,fecha\n" + rows)
    assert agency.configure(block).build().rides() == ["? 07:00 > ? ?", "? 08:00 > ? ?"]


def test_two_stops_in_a_row_make_it_a_ride(agency):
    block = block_for(agency, "afc/a.csv", "交易时间,卡号,上车站点,下车站点\n2019/5/6 8:10:00,77,1,5\n")
    assert agency.configure(block).build().rides() == ["1 08:10 > 5 ?"]


TIMES = {
    "not the feed's": ("feed_timestamp,start_time,fix_ts", "1557144305,07:55:00,1557144300", "fix_ts"),
    "not a date": ("gps_date,logged", "2019-05-06 00:00:00,2019-05-06 08:00:00", "logged"),
    "not a duration": ("idle_time,when", "35,2019-05-06 08:00:00", "when"),
    "either of two": ("time_a,time_b", "2019-05-06 08:00,2019-05-06 08:01", "?"),
    "none": ("serial,gps_time", "1557144300,soon", "?"),
    "only a clock": ("date,time", "2019-05-06,08:00", {"sql": """"date" || ' ' || "time\""""}),
}


@pytest.mark.parametrize(("names", "cells", "expected"), TIMES.values(), ids=TIMES)
def test_a_time_is_suggested_only_where_one_column_holds_it(agency, names, cells, expected):
    block = block_for(agency, "gps/a.csv", f"vehicle_id,lat,lon,{names}\n1,2,3,{cells}\n")
    assert columns_of(block)["time"] == expected


def test_gates_and_buses_in_one_file_are_told_apart(agency):
    text = "card_no,deal_date,deal_type,car_no,station\n"
    text += "1,2019-05-06 08:00,Metro entry,G1,Mill\n1,2019-05-06 08:20,Metro exit,G2,Park\n"
    text += "".join(f"{card},2019-05-06 09:00,Bus,V1,M7\n" for card in range(2, 6))
    agency.configure(block_for(agency, "afc/a.csv", text)).build()
    assert agency.rides() == ["Mill 08:00 > Park 08:20"] + ["? 09:00 > ? ?"] * 4
    assert set(agency.rows("select mode, route_id, vehicle_id from raw_afc")) == {
        ("metro", None, None),
        ("bus", "M7", "V1"),
    }


def test_an_operators_name_is_not_a_mode(agency):
    block = block_for(agency, "afc/a.csv", "card,time,agency\n1,2019-05-06 08:00,Metro\n")
    assert columns_of(block) == {"card_id": "card"}


def test_gates_that_charge_on_leaving_are_a_question(agency):
    taps = ["1,08:00,L1-Mill,0.00", "1,08:20,L2-Park,3.00", "2,09:00,L1-Park,0.00", "2,09:20,L1-Mill,4.00"]
    text = "day,card,clock,station,fare\n" + "".join(f"2019-05-06,{tap}\n" for tap in taps)
    answered = block_for(agency, "afc/a.csv", text).replace('"?"', '"on"', 1).replace('"?"', '"off"')
    assert agency.configure(answered).build().rides() == [
        "Mill 08:00 > Park 08:20",
        "Park 09:00 > Mill 09:20",
    ]


def test_every_code_is_asked_for_and_must_be_answered(agency, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_CHARACTERS", 500)
    codes = [500] * 100 + list(range(200, 220))
    text = "card_id,board_time,mode_code\n" + "".join(f"1,2019-05-06 08:00,{code}\n" for code in codes)
    block = block_for(agency, "afc/a.csv", text)
    assert columns_of(block)["mode"]["values"] == dict.fromkeys(map(str, codes), "?")
    with pytest.raises(ValidationError, match=r'mode cannot be "[?]"'):
        agency.configure(block)


def test_a_stop_lists_ids_are_those_that_the_fares_use_or_else_a_question(agency):
    stops = "national_id,reader_code,stop_name,lat,lon\n901,A,Mill,1,2\n902,B,Park,1,3\n"
    assert columns_of(block_for(agency, "network/s.csv", stops))["stop_id"] == "?"
    agency.land("afc/a.csv", RIDES + ride(CARD, "A 08:00", "B 08:20"))
    assert columns_of(block_for(agency, "network/s.csv", stops))["stop_id"] == "reader_code"


def test_coordinates_that_are_not_degrees_are_a_question_that_stops_the_file(agency):
    block = block_for(agency, "gps/a.csv", "bus,time,y,x\n1,2019-05-06 08:00,31250000,121.5\n")
    assert columns_of(block) == {"vehicle_id": "bus", "lat": {"sql": "?"}, "lon": "x"}
    assert "sql" in agency.configure(block).failure()


@pytest.mark.parametrize(
    ("content", "setting"),
    [("card,when\n1,03/04/2019 08:00\n", "time_format"), ("卡号,时间\n".encode("gbk"), "encoding")],
)
def test_a_setting_that_the_file_does_not_settle_is_a_question(agency, content, setting):
    assert tomllib.loads(block_for(agency, "afc/a.csv", content))["afc"][0][setting] == "?"


@pytest.mark.parametrize("card", [CARD, "QXZ-WPK"])
def test_a_card_is_not_printed_from_any_column_or_the_files_name(agency, card):
    text = f"card_id,board_time,board_stop,mode\n{card},2019-05-06 08:00,{card},bus\n"
    _, shown = inspected(agency.land(f"afc/{card}.csv", text + f"1,2019-05-06 08:00,A,{card}\n"))
    assert "board_stop" in shown
    assert card not in shown
