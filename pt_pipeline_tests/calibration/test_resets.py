import numpy as np
import pytest

from pt_pipeline_tests.calibration.town import LONG_STREET, Town, at


@pytest.fixture
def town(db):
    return Town(db, LONG_STREET)


def board_through_resets(town, errors):
    """A tap-on at each call, by a clock that has each error for an equal part of the day."""
    bus = town.bus().shuttle(6 * len(errors))
    calls = [call for call in bus.calls if call.stop not in "Ha"]
    for call, error in zip(calls, np.repeat(errors, len(calls) / len(errors)), strict=True):
        town.ride(bus, call.arrival + 8 + error)
    return bus, calls


@pytest.mark.parametrize("errors", [(240, 0), (0, 240), (-420, 0), (-100, 300), (0, 180, 0)], ids=str)
def test_a_clock_is_followed_through_its_resets(town, errors):
    _, calls = board_through_resets(town, errors)
    found = town.calibrate().stops_of("board")
    right = sum(stop == call.stop for stop, call in zip(found, calls, strict=True))
    assert right >= 0.9 * len(calls)
    assert len(calls) - right - found.count("?") < 0.03 * len(calls)
    clocks = town.rows("from reader_clocks order by spell")
    assert [clock["error_seconds"] for clock in clocks] == pytest.approx(errors, abs=8)
    assert [clock["is_applied"] for clock in clocks] == [error != 0 for error in errors]


def test_each_end_of_a_ride_across_a_reset_has_its_own_correction(town):
    bus, calls = board_through_resets(town, (-300, 0))
    on, off = calls[len(calls) // 2 - 10].arrival + 9, calls[len(calls) // 2 + 10].arrival + 9
    town.ride(bus, on - 300, off, rider=1)
    ride = town.calibrate().stages()[0]
    assert (abs(ride["board_time"] - at(on)).seconds <= 8, ride["alight_time"]) == (True, at(off))


def test_a_spell_that_is_too_wrong_to_measure_places_no_tap(town):
    _, calls = board_through_resets(town, (0, 0, 400))
    found = town.calibrate(max_clock_error_minutes=1).stops_of("board")
    assert found[:80] == "".join(call.stop for call in calls[:80])
    assert set(found[-35:]) == {"?"}
