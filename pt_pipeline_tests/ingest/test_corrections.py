"""A correction stands, however the rows that it corrected are sent again."""

import pytest

from pt_pipeline.orchestration.assets import raw
from pt_pipeline_tests.ingest.agency import RIDES, ride, zipped
from pt_pipeline_tests.ingest.test_network import feed, patterns

WRONG, RIGHT, OTHER = ride(1, "X 08:00:01"), ride(1, "A 08:00:01"), ride(2, "B 09:00:01")


def deliver(agency, *files):
    for name, content in files:
        agency.land(name, content)
        agency.receive()
    return agency


def test_a_row_added_to_a_file_does_not_undo_a_correction_but_can_make_one(agency):
    deliver(
        agency,
        ("afc/may.csv", RIDES + WRONG),
        ("afc/fix.csv", RIDES + RIGHT + ride(2, "X 09:00:01")),
        ("afc/may.csv", RIDES + WRONG + OTHER),
    )
    assert agency.build().rides() == ["A 08:00 > ? ?", "B 09:00 > ? ?"]


def test_editing_a_correction_can_take_it_back(agency):
    files = [("afc/may.csv", RIDES + WRONG), ("afc/fix.csv", RIDES + RIGHT), ("afc/fix.csv", RIDES + WRONG)]
    assert deliver(agency, *files).build().rides() == ["X 08:00 > ? ?"]


# A header, a wrong row, its correction, another row, and the query that then gives the right value.
SOURCES = {
    "afc": (RIDES, WRONG, RIGHT, OTHER, "board_stop = 'A' from raw_afc where hour(board_time) = 8"),
    "gps": (
        "vehicle_id,time,lat,lon\n",
        *(f"{bus},2019-05-06 08:00,{lat},2\n" for bus, lat in [(1, 9), (1, 1), (2, 2)]),
        "lat = 1 from raw_gps where vehicle_id = '1'",
    ),
    "survey": (
        "card_id,survey_date,is_commuter\n",
        *(f"{card},2019-05-06,{answer}\n" for card, answer in [(1, "no"), (1, "yes"), (2, "")]),
        "is_commuter from survey where is_commuter is not null",
    ),
    "stops": ("stop_id,lat,lon\n", "A,9,2\n", "A,1,2\n", "B,2,2\n", "lat = 1 from stops where stop_id = 'A'"),
    "routes": (
        "route_id,sequence,stop_id\n",
        *("7,1,A\n7,2,X\n", "7,1,A\n7,2,B\n", "8,1,C\n"),
        "string_agg(stop_id, '' order by sequence) = 'AB' from route_stops where route_id = '7'",
    ),
}


@pytest.mark.parametrize("source", SOURCES)
def test_rows_that_are_sent_again_keep_their_place(agency, source):
    header, wrong, right, other, query = SOURCES[source]
    folder = source if source in ("afc", "gps", "survey") else "network"
    step = getattr(raw, query.partition(" from ")[2].split()[0])
    deliver(agency, (f"{folder}/may.csv", header + wrong), (f"{folder}/fix.csv", header + right))
    for name, rows in [("may", wrong + other), ("may", other + wrong), ("copy", wrong)]:
        deliver(agency, (f"{folder}/{name}.csv", header + rows))
        assert agency.build(step).rows(f"select {query}") == [(True,)]


def test_a_feed_that_is_sent_again_does_not_undo_its_correction(agency):
    wrong, right = (zipped(feed({("7", "0", "a"): stops})) for stops in ("ABC", "ABD"))
    deliver(agency, ("network/a.zip", wrong), ("network/b.zip", right), ("network/copy.zip", wrong))
    assert patterns(agency) == [("7", "0", 1, "ABD")]


HISTORIES = {
    "a correction at the end of its own file": [("may", WRONG), ("may", WRONG + RIGHT)],
    "an export with only a header": [
        ("may", WRONG),
        ("fix", RIGHT),
        ("fix", ""),
        ("fix", None),
        ("again", WRONG + OTHER),
    ],
    "an overwritten version that grew elsewhere": [
        ("may", RIGHT),
        ("may", WRONG),
        ("may", RIGHT),
        ("all", WRONG + OTHER),
    ],
}


@pytest.mark.parametrize("history", HISTORIES.values(), ids=HISTORIES)
def test_a_correction_stands_as_files_grow(agency, history):
    for name, rows in history:
        path = agency.land(f"afc/{name}.csv", RIDES + (rows or ""))
        if rows is None:
            path.unlink()
        agency.receive()
    assert [one for one in agency.build().rides() if "08:00" in one] == ["A 08:00 > ? ?"]
