from datetime import date

import numpy as np
import pytest

from pt_pipeline.database import scalar
from pt_pipeline.simulation import Scenario
from pt_pipeline.simulation.fleet import Service
from pt_pipeline.simulation.network import Network
from pt_pipeline.simulation.scenario import NONE


def test_a_bus_is_at_one_stop_at_a_time(city):
    overlaps = """
        select count(*) from (
            from visits
            qualify arrival_time < lag(departure_time) over (partition by vehicle_id order by arrival_time)
                or departure_time <= arrival_time
        )
    """
    assert scalar(city, overlaps) == 0


def test_the_next_visit_is_the_first_bus_that_has_not_left():
    scenario, rng = Scenario(), np.random.default_rng(0)
    service = Service(scenario, Network(scenario), date(2019, 5, 6))
    calls, times = rng.choice(service.call, 300), rng.integers(4 * 3600, 26 * 3600, 300)
    expected = [
        min(service.departure[(service.call == call) & (service.departure > time)], default=NONE)
        for call, time in zip(calls, times, strict=True)
    ]
    visits = service.next_visit(calls, times)
    assert np.where(visits == NONE, NONE, service.departure[visits]).tolist() == expected
    assert NONE in expected


def test_a_standing_bus_is_seen_at_its_stop_with_the_stated_noise_and_the_odd_wild_fix(city):
    off_m = city.sql("""
        select metres_between(gps.lat, gps.lon, stops.lat, stops.lon) as off_m
        from gps asof join visits on gps.vehicle_id = visits.vehicle_id and time >= arrival_time
        join stops using (stop_id)
        where time <= departure_time
    """).fetchnumpy()["off_m"]
    assert np.median(off_m) == pytest.approx(12 * np.sqrt(2 * np.log(2)), rel=0.05)  # Rayleigh
    assert 0.0005 < np.mean(off_m > 100) < 0.002


def test_fixes_come_at_the_stated_interval_with_gaps(city):
    gaps = city.sql("""
        select epoch(time - lag(time) over (partition by vehicle_id order by time)) as gap
        from gps qualify gap < 3600
    """).fetchnumpy()["gap"]
    assert gaps.min() > 0
    assert np.median(gaps) == 25
    assert 0.0005 < np.mean(gaps > 100) < 0.003


def test_the_peak_slows_buses_on_working_days_only(city):
    [(friday,), (saturday,), _] = city.sql("""
        with runs as (
            select service_date, hour(departure_time) as hour,
                   epoch(lead(arrival_time) over bus - departure_time) as run_s
            from visits window bus as (partition by service_date, vehicle_id order by arrival_time)
        )
        select avg(run_s) filter (hour = 8) / avg(run_s) filter (hour = 12)
        from runs group by service_date order by service_date
    """).fetchall()
    assert friday > 1.15
    assert saturday == pytest.approx(1, abs=0.05)


def test_a_quarter_of_readers_are_minutes_off_and_drift(city):
    errors = city.sql("select clock_error_s from clocks order by service_date, vehicle_id").fetchnumpy()
    errors = errors["clock_error_s"].reshape(3, -1)
    wrong = errors[errors != 0]
    assert np.mean(errors != 0) == pytest.approx(0.25, abs=0.02)
    assert 60 <= np.abs(wrong).min() <= np.abs(wrong).max() <= 360
    assert wrong.min() < 0 < wrong.max()
    assert 0 < np.abs(np.diff(errors, axis=0)).max() <= 2
