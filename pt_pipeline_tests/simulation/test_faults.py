from dataclasses import replace

import pytest

from pt_pipeline.database import scalar
from pt_pipeline_tests.simulation.cities import WEEKEND, simulated, values

FAULTS = {"gps_offset_m": (0, 500), "shared_number_share": 0.5, "clock_reset_share": 0.5}


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    with simulated(tmp_path_factory.mktemp("faulty"), replace(WEEKEND, days=1, **FAULTS)) as db:
        yield db


def test_an_offset_moves_every_fix(city, faulty):
    mean_lat = "select avg(lat) from gps where time < '2019-05-11'"
    assert 111_195 * (scalar(faulty, mean_lat) - scalar(city, mean_lat)) == pytest.approx(500, abs=1)


def test_a_shared_number_is_on_two_routes_in_the_fixes_and_the_fares(faulty):
    shared = "select vehicle_id from {} group by vehicle_id having count(distinct route_id) = 2"
    assert values(faulty, shared.format("gps")) == values(faulty, shared.format("afc where mode = 'bus'"))
    assert len(values(faulty, shared.format("gps"))) == scalar(faulty, "select count(*) // 4 from clocks")


def test_taps_after_a_reset_have_the_new_error(faulty):
    assert scalar(
        faulty, "select avg((clock_error_s <> error_after_reset_s)::int) from clocks"
    ) == pytest.approx(0.5, abs=0.03)
    lateness = """
        select epoch(tap_time - board_time) - if(board_time >= reset_time, error_after_reset_s, clock_error_s)
        from rides inner join clocks using (vehicle_id)
        where records <> 'beijing' and (abs(epoch(board_time - reset_time)) < 20) is not true
    """
    assert values(faulty, lateness) <= set(range(17))
