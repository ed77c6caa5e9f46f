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


def test_exits_at_gates_have_a_test_of_their_own(town):
    town.ride(on=8 * HOUR, off=8.2 * HOUR, rider=1, board_stop="A", alight_stop="F", mode="metro")
    town.ride(on=17 * HOUR, off=17.2 * HOUR, rider=1, board_stop="F", alight_stop="C", mode="metro")
    assert audit(town.calibrate()) == {"gate_exit": (2, 2, 1, 1)}


@pytest.mark.parametrize("right", [10, 60, 95])
def test_recorded_exits_set_the_confidence_of_inferred_ones(town, right):
    for rider in range(101):
        exit_ = None if rider == 100 else "F" if rider < right else "C"
        town.ride(on=8 * HOUR, rider=rider, board_stop="A", alight_stop=exit_, mode="metro")
        town.ride(on=17 * HOUR, rider=rider, board_stop="F", alight_stop="A", mode="metro")
    [inferred] = town.calibrate().rows("from calibrated_stages where alight_confidence is not null")
    assert (inferred["rider_id"], inferred["alight_source"]) == (100, "inferred")
    assert inferred["alight_confidence"] == pytest.approx(right / 100, abs=0.09)


def test_with_no_recorded_exits_confidence_falls_where_few_rides_can_be_chained(town):
    def confidence():
        return town.calibrate().stages()[0]["alight_confidence"]

    for rider in range(20):
        town.ride(on=8 * HOUR, rider=rider, board_stop="B")
        town.ride(on=17 * HOUR, rider=rider, board_stop="f")
    assert confidence() > 0.9
    for _ in range(200):
        town.ride(on=8 * HOUR, board_stop="B")
    assert 0.6 < confidence() < 0.75


def test_entries_at_gates_and_stops_without_a_position_are_not_audited(town):
    town.ride(on=8 * HOUR, board_stop="B", mode="metro")
    town.ride(on=8 * HOUR, board_stop="unlisted")
    assert audit(town.calibrate()) == {}
