import pytest
from hypothesis import given
from hypothesis import strategies as st

from pt_pipeline.database import connect
from pt_pipeline.demand import loads
from pt_pipeline.demand.loads.patterns import merged_sequences
from pt_pipeline.orchestration.assets.service import route_loads
from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline.tables.chains import SERVICE_DAYS
from pt_pipeline.tables.demand import BOARDING_SCALES
from pt_pipeline.tables.raw import ROUTE_STOPS
from pt_pipeline.tables.results import RIDER_SEGMENTS
from pt_pipeline_tests.demand.service_town import may, ride, rows_from


def loads_of(db, patterns, rides, tables=None):
    """A pattern is a route, a direction and stops, such as `7 out A B C`. Route 7 is also called X7."""
    network = [
        {"route_id": route, "route_name": f"X{route}", "direction": direction, "pattern": pattern}
        | {"sequence": sequence, "stop_id": stop}
        for pattern, (route, direction, *stops) in enumerate(map(str.split, patterns), start=1)
        for sequence, stop in enumerate(stops, start=1)
    ]
    return rows_from(db, route_loads, {ROUTE_STOPS: network, CALIBRATED_STAGES: rides} | (tables or {}))


def profile(rows, columns="load", **where):
    """The columns along a route, in the morning peak unless another period is named."""
    where = {"period": "morning_peak"} | where
    chosen = [row for row in rows if where.items() <= row.items()]
    chosen.sort(key=lambda row: (row["sequence"] or 0, str(row["stop_id"])))
    values = [tuple(row[name] for name in columns.split()) for row in chosen]
    return values if " " in columns else [value for (value,) in values]


def train(board, alight):
    return ride(None, board, alight, mode="metro")


def test_everyone_counts_on_the_average_complete_day_and_only_holders_commute(db):
    rides = [
        ride("7", "A", "C", passengers=3),
        ride("7", "A", "C", traveller="companion"),
        ride("7", "B", "C", day=7, rider=0, traveller="no_card"),
        ride("7", "B", "C", day=7, rider=2),
        ride("7", "A", "B", day=8),
        ride("7", "A", "B", day=11),
    ]
    segments = [{"rider_id": 1, "segment": "commuter"}, {"rider_id": 2, "segment": "student"}]
    tables = {SERVICE_DAYS: may(complete=[6, 7, 11]), RIDER_SEGMENTS: segments}
    rows = loads_of(db, ["7 out A B C"], rides, tables)
    assert profile(rows, "boardings alightings load commuter_load riders", day_type="working") == [
        (2, 0, 2, 0.5, 1),
        (1, 0, 3, 0.5, 2),
        (0, 3, 0, 0, 2),
    ]
    assert profile(rows, day_type="off") == [1, 0, 0]


def test_loads_are_the_same_in_however_many_parts_they_are_summed(db, monkeypatch):
    rides = [ride("7", board, alight) for board, alight in ["AB", "AC", "BC", "BD", "CD", "?D", "A?"]]
    with connect() as other:
        whole = loads_of(other, ["7 out A B C D"], rides)
    monkeypatch.setattr(loads, "parts_to_fit", lambda *_: 3)
    assert profile(loads_of(db, ["7 out A B C D"], rides)) == profile(whole)
    assert sum(profile(whole, "boardings")) == pytest.approx(7)


def test_counts_scale_a_route_that_the_fares_call_by_its_name(db):
    scales = [{"day_type": "working", "mode": "bus", "route_id": "X7", "stop_id": "A", "scale": 1.5}]
    rides = [ride("X7", "A", "C"), ride("X7", "B", "C")]
    rows = loads_of(db, ["7 out A B C"], rides, {BOARDING_SCALES: scales})
    assert profile(rows, "load commuter_load", route_id="7") == [(1.5, None), (2.5, None), (0, None)]


def test_unknown_ends_are_shared_like_the_nearest_known_rides(db):
    known = [ride("7", "A", "B"), *[ride("7", "A", "D")] * 3, ride("7", "A 12:00", "C")]
    unknown = [
        ride("7", "A", "?", passengers=4),
        ride("7", "? 12:00", "?"),
        ride("7", "A 17:00", "?", passengers=5),
        ride("7", "B 21:00", "?", passengers=2),
        ride("7", "? 05:00", "D"),
        ride("7", "Z 05:00", "D"),
    ]
    rows = loads_of(db, ["7 out A B C D"], known + unknown)
    assert profile(rows, "load shared_out_load") == [(8, 4), (6, 3), (6, 3), (0, 0)]
    assert profile(rows, period="midday") == [2, 2, 0, 0]
    assert profile(rows, "alightings", period="evening_peak") == [0, 1, 1, 3]
    assert profile(rows, "alightings", period="evening") == [0, 0, 1, 1]
    assert profile(rows, "boardings", period="early") == [2, 0, 0, 0]


def test_riders_stay_aboard_round_a_loop_and_go_the_way_that_calibration_found(db):
    rides = [ride("7", "D", "B", direction="cw"), ride("7", "D", "C")]
    rows = loads_of(db, ["7 cw A B C D A", "7 ccw A D C B A"], rides)
    assert profile(rows, "stop_id boardings continuing_boardings alightings load", direction="cw") == [
        ("A", 1, 1, 0, 1),
        ("B", 0, 0, 1, 0),
        ("C", 0, 0, 0, 0),
        ("D", 1, 0, 0, 1),
        ("A", 0, 0, 1, 0),
    ]
    assert profile(rows, direction="ccw") == [0, 1, 0, 0, 0]


def test_branches_share_their_trunk_and_carry_only_their_own_riders(db):
    rides = [ride("7", "A", "B"), ride("7", "A", "D"), ride("7", "A", "F", passengers=3)]
    rows = loads_of(db, ["7 out A B C D", "7 out A B E F", "7 out A B"], rides)
    assert profile(rows, "stop_id load") == [("A", 5), ("B", 4), ("C", 1), ("D", 0), ("E", 3), ("F", 0)]


def test_a_route_that_is_listed_one_way_gets_a_way_back_only_if_riders_go_back(db):
    rides = [ride("7", "A", "C"), ride("7", "C", "B"), ride("8", "A", "?"), train("F", "D")]
    rows = loads_of(db, ["7 out A B C", "8 out A B C", "M out D E F"], rides)
    assert profile(rows, "stop_id load", route_id="7", direction="reverse") == [("C", 1), ("B", 0), ("A", 0)]
    assert profile(rows, route_id="8") == [1, 0.5, 0]
    assert profile(rows, route_id="M", direction="reverse") == [1, 1, 0]


def test_gate_rides_take_the_shortest_path_and_change_lines_on_the_way(db):
    lines = ["M1 0 A B C", "M2 0 C2 D E", "Long 0 A Z E", "7 0 A E"]
    rides = [train("A", "E"), train("A", "?"), train("B", "B"), train("P", "Q"), ride("7", "A", "E")]
    rows = loads_of(db, lines, rides)
    assert profile(rows, "load is_assigned", route_id="M1") == [(2, True), (2, True), (0, True)]
    assert profile(rows, "boardings continuing_boardings", route_id="M2") == [(2, 2), (0, 0), (0, 0)]
    assert profile(rows, route_id="Long") == []
    assert profile(rows, "load is_assigned", route_id="7") == [(1, False), (0, False)]
    assert profile(rows, "stop_id boardings load", route_id=None) == [
        ("B", 1, None),
        ("P", 1, None),
        ("Q", 0, None),
    ]


def test_a_route_with_no_stop_order_has_boardings_and_alightings_but_no_load(db):
    rows = loads_of(db, [], [ride("7", "A", "B"), ride("7", "A", "?"), ride("7", "C", "?")])
    assert profile(rows, "stop_id boardings alightings sequence load") == [
        ("A", 2, 0, None, None),
        ("B", 0, 2, None, None),
        ("C", 1, 0, None, None),
        (None, 0, 1, None, None),
    ]


def test_a_route_of_which_no_stop_is_known_is_given_no_made_up_load(db):
    rows = loads_of(db, ["7 out A B C"], [ride("X7", "?", "?")])
    assert profile(rows, "stop_id boardings load", route_id="7") == [(None, 1, None)]


def test_any_rides_on_any_network_keep_their_margins(db):
    """Every pair of ends, known or not, in each direction and none. The table's rules do the checking."""
    ends = [*"ABCDEZ?"]
    rides = [
        ride(route, board, alight, mode=mode, direction=direction)
        for route, mode in [("7", "bus"), ("8", "bus"), (None, "bus"), ("M", "metro")]
        for direction in ("0", "1", None)
        for board in ends
        for alight in ends
    ]
    patterns = ["7 0 A B C B D", "7 0 A D E", "7 1 D B A", "8 0 A B C D A", "M 0 A C E A", "N 0 C D"]
    rows = loads_of(db, patterns, rides)
    assert sum(row["boardings"] - row["continuing_boardings"] for row in rows) == pytest.approx(len(rides))


@given(st.lists(st.lists(st.integers(0, 5), min_size=1, max_size=8), min_size=1, max_size=4))
def test_merging_keeps_each_patterns_order_and_gives_a_place_one_stop(patterns):
    stops = {}
    for pattern, places in zip(patterns, merged_sequences(patterns), strict=True):
        assert places == sorted(set(places))
        for stop, place in zip(pattern, places, strict=True):
            assert stops.setdefault(place, stop) == stop
    assert sorted(stops) == list(range(1, len(stops) + 1))


def test_the_way_back_is_not_merged_with_the_way_out():
    assert merged_sequences([[1, 2, 3], [3, 2, 1]]) == [[1, 2, 3], [4, 5, 6]]
