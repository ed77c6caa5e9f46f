import pytest

from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline_tests.calibration.town import EAST, HIGH_STREET, HOUR, WEST, Town, degrees


def test_a_tap_on_takes_the_stop_that_its_bus_stood_at(town):
    stops = town.board_everywhere(town.bus().shuttle(2))
    assert town.calibrate().stops_of("board") == stops
    assert {(stage["board_source"], stage["has_gps"]) for stage in town.stages()} == {("gps", True)}


def test_riders_tap_on_after_a_stop_and_off_before_one(town):
    bus = town.bus().serve(EAST)
    town.ride(bus, on=bus.call("C").departure + 40, off=bus.call("H").arrival - 40)
    town.calibrate(max_clock_error_minutes=0)
    assert (town.stops_of("board"), town.stops_of("alight")) == ("C", "H")


def test_in_a_layover_riders_board_the_next_trip_and_leave_the_last(town):
    bus = town.bus().serve(EAST).drive(3300 + 90j).wait(600).serve(WEST)
    town.ride(bus, on=bus.call("H").departure + 30)
    town.ride(bus, off=bus.call("h").arrival - 30)
    town.calibrate(max_clock_error_minutes=0)
    assert (town.stops_of("board"), town.stops_of("alight")) == ("h?", "?H")


def test_riders_board_a_bus_that_waits_near_its_first_stop(town):
    bus = town.bus().drive(-100 + 0j).wait(900).serve(EAST)
    town.ride(bus, 8 * HOUR + 60)
    assert town.calibrate().stops_of("board") == "A"


def test_a_tap_with_no_gps_near_it_stays_missing(town):
    bus = town.bus().serve(EAST)
    town.ride(bus, bus.now + HOUR)
    town.ride(on=bus.call("C").arrival, vehicle_id="no GPS all day")
    assert town.calibrate().stops_of("board") == "??"
    assert {stage["board_source"] for stage in town.stages()} == {"missing"}
    assert town.broken_rules(CALIBRATED_STAGES) == {"gps_coverage"}


@pytest.mark.parametrize(
    ("recorded", "expected"),
    [
        pytest.param("E", ("E", "recorded"), id="the same stop"),
        pytest.param("e", ("e", "recorded"), id="across the street"),
        pytest.param("D", ("D", "recorded"), id="a minute earlier"),
        pytest.param("X", ("X", "recorded"), id="not in the stop list"),
        pytest.param("A", ("E", "gps"), id="a mile back"),
    ],
)
def test_gps_overrules_a_recorded_stop_only_on_a_clear_contradiction(town, recorded, expected):
    bus = town.bus().shuttle(4)
    town.ride(bus, bus.call("E").arrival + 8, board_stop=recorded)
    town.board_everywhere(bus)
    stage = town.calibrate().stages()[0]
    assert (stage["board_stop"], stage["board_source"]) == expected


def test_a_reader_whose_clock_is_unverified_overrules_nothing(town):
    bus = town.bus().serve(EAST)
    town.ride(bus, bus.call("E").arrival + 8, board_stop="A")
    assert town.calibrate(max_clock_error_minutes=0).stops_of("board") == "A"


def test_a_taps_coordinates_give_the_nearest_stop_of_its_route(db):
    town = Town(db, HIGH_STREET | {"X": 830 - 40j})
    for route, position in [
        ("7", 830 - 35j),
        (None, 830 - 35j),
        ("no stop order", 830 - 35j),
        ("7", 1100 + 0j),
    ]:
        town.ride(on=8 * HOUR, route_id=route, **degrees(position, "board_"))
    assert town.calibrate().stops_of("board") == "CXX?"


def test_coordinates_are_matched_with_only_a_stop_list(db):
    town = Town(db, routes={})
    town.ride(on=8 * HOUR, off=9 * HOUR, **degrees(440 - 20j, "board_"), **degrees(1790 - 20j, "alight_"))
    [stage] = town.calibrate().stages()
    assert (stage["board_stop"], stage["alight_stop"], stage["board_source"]) == ("B", "E", "gps")


def test_coordinates_on_the_wrong_kerb_yield_to_the_buss_direction(town):
    bus = town.bus().serve(EAST)
    town.ride(bus, bus.call("C").arrival + 8, **degrees(800 + 10j, "board_"))
    assert town.calibrate().stops_of("board") == "C"


def test_coordinates_on_the_wrong_kerb_yield_to_the_riders_direction(town):
    town.ride(on=8 * HOUR, rider=1, **degrees(800 + 10j, "board_"))
    town.ride(on=17 * HOUR, rider=1, **degrees(2700 - 10j, "board_"))
    town.calibrate()
    assert (town.stops_of("board"), town.stops_of("alight")) == ("Cg", "Gc")
