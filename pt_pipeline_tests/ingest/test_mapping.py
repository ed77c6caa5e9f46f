import pytest
from pydantic import ValidationError

from pt_pipeline.orchestration.assets import raw
from pt_pipeline_tests.ingest.agency import RIDES, ride, workbook


def test_a_code_takes_its_meaning_or_the_default_or_is_named(agency):
    agency.configure("""[[afc]]
        columns.mode = { column = "kind", values = { M = "metro", topup = "skip" } }
        columns.card_type = { column = "fare", values = { 2 = "student" }, default = "other" }""")
    rows = ["m,2", "M,9", "Topup,2", "taxi,2"]
    text = "card_id,board_time,kind,fare\n" + "".join(f"1,2019-05-06 08:00,{row}\n" for row in rows)
    assert agency.read("afc/a.csv", text, "coalesce(mode, outcome), coalesce(card_type, detail)") == [
        ("metro", "student"),
        ("metro", "other"),
        ("filtered", "Topup"),
        ("unknown_mode", "taxi"),
    ]


def test_rows_that_where_drops_or_fails_on_are_counted_apart(agency):
    agency.configure('[[afc]]\nwhere = "fare_paid::double >= 0 -- refunds are negative"')
    text = "card_id,board_time,Fare Paid\n" + "".join(
        f"1,2019-05-06 08:00,{fare}\n" for fare in ("2", "-2", "x")
    )
    assert agency.read("afc/a.csv", text, "outcome") == [None, "filtered", "bad_where"]


def test_sql_that_names_no_column_of_the_file_fails_it(agency):
    agency.configure('[[afc]]\ncolumns.mode.sql = "lower(nothing)"').land(
        "afc/a.csv", RIDES + ride(1, "A 08:00")
    )
    assert "the sql or where in the [[afc]] block of pipeline.toml cannot be run" in agency.failure()


def test_a_file_is_read_with_the_first_block_whose_columns_it_has(agency):
    agency.configure("""
        [[afc]]
        columns = { card_id = "chip", mode = { default = "tram" } }
        [[afc]]
        columns = { card_id = "ticket", mode = { default = "ferry" } }""")
    assert agency.read("afc/a.csv", "ticket,board_time\n1,2019-05-06 08:00\n", "mode") == ["ferry"]


def test_without_a_mode_only_taps_at_gates_are_metro(agency):
    text = "card_id,time,event,vehicle_id\n1,2019-05-06 08:00,in,\n1,2019-05-06 09:00,in,V1\n"
    assert agency.read("afc/a.csv", text, "mode") == ["metro", "bus"]
    assert agency.read("afc/b.csv", "card_id,time\n1,2019-05-06 08:00\n", "mode") == ["bus"]


@pytest.mark.parametrize(
    ("toml", "complaint"),
    [
        ('columns.card = "x"', "card is not a field"),
        ('columns.mode.values.x = "taxi"', 'mode cannot be "taxi"'),
        ('columns.mode = { column = "a", sql = "b" }', "either column or sql"),
        ('layout = "rides"\ncolumns.time = "t"', 'time is a field of layout "taps"'),
        ('layout = "taps"\ncolumns.board_time = "t"', 'board_time is a field of layout "rides"'),
        ('encoding = "klingon"', "not an encoding"),
        ('timezone = "Mars"', "not a time zone"),
    ],
)
def test_a_wrong_block_is_refused(agency, toml, complaint):
    with pytest.raises(ValidationError, match=complaint):
        agency.configure(f"[[afc]]\n{toml}")


def test_survey_cards_get_back_the_zeros_that_a_spreadsheet_dropped(agency):
    before = agency.receive().token("survey")
    agency.land("afc/a.csv", RIDES + ride("00012345", "A 08:00"))
    assert agency.receive().token("survey") != before
    answers = [["card_id", "is_commuter", "survey_date", "age"], [12345, 1, "2019-05-06", 34.0]]
    agency.land("survey/s.xlsx", workbook(answers=answers))
    assert agency.build(raw.survey).rows("select rider_id, is_commuter, answers from survey") == [
        (agency.rider_id("00012345"), True, {"age": "34"})
    ]


def test_a_corrected_questionnaire_replaces_the_first(agency):
    header = "card_id,is_commuter,survey_date\n"
    agency.land("survey/a.csv", header + "1,no,2019-05-06\n2,no,2019-05-06\n")
    agency.receive()
    agency.land("survey/b.csv", header + "1,yes,2019-05-06\n2,no,2019-05-06\n")
    agency.build(raw.survey, raw.row_ledger)
    assert sorted(agency.rows("select is_commuter from survey")) == [(False,), (True,)]
    assert agency.ledger() == {"kept": 2, "superseded": 1, "duplicate": 1}


def test_projected_coordinates_become_degrees(agency):
    agency.configure('[stops]\ncrs = "EPSG:32631"\ncolumns = { lon = "x", lat = "y" }')
    rows = "stop_id;x;y\nA;500000,0;4982950.4\nB;0;0\nC;;\nD;far;4982950\n"
    found = agency.read("network/stops.csv", rows, "round(lat, 5), round(lon, 5), outcome")
    # The zone's central meridian is 3 degrees east, and 45 degrees north lies 4,982,950.4 m up it.
    assert found == [(45, 3, None), (None, None, None), (None, None, None), (None, None, "bad_lat")]
