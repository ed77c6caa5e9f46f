from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pt_pipeline.database import connect
from pt_pipeline.tables.calibration import STOP_VISITS
from pt_pipeline_tests.calibration.town import EAST, HIGH_STREET, HOUR, WEST, Town, at, degrees

THERE_AND_BACK = f"{EAST} {WEST}"
NORTH_ROAD = {stop: complex(3300, 500 * n) for n, stop in enumerate("PQRST", start=1)}


def worst_error_s(town, bus):
    """How far the middle of a visit is from the true one's, away from the termini."""
    return max(
        abs(
            (visit["arrival_time"] - at(call.arrival)) + (visit["departure_time"] - at(call.departure))
        ).seconds
        / 2
        for visit, call in zip(town.visits(), bus.calls, strict=True)
        if call.stop not in "AHah"
    )


@pytest.mark.parametrize("every", [5, 25, 60])
@pytest.mark.parametrize("route", ["7", None, "not in the network"])
def test_opposite_stops_are_told_apart_by_direction(town, every, route):
    bus = town.bus().serve(EAST, route).serve(WEST, route)
    assert town.calibrate(bus.fixes(every)).trips() == THERE_AND_BACK
    assert worst_error_s(town, bus) <= 20
    assert [visit["direction"] for visit in town.visits()] == ["0"] * 8 + ["1"] * 8


@pytest.mark.parametrize(
    ("stops", "pattern"),
    [
        pytest.param({"A": 0, "B": 600, "C": 600 + 600j, "D": 600j}, "ABCDA", id="loop"),
        pytest.param(
            {
                "X": 0,
                "A": 400 + 400j,
                "B": 800,
                "C": 400 - 400j,
                "D": -400 + 400j,
                "E": -800,
                "F": -400 - 400j,
            },
            "ABCXDEFXA",
            id="figure of eight",
        ),
    ],
)
def test_each_lap_of_a_loop_is_a_trip(db, stops, pattern):
    town = Town(db, {stop: complex(position) for stop, position in stops.items()}, {"7": [pattern]})
    town.bus().serve(pattern + pattern[1:] * 2)
    assert town.calibrate().trips() == f"{pattern} {pattern} {pattern}"


def test_a_route_that_doubles_back_serves_its_spur_both_ways(db):
    spur = {"P": 815 + 400j, "Q": 815 + 800j, "R": 800 + 1200j, "q": 785 + 800j, "p": 785 + 400j}
    town = Town(db, HIGH_STREET | spur, {"7": ["ABCPQRqpCDE"]})
    town.bus().serve("ABCPQRqpCDE")
    assert town.calibrate().trips() == "ABCPQRqpCDE"


def test_a_road_that_bends_between_stops_is_followed(town):
    town.bus().serve("ABC").drive(800 + 220j, 1400 + 220j).serve("DEFGH")
    assert town.calibrate().trips() == EAST


def test_a_diversion_visits_none_of_the_stops_that_it_misses(town):
    town.bus().serve("ABC").drive(800 + 700j, 2350 + 700j).serve("FGH")
    assert town.calibrate().trips() == "ABCFGH"


def test_a_short_turn_visits_no_stop_beyond_it(town):
    town.bus().serve("ABCDE").wait(90).serve("edcba")
    assert town.calibrate().trips() == "ABCDE edcba"


@pytest.mark.parametrize("names", [("7", "9"), (None, None)], ids=["named", "unnamed"])
def test_a_vehicle_may_change_route(db, names):
    town = Town(db, HIGH_STREET | NORTH_ROAD, {"7": [EAST, WEST], "9": ["HPQRST"]})
    town.bus().serve(EAST, names[0]).wait(120).serve("HPQRST", names[1])
    assert town.calibrate().trips() == f"{EAST} HPQRST"
    assert [visit["route_id"] for visit in town.visits()] == ["7"] * 8 + ["9"] * 6


def test_of_routes_that_share_a_street_the_one_driven_to_its_end_wins(db):
    town = Town(db, HIGH_STREET | NORTH_ROAD, {"1": ["ADH"], "2": ["ABCD"], "3": [EAST + "PQR"], "7": [EAST]})
    town.bus().serve(EAST)
    assert {visit["route_id"] for visit in town.calibrate().visits()} == {"7"}


def test_fares_name_the_route_of_fixes_that_have_none(db):
    town = Town(db, routes={"1": [EAST, WEST], "7": [EAST, WEST]})
    town.board_everywhere(town.bus().shuttle(5), route_id="7")
    assert {visit["route_id"] for visit in town.calibrate().visits() if visit["trip"] == 3} == {"7"}


def test_a_layover_is_one_arrival_and_one_departure(town):
    bus = town.bus().serve(EAST).wait(25 * 60).serve(WEST)
    assert town.calibrate().trips() == THERE_AND_BACK
    last, first = town.visits()[7:9]
    assert abs(last["arrival_time"] - at(bus.call("H").arrival)).seconds <= 20
    assert abs(first["departure_time"] - at(bus.call("h").departure)).seconds <= 20


def test_a_drive_to_the_depot_and_a_night_beside_a_stop_visit_nothing(town):
    town.bus().serve(EAST).drive(3300 + 900j, 1400 + 900j, 1400 - 60j).wait(2 * HOUR)
    assert town.calibrate().trips() == EAST


def repeated(fixes):
    return fixes + fixes[::3]


def stale(fixes):
    return [
        fix | {axis: fixes[11][axis] for axis in ("lat", "lon")} if 11 < n < 16 else fix
        for n, fix in enumerate(fixes)
    ]


def jumping(fixes):
    wild = {5: 2700 + 0j, 14: 9000j, 15: 9000j + 50, 30: 450 + 0j}
    return [fix | degrees(wild[n]) if n in wild else fix for n, fix in enumerate(fixes)]


def at_null_island(fixes):
    return [fix | {"lat": 0.0, "lon": 0.0} if n % 5 == 2 else fix for n, fix in enumerate(fixes)]


def with_a_gap_of_four_minutes(fixes):
    return fixes[:8] + fixes[17:]


@pytest.mark.parametrize("spoil", [repeated, stale, jumping, at_null_island, with_a_gap_of_four_minutes])
def test_bad_fixes_change_no_visit(town, spoil):
    bus = town.bus().serve(EAST).serve(WEST)
    assert town.calibrate(spoil(bus.fixes())).trips() == THERE_AND_BACK
    assert worst_error_s(town, bus) <= 25


def test_a_stop_passed_deep_in_a_gap_has_no_visit(town):
    fixes = town.bus().serve(EAST).fixes()
    assert town.calibrate(fixes[:6] + fixes[18:], max_interpolation_seconds=60).trips() == "ABCFGH"


def test_a_trip_runs_past_midnight(town):
    bus = town.bus(24 * HOUR - 300).serve(EAST)
    assert town.calibrate().trips() == EAST
    assert worst_error_s(town, bus) <= 20


def test_a_misplaced_stop_costs_only_its_own_visit(db):
    town = Town(db, dict(HIGH_STREET), {"7": [EAST + "Z"]})
    town.stops["Z"] = -3_000_000j
    town.bus().serve(EAST)
    assert town.calibrate().trips() == EAST


def test_without_a_stop_order_visits_come_from_position_and_say_so(db):
    town = Town(db, routes={})
    bus = town.bus().serve(EAST, "7")
    assert town.calibrate(bus.fixes(noise=3)).trips() == EAST
    assert {(visit["method"], visit["route_id"]) for visit in town.visits()} == {("position", "7")}
    assert town.broken_rules(STOP_VISITS) == {"follows_stop_order"}


def test_a_vehicle_that_takes_fares_off_every_known_route_is_placed_by_position(db):
    town = Town(db, HIGH_STREET | NORTH_ROAD)
    bus = town.bus().serve(EAST).serve("PQRSTSRQRST")
    town.ride(bus, bus.call("R", 2).arrival + 5)
    assert town.calibrate().stops_of("board") == "R"


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.sampled_from(EAST + WEST), st.sampled_from([0, 20, 2000])), min_size=1, max_size=25
    ),
    st.sampled_from([4, 25, 90]),
    st.booleans(),
)
def test_however_it_drives_a_bus_is_at_one_stop_at_a_time(moves, every, has_order):
    with connect(threads=1) as db:
        town = Town(db, routes=None if has_order else {})
        bus = town.bus()
        for stop, wait in moves:
            bus.serve(stop).wait(wait)
        town.board_everywhere(bus)
        visits = town.calibrate(bus.fixes(every, noise=30)).visits()
    times = [visit[end] for visit in visits for end in ("arrival_time", "departure_time")]
    assert all(earlier <= later for earlier, later in pairwise(times))
