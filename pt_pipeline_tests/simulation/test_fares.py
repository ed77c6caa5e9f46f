from dataclasses import replace

import numpy as np
import pytest

from pt_pipeline.database import scalar
from pt_pipeline.simulation.fares import card_numbers, record
from pt_pipeline.simulation.fleet import Clocks
from pt_pipeline_tests.simulation.cities import WEEKEND, simulated, values

FRIDAY = replace(WEEKEND, riders=500, days=1, gps=False, survey_size=0)


@pytest.fixture(scope="module")
def records(city):
    city.execute("""
        create temp view records as
        select distinct rider_id_of(card_id) as rider_id, coalesce(board_time, alight_time) as tap_time, *
        from afc
    """)
    return city


def test_each_ride_has_one_record_and_a_few_are_delivered_twice(records):
    [(joined, rides, distinct, rows)] = records.sql("""
        select (select count(*) from rides join records using (rider_id, tap_time)),
               (select count(*) from rides), (select count(*) from records), (select count(*) from afc)
    """).fetchall()
    assert joined == rides == distinct
    assert 1.001 < rows / rides < 1.006


def test_what_is_recorded_is_true_but_for_the_readers_clock(records):
    [(is_true, latest_on, earliest_on, latest_off, earliest_off)] = records.sql("""
        with compared as (
            select
                (r.mode, r.route_id, r.vehicle_id, r.board_stop, r.alight_stop) is not distinct from (
                    rides.mode, rides.route_id, rides.vehicle_id,
                    if(has_board_stop, rides.board_stop, null), if(has_alight_stop, rides.alight_stop, null)
                ) as is_true,
                epoch(r.board_time - rides.board_time) - coalesce(clock_error_s, 0) as on_s,
                epoch(r.alight_time - rides.alight_time) - coalesce(clock_error_s, 0) as off_s
            from rides left join clocks using (service_date, vehicle_id)
            join records r using (rider_id, tap_time)
        )
        select bool_and(is_true), max(on_s), min(on_s), max(off_s), min(off_s) from compared
    """).fetchall()
    assert is_true
    assert (earliest_on, latest_on, earliest_off, latest_off) == pytest.approx((0, 15, -15, 0), abs=1)


def test_mixed_records_go_by_route(city):
    styles = "select count(distinct records) from rides where mode = 'bus' group by "
    assert values(city, styles + "route_id") == {1}
    assert values(city, styles + "mode") == {3}


@pytest.mark.parametrize(
    ("style", "filled"),
    [("full", (1, 0.9, 0.97, 0.87)), ("beijing", (0, 0.9, 1, 0.9)), ("tap_on", (1, 0, 0, 0))],
)
def test_buses_record_what_their_style_says(tmp_path, style, filled):
    with simulated(tmp_path, replace(FRIDAY, records=style)) as db:
        shares = db.sql("""
            select count(columns('(board|alight)_(time|stop)')) / count(*) from afc where mode = 'bus'
        """).fetchall()
    assert shares[0] == pytest.approx(filled, abs=0.05)


def test_taps_are_the_ends_of_the_same_rides(tmp_path):
    with simulated(tmp_path / "rides", FRIDAY) as db:
        ends = db.sql("""
            select card_id, board_time, 'on', board_stop from afc where board_time is not null
            union all
            select card_id, alight_time, 'off', alight_stop from afc where alight_time is not null
            order by all
        """).fetchall()
    with simulated(tmp_path / "taps", replace(FRIDAY, layout="taps")) as db:
        assert db.sql("select card_id, time, event, stop_id from afc order by all").fetchall() == ends


def test_records_are_delivered_in_order_of_time(city):
    out_of_order = """
        select count(*) from (
            select coalesce(board_time, alight_time) as tap from afc
            qualify tap < lag(tap) over (order by rowid)
        )
    """
    assert scalar(city, out_of_order) == 0


def test_two_clocks_never_give_a_rider_the_same_tap_twice():
    riders = 200
    rides = {name: np.tile([0, 1], riders) for name in ["vehicle", "route", "board_stop", "alight_stop"]}
    rides |= {"rider": np.arange(riders).repeat(2), "board": np.tile([30_000, 30_300], riders)}
    rides |= {"alight": rides["board"] + 120}
    clocks = Clocks(error=np.array([300, 0]), reset=np.full(2, np.inf), error_after=np.zeros(2, int))
    taps = record(np.random.default_rng(0), replace(FRIDAY, records="tap_on"), rides, clocks, np.arange(2))[
        "tap"
    ]
    assert (taps[::2] != taps[1::2]).all()


def test_card_numbers_are_long_distinct_and_some_begin_with_zeros(city):
    assert len(np.unique(card_numbers(np.arange(19_900_000, 20_000_000)))) == 100_000
    assert values(city, "select length(card_id) from afc") == {16}
    assert values(city, "select card_id like '00%' from afc") == {True, False}
