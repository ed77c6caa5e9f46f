import pytest

from pt_pipeline_tests.calibration.town import EAST, HOUR, WEST


def audit(town):
    rows = town.rows("from calibration_audit")
    return {row["test"]: (row["hidden"], row["restored"], row["exact"], row["within_400_m"]) for row in rows}


def full_record(town, bus, start, end, **fields):
    fields = {"board_stop": start, "alight_stop": end} | fields
    town.ride(bus, bus.call(start).arrival + 5, bus.call(end).arrival + 5, **fields)


def test_coverage_and_error_are_reported_together(town):
    out, back = town.bus().serve(EAST), town.bus(17 * HOUR).serve(WEST)
    full_record(town, out, "B", "F", rider=1)
    full_record(town, back, "f", "c", rider=1)  # 350 m short of where the day began
    full_record(town, out, "A", "D", rider=2)  # and never seen again
    assert audit(town.calibrate()) == {
        "board_stop": (3, 3, 3, 3),
        "alight_stop": (3, 3, 3, 3),
        "tap_off": (3, 2, 1, 2),
    }
    [row] = town.rows("from calibration_audit where test = 'tap_off'")
    assert (row["coverage"], row["exact_share"], row["mean_error_m"]) == pytest.approx((2 / 3, 1 / 2, 175))
    assert town.stops_of("alight") == "FcD"


def test_only_a_sample_of_a_big_day_is_audited(town):
    for second in range(1000):
        town.ride(on=8 * HOUR + 60 * (second % 500), board_stop="B")
    assert audit(town.calibrate(audit_rides=100))["board_stop"][0] == pytest.approx(100, abs=15)


def test_stations_and_stops_without_a_position_are_not_audited(town):
    town.ride(on=8 * HOUR, board_stop="B", mode="metro")
    town.ride(on=8 * HOUR, board_stop="unlisted")
    assert audit(town.calibrate()) == {}
