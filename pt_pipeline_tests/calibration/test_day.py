import random
from datetime import timedelta

import pytest

from pt_pipeline import rider_batches
from pt_pipeline.calibration import fleet
from pt_pipeline.database import connect
from pt_pipeline.orchestration.assets.calibration import calibrate
from pt_pipeline.orchestration.assets.raw import raw_gps
from pt_pipeline_tests.calibration.town import EAST, HOUR, WEST, Town, at
from pt_pipeline_tests.ingest.agency import Agency
from pt_pipeline_tests.support import DAY


def tables(town):
    return [town.rows(f"from {table.name} order by all") for table in calibrate.writes]


def test_a_day_with_nothing_gives_empty_tables(town):
    assert tables(town.calibrate()) == [[]] * len(calibrate.writes)


@pytest.mark.parametrize("routes", [{}, None], ids=["copied", "calibrated"])
def test_a_complete_record_is_one_unchanged_stage(db, routes):
    town = Town(db, routes=routes)
    record = {"board_stop": "A", "alight_stop": "E", "card_type": "senior", "mode": "tram", "vehicle_id": "T"}
    town.ride(on=8 * HOUR + 0.123456, off=30 * HOUR, rider=2**64 - 1, **record)
    town.ride(off=30 * HOUR, rider=1, is_paired_exit=True)
    town.rides[0]["rider_id"], town.rides[1]["rider_id"] = str(2**64 - 1), "1"
    [stage] = town.calibrate().stages()
    times = {"board_time": at(8 * HOUR + 0.123456), "alight_time": at(30 * HOUR), "rider_id": 2**64 - 1}
    assert stage.items() >= (record | times | {"board_source": "recorded", "route_id": "7"}).items()
    assert stage["distance_m"] == pytest.approx(1800, abs=1)


def test_results_do_not_depend_on_row_order_or_batches(town, monkeypatch):
    rng = random.Random(0)
    for number in range(6):
        bus = town.bus(8 * HOUR + 400 * number).shuttle(6)
        for call in bus.calls * 2:
            stop = rng.choice([call.stop, None])
            town.ride(bus, call.arrival + 8 + 100 * (number % 2), rider=rng.randrange(150), board_stop=stop)
    fixes = [fix for bus in town.buses for fix in bus.fixes()]
    fixes += [fix | {"lat": fix["lat"] + 0.001} for fix in fixes[::7]]
    town.rides += [ride | {"vehicle_id": "V1"} for ride in town.rides[::7]]
    expected = tables(town.calibrate(fixes, audit_rides=100))

    rng.shuffle(fixes)
    rng.shuffle(town.rides)
    town.db = connect(memory_mb=200, threads=1)
    monkeypatch.setattr(rider_batches, "BATCH_ROWS", 7)
    monkeypatch.setattr(fleet, "BYTES_PER_FIX", 800_000)
    assert tables(town.calibrate(fixes, audit_rides=100)) == expected
    assert len(town.stages()) == len(town.rides)


def test_one_gps_file_may_hold_several_days(town, tmp_path):
    fixes = town.bus(24 * HOUR - 600).serve(EAST).serve(WEST).fixes()
    rows = [
        f"V1,{fix['time'] + timedelta(days)},{fix['lat']},{fix['lon']}"
        for fix in fixes
        for days in (1, 0, -1)
    ]
    agency = Agency(tmp_path)
    agency.land("gps/week.csv", "\n".join(["vehicle_id,time,lat,lon", *rows]))
    own = agency.build(raw_gps).db.sql(f"from raw_gps where service_date = '{DAY}'").to_dicts()
    assert town.calibrate(own).trips() == f"{EAST} {WEST}"
