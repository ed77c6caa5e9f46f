"""How right calibration is, and how fast it finds stop visits.

    python -m benchmarks.calibration               simulated cities, and the rate beside a peer
    python -m benchmarks.calibration --faults      simulated cities with an offset, shared numbers or resets
    python -m benchmarks.calibration --data DIR    WMATA's pings, GTFS, taps and expected stops

Everything goes through `pt-pipeline run`. Seeds from 1000, each with its own network, are kept for scoring.
"""

import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import click
import pandas as pd

from benchmarks.cities import WORKING_DAY
from benchmarks.measuring import COMMAND, time_process
from benchmarks.peers import time_peer
from pt_pipeline import Project
from pt_pipeline.calibration.day import calibrate_day
from pt_pipeline.database import connect, literal, scalar
from pt_pipeline.folders import create_project
from pt_pipeline.settings.calibration import CalibrationSettings
from pt_pipeline.simulation import Scenario, simulate

FIRST_SEED = 1000
TIMED_RIDERS = 60_000
WMATA_SETTINGS = 'timezone = "America/New_York"\nstart_date = 2026-02-16\nend_date = 2026-02-16\n'

SCORED_RIDES = """
    select
        truth.has_alight_stop,
        rides_that_day > 1 as has_another_ride,
        stage.board_stop is not distinct from truth.board_stop as is_board_exact,
        (stage.board_stop <> truth.board_stop) is true as is_board_wrong,
        stage.alight_stop is not distinct from truth.alight_stop as is_alight_exact,
        stage.alight_stop is not null as has_alighting,
        metres_between(found.lat, found.lon, real.lat, real.lon) <= 400 as is_alight_near,
        (abs(minutes_between(truth.board_time, stage.board_time)) <= 1) is true as is_board_timely
    from (select *, count(*) over (partition by rider_id) as rides_that_day from truth) as truth
    left join calibrated_stages as stage using (rider_id, tap_time)
    left join stops as found on found.stop_id = stage.alight_stop
    left join stops as real on real.stop_id = truth.alight_stop
    where truth.mode = 'bus'
"""

Records = Literal["tap_on", "beijing"]
MEASURES: dict[Records, dict[str, tuple[str, str]]] = {
    "tap_on": {
        "exact boarding stop": ("is_board_exact", "true"),
        "an alighting stop, where the rider has another ride": ("has_alighting", "has_another_ride"),
        "of those, within 400 m": ("is_alight_near", "has_another_ride and has_alighting"),
        "of those, exact": ("is_alight_exact", "has_another_ride and has_alighting"),
    },
    "beijing": {
        "exact alighting stop, where it was not recorded": ("is_alight_exact", "not has_alight_stop"),
        "boarding time within 60 s": ("is_board_timely", "true"),
    },
}
FAULTS: dict[str, dict[str, Any]] = {
    "GPS 550 m from the stops": {"gps_offset_m": (-330, 440)},
    "every number on two buses": {"shared_number_share": 1},
    "every clock reset": {"clock_reset_share": 1, "wrong_clock_share": 0.5},
}
FAULTS["all three"] = {name: value for fault in FAULTS.values() for name, value in fault.items()}
FAULT_MEASURES = {"right boarding stop": ("is_board_exact", "true"), "wrong one": ("is_board_wrong", "true")}


def run_city(root: Path, seed: int, records: Records, **options: Any) -> Project:
    simulate(root, Scenario(days=1, start=WORKING_DAY, seed=seed, records=records, survey_size=0, **options))
    time_process(*COMMAND, "run", "--project", root)
    return Project(root)


def score_cities(folder: Path, records: Records, seeds: range, fault: str | None = None) -> None:
    cities = []
    for seed in seeds:
        project = run_city(folder / f"{fault or records} {seed}", seed, records, **FAULTS.get(fault, {}))
        with project.connect() as db:
            db.execute(f"create view truth as from {literal(project.root / 'truth' / 'rides_*.parquet')}")
            cities.append(db.sql(SCORED_RIDES).df().assign(seed=seed))

    with connect() as db:
        db.register("rides", pd.concat(cities))
        title = f"Simulated {records} records" + (f", {fault}" if fault else "")
        print(f"{title}: {len(db.table('rides')):,} bus rides in {len(seeds)} cities")
        for label, (is_right, among) in (FAULT_MEASURES if fault else MEASURES[records]).items():
            share = f"select avg({is_right}::integer) from rides where {among}"
            by_city = [city_share for (city_share,) in db.sql(f"{share} group by seed").fetchall()]
            print(f"  {label:54} {scalar(db, share):6.1%}  ({min(by_city):.1%} to {max(by_city):.1%})")


def time_visits(folder: Path) -> None:
    """Both start from fixes in memory. The peer takes one line per route, so it is given one direction."""
    with run_city(folder / "timed", FIRST_SEED, "tap_on", riders=TIMED_RIDERS).connect() as stored:
        names = ("raw_gps", "stops", "route_stops", "route_patterns")
        inputs = {name: stored.table(name).to_arrow_table() for name in names}
        inputs["raw_afc"] = stored.table("raw_afc").limit(0).to_arrow_table()
        stored.table("raw_gps").write_parquet(str(folder / "fixes.parquet"))
        stored.sql("""
            select route_id, sequence, stop_id, lat, lon from route_stops inner join stops using (stop_id)
            where direction = '0' and route_id in (select route_id from raw_gps)
        """).write_parquet(str(folder / "route_stops.parquet"))

    def seconds() -> float:
        with connect() as db:
            for name, rows in inputs.items():
                db.register(name, rows)
            began = time.perf_counter()
            calibrate_day(db, WORKING_DAY, CalibrationSettings()).stop_visits.to_arrow_table()
            return time.perf_counter() - began

    seconds()  # loads the compiled kernels
    fixes, ours = len(inputs["raw_gps"]), seconds()
    peer = time_peer("transbigdata", folder / "fixes.parquet", folder / "route_stops.parquet")
    print(f"Stop visits from {fixes:,} simulated fixes: {fixes / ours:,.0f} fixes/s")
    print(f"  transbigdata: {fixes / peer:,.0f} fixes/s; ours is {peer / ours:.0f} times that")


NEAR_THE_AGENCYS_STOP = """
    select card_id, metres_between(fix.lat, fix.lon, stops.lat, stops.lon) <= 60 as is_near
    from expected
    inner join calibrated_stages using (rider_id)
    inner join stops on stop_id = true_stop
    inner join raw_gps as fix using (vehicle_id)
    qualify row_number() over (
        partition by card_id order by abs(minutes_between(fix.time, board_time)), fix.time
    ) = 1
"""


def score_wmata(root: Path, data: Path) -> None:
    create_project(root)
    (root / "pipeline.toml").write_text(WMATA_SETTINGS)
    for name, source in (("taps.csv", "afc"), ("pings.csv", "gps"), ("gtfs.zip", "network")):
        shutil.copyfile(data / name, root / "landing" / source / name)
    time_process(*COMMAND, "run", "--project", root)

    project, expected = Project(root), pd.read_csv(data / "expected_stops.csv", dtype=str)
    expected["rider_id"] = pd.Series(project.rider_ids(expected.card_id), dtype="uint64")
    with project.connect() as db:
        db.register("expected", expected)
        is_near = expected.card_id.map(dict(db.sql(NEAR_THE_AGENCYS_STOP).fetchall())).astype(bool)
        found = dict(db.sql("select rider_id, board_stop from calibrated_stages").fetchall())
        corrected = scalar(db, "select count(*) from reader_clocks where is_applied")
    stops = pd.Series([found.get(rider) for rider in expected.rider_id])
    print(
        f"WMATA: {(stops == expected.true_stop).mean():.1%} of {len(expected):,} taps get the agency's stop"
    )
    is_right = (stops == expected.true_stop)[is_near]
    print(f"  {is_right.mean():.1%} of the {len(is_right):,} that were made within 60 m of that stop")
    print(f"  {stops.isna().mean():.1%} get none; {corrected} reader clocks are corrected")


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--cities", default=5, show_default=True)
@click.option("--faults", is_flag=True)
def main(data: Path | None, cities: int, faults: bool) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        if data:
            score_wmata(folder, data)
            return
        seeds = range(FIRST_SEED, FIRST_SEED + cities)
        if faults:
            for fault in FAULTS:
                score_cities(folder, "tap_on", seeds, fault)
            return
        for records in MEASURES:
            score_cities(folder, records, seeds)
        time_visits(folder)


if __name__ == "__main__":
    main()
