import pytest

from pt_pipeline_tests.calibration.town import EAST, HIGH_STREET, HOUR, WEST, Town, at

SQUARE = {"A": 0j, "B": 600 + 0j, "C": 600 + 600j, "D": 600j}


def boardings(town, *stops, **fields):
    """One rider's tap-ons, with recorded stops and no GPS, an hour apart."""
    for hour, stop in enumerate(stops, start=8):
        town.ride(on=hour * HOUR, rider=1, board_stop=stop, **fields)
    return town.calibrate()


def test_a_rider_alights_nearest_their_next_boarding_and_at_last_their_first(town):
    out, back = town.bus().serve(EAST), town.bus(17 * HOUR).serve(WEST)
    town.ride(out, out.call("B").arrival + 5, rider=1)
    town.ride(back, back.call("f").arrival + 5, rider=1)
    morning, evening = town.calibrate().stages()
    assert (morning["alight_stop"], evening["alight_stop"], morning["alight_source"]) == (
        "F",
        "b",
        "inferred",
    )
    assert abs(morning["alight_time"] - at(out.call("F").arrival)).seconds <= 20
    assert morning["distance_m"] == pytest.approx(1900, abs=2)


def test_without_gps_the_stop_is_inferred_but_no_time_is_guessed(town):
    assert boardings(town, "B", "f").stops_of("alight") == "Fb"
    assert [stage["alight_time"] for stage in town.stages()] == [None, None]


@pytest.mark.parametrize(
    "stops",
    [
        pytest.param("B", id="one ride"),
        pytest.param("BB", id="the same stop again"),
        pytest.param("Bb", id="across the street"),
        pytest.param("Eb", id="against the direction of travel"),
    ],
)
def test_nothing_is_inferred_from(town, stops):
    assert boardings(town, *stops).stops_of("alight") == "?" * len(stops)


def test_boarding_a_loop_twice_at_one_stop_is_no_ride_right_round(db):
    assert boardings(Town(db, SQUARE, {"7": ["ABCDA"]}), "B", "B").stops_of("alight") == "??"


@pytest.mark.parametrize(("walk_m", "stop"), [(500, "F"), (700, "F"), (900, "?")])
def test_the_next_boarding_must_be_within_walking_distance(db, walk_m, stop):
    town = Town(db, HIGH_STREET | {"X": complex(2350, walk_m)})
    assert boardings(town, "B", "X").stops_of("alight")[0] == stop


def test_the_rider_must_get_to_the_next_boarding_in_time(town):
    bus = town.bus().serve(EAST)
    town.ride(bus, bus.call("A").arrival + 5, rider=1)
    town.ride(on=bus.call("C").arrival, rider=1, board_stop="h")
    assert town.calibrate().stops_of("alight")[0] == "?"


def test_where_one_id_serves_both_kerbs_gps_gives_the_direction(db):
    town = Town(db, routes={"7": [EAST, EAST[::-1]]})
    bus = town.bus().serve(EAST)
    town.ride(bus, bus.call("E").arrival + 5, rider=1, board_stop="E")
    town.ride(on=12 * HOUR, rider=1, board_stop="B")
    assert town.calibrate().stops_of("alight") == "?E"


def test_a_reader_that_still_shows_the_last_trips_terminus_starts_a_ride_on_the_next(town):
    bus = town.bus().serve(EAST).serve(WEST)
    town.ride(bus, bus.call("H").departure, rider=1, board_stop="H")
    town.ride(on=12 * HOUR, rider=1, board_stop="C")
    assert town.calibrate().stops_of("alight") == "cH"


def test_when_gps_gives_out_the_stop_order_takes_over(town):
    bus = town.bus().serve("ABCD")
    town.ride(bus, bus.call("B").arrival + 5, rider=1)
    town.ride(on=12 * HOUR, rider=1, board_stop="g")
    stage = town.calibrate().stages()[0]
    assert (stage["alight_stop"], stage["alight_time"]) == ("G", None)


@pytest.mark.parametrize("has_gps", [True, False])
def test_a_ride_may_run_past_a_loops_terminus(db, has_gps):
    town = Town(db, SQUARE, {"7": ["ABCDA"]})
    bus = town.bus().serve("ABCDABCDA")
    town.ride(bus, bus.call("D").arrival + 5, rider=1, board_stop="D")
    town.ride(on=12 * HOUR, rider=1, board_stop="B")
    stage = town.calibrate(None if has_gps else []).stages()[0]
    assert (stage["alight_stop"], stage["alight_time"] is not None) == ("B", has_gps)
    assert stage["distance_m"] == pytest.approx(1200, abs=2)


def test_with_gps_but_no_stop_order_the_buss_own_path_is_followed(db):
    town = Town(db, routes={})
    bus = town.bus().serve(EAST).serve(WEST)
    town.ride(bus, bus.call("B").arrival + 5, rider=1)
    town.ride(on=12 * HOUR, rider=1, board_stop="f")
    assert town.calibrate(bus.fixes(noise=3)).stops_of("alight")[0] == "F"


def test_a_record_with_only_an_alighting_time_gets_its_stop_and_boarding_time(town):
    bus = town.bus().shuttle(4)
    town.ride(bus, off=bus.call("F", 1).arrival + 3, board_stop="B")
    [stage] = town.calibrate().stages()
    assert (stage["alight_stop"], stage["alight_source"], stage["board_source"]) == ("F", "gps", "recorded")
    assert at(bus.call("B", 1).arrival - 10) <= stage["board_time"] <= at(bus.call("B", 1).departure + 10)
    assert stage["tap_time"] == stage["alight_time"]


def test_a_missing_boarding_is_inferred_from_the_previous_alighting(town):
    town.ride(off=8 * HOUR, rider=1, alight_stop="F")
    town.ride(off=17 * HOUR, rider=1, alight_stop="b")
    assert town.calibrate().stops_of("board") == "Bf"


def test_distance_follows_the_route_and_is_otherwise_straight(db):
    town = Town(db, SQUARE, {"7": ["ABCD"]})
    for route in ("7", "no stop order"):
        town.ride(on=8 * HOUR, board_stop="A", alight_stop="D", route_id=route)
    assert [stage["distance_m"] for stage in town.calibrate().stages()] == pytest.approx([1800, 600], abs=2)


def test_in_and_out_of_one_station_is_no_distance_even_on_a_circle_line(db):
    town = Town(db, SQUARE, {"7": ["ABCDA"]})
    town.ride(on=8 * HOUR, off=8.1 * HOUR, board_stop="B", alight_stop="B", mode="metro")
    assert town.calibrate().stages()[0]["distance_m"] == 0


def test_a_fare_record_may_name_the_station_of_a_platform(db):
    town = Town(db, HIGH_STREET | {"S": 450 + 0j})
    town.parents = {"B": "S", "b": "S"}
    assert boardings(town, "S", "f").stops_of("alight") == "Fb"


def test_fares_may_name_routes_by_short_names_that_are_also_other_routes_ids(db):
    town = Town(db, routes={"1": [EAST], "2": [WEST]})
    town.names = {"1": "2", "2": "30"}
    town.ride(on=8 * HOUR, rider=1, board_stop="B", route_id="2")
    town.ride(on=9 * HOUR, rider=1, board_stop="f", route_id="30")
    assert town.calibrate().stops_of("alight") == "Fb"
    assert [stage["route_id"] for stage in town.stages()] == ["2", "30"]


def test_a_ride_has_the_direction_of_the_pattern_that_joins_its_stops(db):
    town = Town(db, routes={"7": [EAST, EAST[::-1]]})
    for ends in ("BF", "FB", ("D", None), ("A", None)):
        town.ride(on=8 * HOUR, board_stop=ends[0], alight_stop=ends[1])
    town.ride(on=8 * HOUR, board_stop="B", alight_stop="F", route_id=None)
    assert [stage["direction"] for stage in town.calibrate().stages()] == ["0", "1", None, "0", None]


def test_gps_gives_the_direction_of_a_lone_boarding(db):
    town = Town(db, routes={"7": [EAST, EAST[::-1]]})
    bus = town.bus().serve(EAST).serve(EAST[::-1])
    town.ride(bus, bus.call("D", 1).arrival + 5)
    assert town.calibrate().stages()[0]["direction"] == "1"
