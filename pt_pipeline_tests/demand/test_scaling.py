from datetime import time

import pytest

from pt_pipeline.demand.average_day import define_periods
from pt_pipeline.demand.scaling import scale_to_counts
from pt_pipeline.settings.demand import DemandSettings
from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline.tables.chains import SERVICE_DAYS
from pt_pipeline.tables.demand import BOARDING_SCALES, COUNT_COMPARISON
from pt_pipeline.tables.raw import BOARDING_COUNTS, ROUTE_STOPS, STOPS
from pt_pipeline_tests.support import broken_rules, keep, load

DAYS = [
    {"service_date": "2019-05-06", "is_working_day": True, "status": "complete"},
    {"service_date": "2019-05-07", "is_working_day": True, "status": "complete"},
    {"service_date": "2019-05-08", "is_working_day": True, "status": "partial"},
]
NAMES = {"R7": "7", "N1": "N", "N2": "N", "1": "2", "2": "3"}


def scales_of(db, fares, counts, mode="bus"):
    """Each is a list of day, route, stop and boardings. A fare is on a bus, unless its mode follows."""
    fares = [(*fare, "bus")[:5] for fare in fares]
    load(db, STOPS, [{"stop_id": stop, "parent_station": "P"} for stop in ("P1", "P2")])
    load(db, ROUTE_STOPS, [{"route_id": route, "route_name": name} for route, name in NAMES.items()])
    load(db, SERVICE_DAYS, DAYS)
    for table, names, rows in [
        (CALIBRATED_STAGES, ("route_id", "board_stop", "passengers", "mode"), fares),
        (BOARDING_COUNTS, ("route_id", "stop_id", "boardings"), counts),
    ]:
        dated = (
            {"service_date": f"2019-05-0{day}", **dict(zip(names, row, strict=True))} for day, *row in rows
        )
        load(db, table, dated)
    for table, rows in zip((BOARDING_SCALES, COUNT_COMPARISON), scale_to_counts(db), strict=True):
        keep(db, table, rows)
    assert broken_rules(db, BOARDING_SCALES) == set()
    return dict(
        db.execute("select (route_id, stop_id), scale from boarding_scales where mode = ?", [mode]).fetchall()
    )


def scaled(db, fares, counts):
    """The boardings that each of one day's fares comes to."""
    scales = scales_of(db, [(6, *fare) for fare in fares], [(6, *count) for count in counts])
    assert broken_rules(db, COUNT_COMPARISON) == set()
    return pytest.approx([scales[route, stop] * boardings for route, stop, boardings in fares])


def test_a_count_is_compared_with_the_fares_of_its_own_complete_days(db):
    fares = [(6, "7", "A", 10), (7, "7", "A", 30), (8, "7", "A", 1), (6, "9", "A", 5)]
    scales = scales_of(db, fares, [(6, "7", None, 12), (8, "7", None, 99)])
    assert [scales[route, stop] for route in "79" for stop in ("A", None)] == [1.2, 1.2, 1, 1]
    assert broken_rules(db, COUNT_COMPARISON) == set()


def test_counts_by_route_and_by_stop_are_both_met(db):
    fares = [(6, route, stop, 10) for route in "79" for stop in "AB"]
    counts = [(6, "7", None, 40), (6, "9", None, 20), (6, None, "A", 36), (6, None, "B", 24)]
    scales = scales_of(db, fares, counts)
    assert [scales[route, stop] for route in "79" for stop in "AB"] == pytest.approx([2.4, 1.6, 1.2, 0.8])


@pytest.mark.parametrize("other", [("7", None), ("9", None), (None, "A"), (None, "B"), (None, None)])
def test_a_count_does_not_make_up_again_for_fares_with_no_route_or_stop(db, other):
    count = ("7", None, 60) if other[0] is None else (None, "A", 60)
    assert scaled(db, [("7", "A", 20), (*other, 20)], [count]) == [30, 30]


def test_fares_with_no_route_follow_the_routes_at_their_stop(db):
    fares = [("7", "A", 10), ("9", "B", 10), (None, "A", 10), ("7", None, 10), ("5", None, 10)]
    assert scaled(db, fares, [("7", None, 60)]) == [20, 10, 20, 20, 10]


@pytest.mark.parametrize("route", [None, "7"])
def test_rides_from_a_gate_are_no_part_of_a_routes_count(db, route):
    fares = [(6, "7", "A", 10), (6, None, "A", 10, "metro"), (6, route, "B", 10, "metro")]
    counts = [(6, "7", None, 40 if route else 20)]
    assert scales_of(db, fares, counts)["7", "A"] == 2
    assert scales_of(db, fares, counts, "metro")[None, "A"] == 1


@pytest.mark.parametrize(
    ("fares", "counts", "boardings"),
    [
        pytest.param([("7", "P1", 10)], [("R7", None, 20)], [20], id="a route's id"),
        pytest.param([("R7", "P1", 10)], [("7", "P", 20)], [20], id="its name, at a station"),
        pytest.param([("7", "A", 10)], [("7", None, 20), ("R7", None, 20)], [20], id="both spellings"),
        pytest.param([("N", "A", 10)], [("N1", None, 5), ("N2", None, 15)], [20], id="two ids of one name"),
        pytest.param(
            [("N1", "A", 5), ("N2", "A", 15)], [("N", None, 40)], [10, 30], id="one name of two ids"
        ),
        pytest.param(
            [("2", "A", 5), ("3", "A", 5)], [("1", None, 6), ("2", None, 7)], [6, 7], id="ids like names"
        ),
        pytest.param([("2", "A", 5), ("3", "A", 5)], [("2", None, 7)], [7, 5], id="a tie goes to the fares"),
        pytest.param([("7", "P", 10)], [(None, "P1", 5), (None, "P2", 15)], [20], id="platforms"),
        pytest.param(
            [("7", "P1", 5), ("7", "P2", 5)],
            [(None, "P", 20), (None, "P1", 8)],
            [8, 12],
            id="a station and a platform",
        ),
    ],
)
def test_counts_may_spell_routes_and_stops_as_the_network_does(db, fares, counts, boardings):
    assert scaled(db, fares, counts) == boardings


def test_a_count_on_no_complete_day_is_reported(db):
    assert set(scales_of(db, [(6, "7", "A", 5), (8, "7", "A", 1)], [(8, "7", None, 10)]).values()) == {1}
    assert broken_rules(db, COUNT_COMPARISON) == {"counts_are_used"}


def test_a_count_that_matches_no_fare_is_reported(db):
    assert set(scales_of(db, [(6, None, "A", 5)], [(6, "Total", None, 10)]).values()) == {1}
    assert broken_rules(db, COUNT_COMPARISON) == {"counts_have_fares"}


def test_without_counts_nothing_is_scaled(db):
    assert scales_of(db, [(6, "7", "A", 5)], []) == {}


@pytest.mark.parametrize(("clock", "period"), [("06:00", "day"), ("22:00", "owl's"), ("05:59", "owl's")])
def test_the_last_period_runs_until_the_first_begins(db, clock, period):
    define_periods(db, DemandSettings(periods={"owl's": time(22), "day": time(6)}))
    assert db.sql(f"select period_of(timestamp '2019-05-06 {clock}')").fetchall() == [(period,)]
