from datetime import datetime

import pytest

EVENING = datetime(2019, 5, 6, 20, 5)


def times_of(agency, *cells):
    text = "card_id;board_time\n" + "".join(f"1;{cell}\n" for cell in cells)
    return agency.read("afc/a.csv", text, "time")


def test_year_first_times_are_read_in_any_usual_spelling(agency):
    spellings = [
        *("2019-05-06 20:05:00", "2019-05-06T20:05", "2019/5/6 20:05", "2019.05.06 20:05:00,000"),
        *("20190506200500", "201905062005", "20190506 200500", "2019年5月6日 20:05", "2019-05-06 8:05:00 PM"),
        *("6 May 2019 20:05", "May 6, 2019 8:05 pm", "06-MAY-2019 20.05.00", "43591.8368055556"),
        *("2019-05-06T12:05:00Z", "2019-05-06 12:05:00.000 UTC", "2019-05-06T17:35:00+05:30"),
        *("2019-05-06 08:05-04", "2019-05-06 11:35:00 -0030", "20190506T120500Z"),
        *("1557144300", "1557144300000", "1557144300.0"),
    ]
    assert dict(zip(spellings, times_of(agency, *spellings), strict=True)) == dict.fromkeys(
        spellings, EVENING
    )


def test_the_small_hours_may_be_written_past_24_or_as_12_am(agency):
    assert times_of(agency, "2019-05-06 24:10:00", "2019-05-07 12:10 AM") == [datetime(2019, 5, 7, 0, 10)] * 2


def test_what_is_not_surely_a_time_is_rejected(agency):
    cells = [
        "2019-05-06",
        "06-05-19 20:05",
        "2019-02-30 08:00:00",
        "2019-05-06 20:05 IST",
        "infinity",
        "20:05",
    ]
    assert times_of(agency, *cells, *["2019-05-06 20:05"] * 6) == [None] * 6 + [EVENING] * 6


@pytest.mark.parametrize(
    "cells", [("06/05/2019 20:05", "13/05/2019 08:00"), ("5/6/2019 8:05 PM", "5/13/2019 8:00 AM")]
)
def test_one_date_past_the_twelfth_settles_the_order(agency, cells):
    assert times_of(agency, *cells) == [EVENING, datetime(2019, 5, 13, 8)]


def test_an_order_that_the_file_does_not_settle_needs_time_format(agency):
    agency.land("afc/a.csv", "card_id,board_time\n1,03/04/2019 08:00\n")
    assert agency.failure() == (
        'landing/afc/a.csv: "03/04/2019" in board_time could be 3 April or 4 March. '
        'Set time_format in the [[afc]] block of pipeline.toml, for example "%d/%m/%Y %H:%M".'
    )


def test_a_file_in_both_orders_is_refused(agency):
    agency.land("afc/a.csv", "card_id,board_time\n1,13/04/2019 08:00\n1,04/14/2019 08:00\n")
    assert "has the day first" in agency.failure()


@pytest.mark.parametrize(
    ("setting", "cell"),
    [
        ('time_format = "%d/%m/%y %H:%M"', "06/05/19 20:05"),
        ('time_format = "%y%m%d%H%M"', "1905062005"),
        ('time_format = "%d/%m/%Y %H:%M %z"', "06/05/2019 14:05 +0200"),
        ('time_format = "%a %b %d %H:%M:%S %Z %Y"', "Mon May 06 20:05:00 CST 2019"),
        ('time_format = "%d/%m/%y %H:%M %Z"', "06/05/19 21:05 Asia/Seoul"),
        ('timezone = "Europe/Paris"', "2019-05-06 14:05:00 CEST"),
        ('timezone = "UTC"', "2019-05-06 12:05:00"),
    ],
)
def test_a_block_can_say_how_to_read_its_times(agency, setting, cell):
    assert times_of(agency.configure(f"[[afc]]\n{setting}"), cell) == [EVENING]


def test_a_wrong_time_format_is_named(agency):
    agency.configure('[[afc]]\ntime_format = "%Q"').land("afc/a.csv", "card_id,board_time\n1,x\n")
    assert "time_format in the [[afc]] block of pipeline.toml is wrong" in agency.failure()


def test_alighting_times_that_are_placeholders_early_or_past_midnight(agency):
    alightings = ["0000-00-00 00:00:00", "1970-01-01 00:00:00", "2019-05-06 23:40", "2019-05-06 00:10"]
    text = "card_id,board_time,alight_time\n" + "".join(f"1,2019-05-06 23:50,{one}\n" for one in alightings)
    assert agency.read("afc/a.csv", text, "outcome, alight_time") == [
        (None, None),
        (None, None),
        ("alights_before_boarding", None),
        (None, datetime(2019, 5, 7, 0, 10)),
    ]


def test_a_zone_may_be_named_in_full_or_by_a_local_abbreviation(agency):
    spellings = [
        *("2019-05-06 20:05:00 EDT", "2019-05-06 19:05:00 EST", "5/6/2019 8:05 PM EDT"),
        *("2019-05-06 19:05:00 America/Chicago", "2019-05-07T02:05:00+02:00[Europe/Paris]"),
        *("2019-05-06 20:05:00 -0400 EDT", "2019-05-06 20:05:00.000 America/Port-au-Prince"),
    ]
    unknown = ["2019-05-06 20:05:00 CST", "2019-05-06 20:05:00 Mars/Olympus"]
    agency.configure('timezone = "America/New_York"')
    found = times_of(agency, *spellings, *unknown, "5/13/2019 8:05 PM")
    assert found[:-1] == [EVENING] * len(spellings) + [None] * len(unknown)


def test_an_abbreviation_tells_apart_the_two_hours_when_clocks_go_back(agency):
    text = "card_id,board_time\n1,2019-11-03 01:30:00 EDT\n1,2019-11-03 01:30:00 EST\n"
    agency.configure('timezone = "America/New_York"')
    assert agency.read("afc/a.csv", text, "is_in_repeated_hour") == [False, True]
