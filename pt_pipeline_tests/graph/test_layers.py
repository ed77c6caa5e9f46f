import pytest

from pt_pipeline.graph.building import ROWS_OF
from pt_pipeline_tests.chains.town import METRES_PER_DEGREE, stop
from pt_pipeline_tests.graph.diaries import boardings_only, chain, commute, on
from pt_pipeline_tests.support import broken_rules

A_TO_C = ("A 08:00", "C 08:30")


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def pairs(graph):
    stop_of = dict(columns(graph.places, "place", "stop_id"))
    return {
        (stop_of.get(o), stop_of.get(d))
        for o, d in columns(graph.departures, "origin_place", "destination_place")
    }


def test_a_hand_worked_riders_three_layers(build, db):
    graph = build(
        [
            *on([1, 2], A_TO_C, distance_m=5000),
            chain(3, "A2 08:10", "C 08:50", distance_m=7000),
            chain(6, "A 11:00", "C 11:30", distance_m=5200),
            chain(6, "C 18:00", "E 18:30"),
        ]
    )
    assert columns(graph.places, "place", "stop_id", "stops", "chains", "probability") == [
        (1, "C", 1, 5, 0.5),
        (2, "A", 2, 4, 0.4),
        (3, "E", 1, 1, 0.1),
    ]
    assert graph.places[1]["lon"] * METRES_PER_DEGREE == pytest.approx(25)
    node = ("origin_place", "destination_place", "slot")
    assert columns(graph.departures, *node, "chains", "probability") == [
        (1, 3, 7, 1, 1),
        (2, 1, 2, 3, 0.75),
        (2, 1, 4, 1, 0.25),
    ]
    assert columns(graph.paths, *node, "path", "distance_m", "chains", "probability") == [
        (1, 3, 7, None, None, 1, 1),
        (2, 1, 2, 1, 5000, 2, 2 / 3),
        (2, 1, 2, 2, 7000, 1, 1 / 3),
        (2, 1, 4, 1, 5200, 1, 1),
    ]
    assert not any(broken_rules(db, table) for table in ROWS_OF)


def test_a_dense_string_of_stops_does_not_become_one_place(build):
    stops = [stop(f"S{n:02}", 150 * n, 0) for n in range(60)]
    graph = build(
        [chain(n + 1, f"S{2 * n:02} 08:00", f"S{2 * n + 1:02} 08:05") for n in range(30)], stops=stops
    )
    assert sum(place["stops"] for place in graph.places) == 60
    assert max(place["stops"] for place in graph.places) <= 7


def test_a_stop_without_coordinates_is_its_own_place(build):
    graph = build([chain(1, "X 08:00", "Y 08:30"), chain(1, "Y 17:00", "A 17:30")])
    assert columns(graph.places, "stop_id", "lat") == [("Y", None), ("A", 0), ("X", None)]


@pytest.mark.parametrize(
    ("clock", "slot"), [("03:30", 1), ("06:59", 1), ("07:00", 2), ("20:59", 8), ("23:30", 9), ("25:30", 9)]
)
def test_departure_slots(build, clock, slot):
    assert build([chain(1, f"A {clock}")]).departures[0]["slot"] == slot


@pytest.mark.parametrize(
    ("one", "other", "paths"),
    [
        pytest.param({"distance_m": 4000}, {"distance_m": 4600}, [1], id="15% longer"),
        pytest.param({"distance_m": 4000}, {"distance_m": 4601}, [1, 2], id="longer still"),
        pytest.param(
            {"distance_m": 4000, "heading_deg": 340},
            {"distance_m": 4000, "heading_deg": 25},
            [1],
            id="across north",
        ),
        pytest.param(
            {"distance_m": 4000, "heading_deg": 0},
            {"distance_m": 4000, "heading_deg": 90},
            [1, 2],
            id="another way",
        ),
        pytest.param(
            {"distance_m": 4000, "routes": "7"},
            {"distance_m": 4000, "routes": "9"},
            [1],
            id="parallel routes",
        ),
        pytest.param({"routes": "7>9"}, {"routes": "7>9"}, [1], id="same routes"),
        pytest.param({"routes": "7>9"}, {"routes": "9>7"}, [1, 2], id="other routes"),
        pytest.param({"distance_m": 4000, "routes": "7"}, {"routes": "7"}, [1], id="one distance lost"),
        pytest.param(
            {"distance_m": 7000, "routes": "7"},
            {"distance_m": 5000, "routes": "7"},
            [1],
            id="one distance is a straight line",
        ),
        pytest.param(
            {"distance_m": 7000, "routes": "7>9", "heading_deg": 0},
            {"distance_m": 5000, "routes": "7>9", "heading_deg": 30},
            [1, 2],
            id="changing at another stop",
        ),
        pytest.param({}, {}, [None], id="nothing to go by"),
    ],
)
def test_two_chains_paths(build, one, other, paths):
    graph = build([chain(1, *A_TO_C, **one), chain(2, *A_TO_C, **other)])
    assert [node["path"] for node in graph.paths] == paths


def test_the_next_boarding_stands_in_for_a_destination(build):
    day = [chain(1, "A 08:00"), chain(1, "C 17:00"), chain(1, "E 20:00")]
    assert pairs(build(day)) == {("A", "C"), ("C", "E"), ("E", "A")}


def test_the_last_alighting_stands_in_for_an_origin(build):
    day = [chain(1, "? 08:30", "C 08:30"), chain(1, "? 17:30", "A 17:30")]
    assert pairs(build(day)) == {("A", "C"), ("C", "A")}


def test_nothing_stands_in_on_a_day_with_one_boarding(build):
    assert pairs(build([chain(1, "A 08:00"), chain(2, "C 08:00")])) == {("A", None), ("C", None)}


def test_boardings_alone_give_a_commuter_the_same_layers(build):
    assert build(boardings_only(commute())).departures == build(commute()).departures


def test_a_month_without_chains_has_no_rows(build):
    assert not any(vars(build([])).values())
