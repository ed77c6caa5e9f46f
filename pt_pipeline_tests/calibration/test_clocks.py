import numpy as np
import pytest

from pt_pipeline_tests.calibration.town import at


def clock(town):
    [row] = town.rows("from reader_clocks")
    return row


@pytest.mark.parametrize("error", [-600, -70, 45, 330, 600])
def test_a_wrong_clock_is_measured_and_its_taps_are_put_right(town, error):
    bus = town.bus().shuttle(8)
    stops = town.board_everywhere(bus, error)
    assert town.calibrate().stops_of("board") == stops
    assert (clock(town)["verdict"], clock(town)["is_applied"]) == ("corrected", True)
    assert clock(town)["error_seconds"] == pytest.approx(error, abs=8)
    first = town.stages()[0]
    assert first["tap_time"] == at(bus.calls[0].arrival + 8 + error)
    assert first["board_time"] == at(bus.calls[0].arrival + 8 + error - clock(town)["error_seconds"])


def test_a_right_clock_is_left_alone(town):
    town.board_everywhere(town.bus().shuttle(8))
    assert all(stage["board_time"] == stage["tap_time"] for stage in town.calibrate().stages())
    assert clock(town)["verdict"] == "right"


def test_two_taps_are_too_few_to_correct_a_clock(town):
    bus = town.bus().shuttle(2)
    for stop in "Ce":
        town.ride(bus, bus.call(stop).arrival + 200)
    assert not clock(town.calibrate())["is_applied"]


def test_a_few_taps_that_name_their_stops_are_enough(town):
    bus = town.bus().shuttle(2)
    for stop in "CFec":
        town.ride(bus, bus.call(stop).arrival + 8 + 200, board_stop=stop)
    assert clock(town.calibrate())["is_applied"]
    assert clock(town)["error_seconds"] == pytest.approx(200, abs=12)


def test_fares_taken_on_the_move_correct_no_clock(town):
    for seed in range(10):
        bus = town.bus().shuttle(8)
        for moment in np.random.default_rng(seed).integers(bus.calls[0].arrival, bus.now, 150):
            town.ride(bus, moment)
    assert not any(row["is_applied"] for row in town.calibrate().rows("from reader_clocks"))


def test_a_clock_that_is_wrong_by_an_unknown_amount_places_no_tap(town):
    bus = town.bus().shuttle(2)
    for stop in "CFec":
        town.ride(bus, bus.call(stop).arrival + 8 + 200, board_stop=stop)
    town.ride(bus, bus.call("D").arrival + 8 + 200)
    assert town.calibrate(min_clock_confidence=1 - 1e-12).stops_of("board") == "CFec?"
    assert clock(town)["verdict"] == "doubtful"


def test_times_cut_to_the_minute_are_no_clock_error(town):
    bus = town.bus().shuttle(8)
    stops = town.board_everywhere(bus)
    for ride in town.rides:
        ride["board_time"] = ride["board_time"].replace(second=0)
    found = town.calibrate().stops_of("board")
    assert not clock(town)["is_applied"]
    assert sum(map(str.__eq__, found, stops)) >= 0.9 * len(stops)


def test_clock_correction_can_be_turned_off(town):
    town.board_everywhere(town.bus().shuttle(8), 330)
    stages = town.calibrate(max_clock_error_minutes=0).stages()
    assert all(stage["board_time"] == stage["tap_time"] for stage in stages)
    assert town.rows("from reader_clocks") == []
