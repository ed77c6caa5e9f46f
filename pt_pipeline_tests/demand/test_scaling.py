from datetime import time

import pytest

from pt_pipeline.demand.average_day import define_periods
from pt_pipeline.demand.scaling import scale_to_counts
from pt_pipeline.settings.demand import DemandSettings
from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline.tables.chains import SERVICE_DAYS
from pt_pipeline.tables.demand import BOARDING_SCALES, COUNT_COMPARISON
from pt_pipeline.tables.raw import BOARDING_COUNTS
from pt_pipeline_tests.support import broken_rules, keep, load

DAYS = [
    {"service_date": "2019-05-06", "is_working_day": True, "status": "complete"},
    {"service_date": "2019-05-07", "is_working_day": True, "status": "complete"},
    {"service_date": "2019-05-08", "is_working_day": True, "status": "partial"},
]


def scales_of(db, fares, counts):
    """Each is a list of day, route, stop and boardings."""
    load(db, SERVICE_DAYS, DAYS)
    for table, names, rows in [
        (CALIBRATED_STAGES, ("route_id", "board_stop", "passengers"), fares),
        (BOARDING_COUNTS, ("route_id", "stop_id", "boardings"), counts),
    ]:
        dated = (
            {"service_date": f"2019-05-0{day}", **dict(zip(names, row, strict=True))} for day, *row in rows
        )
        load(db, table, dated)
    for table, rows in zip((BOARDING_SCALES, COUNT_COMPARISON), scale_to_counts(db), strict=True):
        keep(db, table, rows)
    assert broken_rules(db, BOARDING_SCALES) == set()
    return dict(db.sql("select (route_id, stop_id), scale from boarding_scales").fetchall())


def test_a_count_is_compared_with_the_fares_of_its_own_complete_days(db):
    fares = [(6, "7", "A", 10), (7, "7", "A", 30), (8, "7", "A", 1), (6, "9", "A", 5)]
    scales = scales_of(db, fares, [(6, "7", None, 12), (8, "7", None, 99)])
    assert scales == {("7", "A"): 1.2, ("7", None): 1.2, ("9", "A"): 1, ("9", None): 1}
    assert broken_rules(db, COUNT_COMPARISON) == set()


def test_counts_by_route_and_by_stop_are_both_met(db):
    fares = [(6, route, stop, 10) for route in "79" for stop in "AB"]
    counts = [(6, "7", None, 40), (6, "9", None, 20), (6, None, "A", 36), (6, None, "B", 24)]
    scales = scales_of(db, fares, counts)
    assert [scales[route, stop] for route in "79" for stop in "AB"] == pytest.approx([2.4, 1.6, 1.2, 0.8])


def test_a_stops_count_does_not_make_up_again_for_fares_with_no_stop(db):
    scales = scales_of(db, [(6, "7", "A", 5), (6, "7", None, 5)], [(6, "7", "A", 10)])
    assert scales == {("7", "A"): 1, ("7", None): 1}


def test_a_count_that_matches_no_fare_is_reported(db):
    assert set(scales_of(db, [(6, None, "A", 5)], [(6, "Total", None, 10)]).values()) == {1}
    assert broken_rules(db, COUNT_COMPARISON) == {"counts_have_fares"}


def test_without_counts_nothing_is_scaled(db):
    assert scales_of(db, [(6, "7", "A", 5)], []) == {}


@pytest.mark.parametrize(("clock", "period"), [("06:00", "day"), ("22:00", "owl's"), ("05:59", "owl's")])
def test_the_last_period_runs_until_the_first_begins(db, clock, period):
    define_periods(db, DemandSettings(periods={"owl's": time(22), "day": time(6)}))
    assert db.sql(f"select period_of(timestamp '2019-05-06 {clock}')").fetchall() == [(period,)]
