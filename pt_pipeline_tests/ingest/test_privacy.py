import re

import pytest

from pt_pipeline.ingest.archive import redaction
from pt_pipeline.orchestration.assets import raw
from pt_pipeline_tests.ingest.agency import RIDES, ride


@pytest.mark.parametrize("card", ["7310094412", "CBEHFCFCG", "7310 0944 1276"])
def test_no_card_number_is_kept_or_quoted(agency, card):
    agency.configure('[[afc]]\nfiles = "sql*"\nwhere = "card_id::tinyint > 0"')
    good = ride(card, "A 08:00")
    shifted = f"x,{card},{card},{card},2019-05-06 08:00,{card},,\nx,bus,7,V1,{card},A,,\n"
    agency.land("afc/a.csv", RIDES + good * 9 + shifted + f'{card},"bus\n{card},bus\n')
    agency.land("afc/mostly_bad.csv", RIDES + good + shifted * 4)
    agency.land("afc/no_header.csv", good * 2)
    agency.land("afc/sql.csv", RIDES + good * 6)
    agency.land(
        "survey/s.csv",
        f"card_id,is_commuter,survey_date,again,note\n"
        f"{card},yes,2019-05-06,{card},my card {card.lower()} broke\n"
        f"x,{card},2019-05-06,,\n",
    )
    deliveries = agency.receive()

    stored = [agency.rows(agency.archived(one)) for one in deliveries.listed() if one.is_in_force]
    everything = repr([stored, deliveries.listed()])
    assert len(deliveries.failures()) == 3
    assert "my card # broke" in everything
    assert card.lower() not in everything.lower()
    assert not list(agency.spill.glob("*/*"))


def everything_kept(agency):
    deliveries = agency.receive()
    rows = [agency.rows(agency.archived(one)) for one in deliveries.listed() if one.is_in_force]
    records = [path.read_text() for path in agency.root.glob("store/**/*.json")]
    return repr([rows, records, deliveries.failures()])


CARDS = {
    "eight digits": ("40001111", "4000 1111", "40002222"),
    "hexadecimal": ("04A1B2C3", "04:a1:b2:c3", "9FD00E17"),
    "in groups": ("7310 0944 12", "7310094412", "7310 0944 99"),
    "leading zeros": ("0004000111", "4000111", "0004000222"),
}


@pytest.mark.parametrize("fares_first", [True, False], ids=["fares first", "fares last"])
@pytest.mark.parametrize(("card", "respelled", "other"), CARDS.values(), ids=CARDS)
def test_a_known_card_is_removed_wherever_it_is_written(agency, card, respelled, other, fares_first):
    def land_fares():
        agency.land("afc/fares.csv", RIDES + ride(card, "A 08:00") + ride(other, "A 08:00"))
        agency.receive()

    if fares_first:
        land_fares()
    misplaced = f"{other},bus,7,V1,2019-05-06 09:00,{card},,\n{other},bus,7,V1,{card},A,,\n"
    agency.land(f"afc/rides of {card}.csv", RIDES + ride(other, "B 10:00") + misplaced)
    agency.land("afc/no_header.csv", f"{card},bus,Mill\n{other},bus,Mill\n")
    agency.land(
        "survey/s.csv",
        f"card_id,is_commuter,survey_date,second card,note,income\n"
        f"{other},yes,2019-05-06,{card},my wife's is {respelled}.,12345678\n",
    )
    agency.receive()
    if not fares_first:
        land_fares()

    kept = everything_kept(agency)
    assert not [spelling for spelling in (card, respelled, other) if spelling in kept]
    assert "rides of #.csv" in kept
    assert agency.build(raw.survey, raw.raw_afc).rows("select answers from survey") == [
        ({"second card": "#", "note": "my wife's is #.", "income": "12345678"},)
    ]
    assert agency.rides() == ["A 08:00 > ? ?", "A 08:00 > ? ?", "? 09:00 > ? ?", "B 10:00 > ? ?"]


def test_a_file_whose_name_has_a_card_is_still_known_by_its_path(agency):
    path = agency.land("afc/40001111.csv", RIDES + ride("40001111", "A 08:00"))
    agency.receive()
    path.touch()
    assert "40001111" not in everything_kept(agency)
    assert agency.forget(path)[0] == "Withdrew landing/afc/#.csv: 1 rows."


def test_a_card_that_could_be_seconds_since_1970_is_not_its_own_time(agency):
    text = RIDES + ride("1557100800", "A 08:00") + "1557100800,bus,7,V1,1557100800,A,,\n"
    assert agency.read("afc/a.csv", text, "outcome, detail") == [(None, None), ("bad_board_time", "#" * 10)]


def test_the_unknown_cards_in_a_column_of_cards_go_too(agency):
    header = "card_id,is_commuter,survey_date,second card\n"
    agency.land("survey/s.csv", header + "40001111,y,2019-05-06,40002222\n40002222,y,2019-05-06,40003333\n")
    assert agency.build(raw.survey).rows("select distinct answers from survey") == [({"second card": "#"},)]


@pytest.mark.parametrize(
    ("cards", "stops"),
    [(range(10**7, 10**7 + 60), range(10**7, 10**7 + 12)), ([10**7, 2 * 10**7], range(10**7 + 1, 10**7 + 4))],
    ids=["numbered alike", "one by chance"],
)
def test_stops_that_merely_have_the_digits_of_a_card_stay(agency, cards, stops):
    cards = [*cards, stops[0]]
    pairs = [(card, stop) for card in cards for stop in stops if card != stop]
    text = RIDES + "".join(ride(card, f"{stop} 08:00") for card, stop in pairs)
    assert agency.read("afc/a.csv", text, "board_stop") == [str(stop) for _, stop in pairs]


def test_a_small_file_keeps_the_stops_that_an_earlier_one_showed_to_be_stops(agency):
    numbers = range(10**7, 10**7 + 12)
    agency.land(
        "afc/a.csv", RIDES + "".join(ride(a, f"{b} 08:00") for a in numbers for b in numbers if a != b)
    )
    agency.receive()
    assert agency.read("afc/b.csv", RIDES + ride(10**7, f"{10**7 + 1} 09:00"), "board_stop") == [
        str(10**7 + 1)
    ]


@pytest.mark.parametrize("cell", ["7310 0944 12", "card 7310094412", "７３１００９４４１２"])
def test_a_card_within_a_stop_is_removed(agency, cell):
    text = RIDES + ride("7310094412", "A 08:00") + f"7310094499,bus,7,V1,2019-05-06 09:00,{cell},,\n"
    assert agency.read("afc/a.csv", text, "board_stop") == ["A", None]


def test_places_that_are_named_after_their_rider_lose_the_card_and_stay_apart(agency, monkeypatch):
    monkeypatch.setattr(redaction, "ODD_CELLS_TRIED", 2)
    places = [(card, place) for card in ("7310094412", "P731009449") for place in ("home", "1", "home")]
    text = RIDES + "".join(
        f"{card},bus,7,V1,2019-05-06 {10 + hour}:00,{card}-{place},,\n"
        for hour, (card, place) in enumerate(places)
    )
    stops = agency.read("afc/a.csv", text, "board_stop")
    assert [stops.index(stop) for stop in stops] == [0, 1, 0, 3, 4, 3]
    assert all(re.fullmatch("#[0-9A-F]+", stop) and "7310094" not in stop for stop in stops)


def test_answers_that_only_resemble_cards_stay(agency):
    agency.land(
        "afc/a.csv", RIDES + "".join(ride(card, "A 08:00") for card in ("00120000", "00201905", "55500001"))
    )
    answers = [("120000", "2019-05-01", phone) for phone in ("55500001", "55500002", "55500003")]
    rows = "".join(f"{card},y,2019-05-06,{','.join(answer)}\n" for card, answer in enumerate(answers))
    found = agency.read(
        "survey/s.csv", "card_id,is_commuter,survey_date,income,moved,phone\n" + rows, "map_values(answers)"
    )
    assert found == [["120000", "2019-05-01", phone] for phone in ("#", "55500002", "55500003")]


def test_a_file_whose_name_has_a_card_keeps_its_history(agency):
    for stop in "ABA":
        agency.land("afc/40001111.csv", RIDES + ride("40001111", f"{stop} 08:00:01"))
        agency.receive()
    assert agency.build().rides() == ["A 08:00 > ? ?"]


def test_a_file_whose_name_has_a_card_is_read_with_its_own_block(agency):
    agency.configure('[[afc]]\nfiles = "4000*"\ntimezone = "UTC"')
    agency.land("afc/40001111.csv", RIDES + ride("40001111", "A 08:00"))
    assert agency.build().rides() == ["A 16:00 > ? ?"]
    assert agency.configure("").build().rides() == ["A 08:00 > ? ?"]
