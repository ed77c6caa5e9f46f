import numpy as np
import pytest

from pt_pipeline.tables.calibration import STOP_VISITS
from pt_pipeline_tests.calibration.town import EAST, HOUR, LONG_STREET, WEST, Town

# Route 9 crosses route 7, and route 11 runs far from both.
NORTH, SOUTH, OUT, BACK = "JKLMNO", "onmlkj", "PQRST", "tsrqp"
STOPS = LONG_STREET | {
    stop: start + step * along + kerb * 15j * step
    for names, start, step in ((NORTH, 1600 - 1200j, 1j), (OUT, 6000j, 1))
    for name, along in zip(names, (0, 400, 1450, 2050, 3350, 4150), strict=False)
    for stop, kerb in ((name, -1), (name.lower(), 1))
}
ROUTES = {"7": [EAST, WEST], "9": [NORTH, SOUTH], "11": [OUT, BACK]}


def run_namesake(town, route, start, clock_error=0, reports_route=True):
    """A bus numbered 101, with a tap-on wherever a rider can go somewhere. Returns it and their stops."""
    bus, stops = town.bus(start), ""
    bus.name = "101"
    for pattern in ROUTES[route] * 5:
        bus.serve(pattern, route if reports_route else None).wait(int(bus.rng.integers(60, 300)))
        for call in bus.calls[-len(pattern) : -1]:
            town.ride(bus, call.arrival + 8 + clock_error, route_id=route)
            stops += call.stop
    return bus, stops


@pytest.mark.parametrize("reports_route", [True, False], ids=["GPS names routes", "GPS names none"])
@pytest.mark.parametrize("routes", [("7", "11"), ("7", "9"), ("7", "9", "11")], ids=str)
def test_buses_with_one_number_keep_their_own_stops_and_clocks(db, routes, reports_route):
    town = Town(db, STOPS, ROUTES)
    runs = [
        run_namesake(town, route, 8 * HOUR + 7 * n, 200 * n, reports_route) for n, route in enumerate(routes)
    ]
    assert town.calibrate().stops_of("board") == "".join(stops for _, stops in runs)
    errors = sorted(clock["error_seconds"] for clock in town.rows("from reader_clocks"))
    assert errors == pytest.approx([200 * n for n in range(len(routes))], abs=10)
    assert town.broken_rules(STOP_VISITS) == {"one_vehicle_per_number"}


def test_with_no_stop_order_the_reported_route_tells_them_apart(db):
    town = Town(db, STOPS, routes={})
    stops = run_namesake(town, "7", 8 * HOUR)[1] + run_namesake(town, "11", 8 * HOUR)[1]
    assert town.calibrate().stops_of("board").upper() == stops.upper()


def test_on_one_route_a_tap_that_fits_both_buses_gets_no_stop(db):
    town = Town(db, STOPS, ROUTES)
    stops = run_namesake(town, "7", 8 * HOUR)[1] + run_namesake(town, "7", 8 * HOUR + 410)[1]
    pairs = zip(town.calibrate().stops_of("board"), stops, strict=True)
    is_right = [found == stop for found, stop in pairs if found != "?"]
    assert 0.15 * len(stops) < len(is_right) < len(stops)
    assert np.mean(is_right) >= 0.95


def test_the_taps_of_a_namesake_without_gps_get_no_stop(db):
    town = Town(db, STOPS, ROUTES)
    (bus, stops), (_, unseen) = run_namesake(town, "7", 8 * HOUR), run_namesake(town, "11", 8 * HOUR)
    assert town.calibrate(bus.fixes()).stops_of("board") == stops + "?" * len(unseen)


def test_a_reader_set_to_the_wrong_route_is_no_namesake(db):
    town = Town(db, STOPS, ROUTES)
    bus = town.bus().serve(EAST, "7").serve(WEST, "7").serve(EAST, "7").serve(WEST, "7")
    stops = town.board_everywhere(bus, route_id="11")
    assert town.calibrate().stops_of("board") == stops


def test_a_receiver_that_often_throws_fixes_wide_is_one_bus(town):
    bus, rng = town.bus().shuttle(12), np.random.default_rng(0)
    fixes = [fix | {"lat": fix["lat"] + rng.normal(0, 0.02) * (rng.random() < 0.1)} for fix in bus.fixes()]
    assert {visit["unit"] for visit in town.calibrate(fixes).visits()} == {1}
