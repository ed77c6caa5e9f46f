"""The pipeline's speed on simulated cities, through `pt-pipeline run` with every check on.

python -m benchmarks.speed [--rides N] [CASE]...
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from benchmarks import afterwards, cities
from benchmarks.launching import launching
from benchmarks.measuring import (
    COMMAND,
    Timing,
    bare_load,
    count_rows,
    print_steps,
    time_process,
    time_run,
    time_tick,
)
from benchmarks.peers import time_peer
from benchmarks.shapes import shapes, split_files
from pt_pipeline import Project
from pt_pipeline.database import literal
from pt_pipeline.simulation import Scenario, simulate

DISK_BYTES_PER_RIDE = 100

READ_FILES = """
import sys, pt_pipeline
from pt_pipeline.orchestration.build.prerequisites import read_new_files
read_new_files(pt_pipeline.Project(sys.argv[1]))
"""
ANALYSE = """
import sys, time, pathlib, pandas, pt_pipeline
landed = sorted(pathlib.Path(sys.argv[1]).glob("landing/*/*.csv"))
frames = {
    name: pandas.concat(pandas.read_csv(file) for file in landed if name in (file.stem, file.parent.name))
    for name in sys.argv[2:]
}
began = time.perf_counter()
pt_pipeline.analyse(**frames, settings={"timezone": "Asia/Shanghai"})
print(time.perf_counter() - began)
"""
STAYS = """
    select
        dense_rank() over (order by rider_id) as user_id, lat, lon,
        depart_time at time zone 'UTC' as started_at, started_at + interval 1 hour as finished_at
    from travel_chains join stops on stop_id = destination_stop
    where rider_id % {one_in} = 0
"""
TAPS = """
    select
        row_number() over (order by tap_time) as id, tap_time as fecha, rider_id >> 1 as id_tarjeta,
        mode as modo, dense_rank() over (order by route_id) as id_linea,
        dense_rank() over (order by vehicle_id) as interno, lat as latitud, lon as longitud
    from calibrated_stages join stops on stop_id = board_stop
"""


def day(root: Path, rides: int) -> None:
    """A day from CSV to chains, and a tenth of it."""
    whole, tenth = _one_day(root / "whole", rides, 4), _one_day(root / "tenth", rides // 10, 4)
    print(f"  Ten times the data takes {whole / tenth:.1f} times as long")
    taps = root / "taps.csv"
    with Project(root / "tenth").connect() as db:
        db.execute(f"copy ({TAPS}) to {literal(taps)}")
        peer_rate = len(db.read_csv(str(taps))) / time_peer("urbantrips", taps)
    _print_peer("urbantrips", peer_rate, "taps", count_rows(root / "whole", "raw_afc") / whole)


def gps(root: Path, rides: int) -> None:
    """The same day, tap-on only, with three fixes to a ride."""
    _one_day(root, rides, 6, records="tap_on", gps=True, fix_interval_s=18)


def graphs(root: Path, rides: int) -> None:
    """A month's graph layers and indicators, beside peers that only find places."""
    *_, timing = _month(root, riders=rides // 10, rare_share=0.3)
    chains, riders = count_rows(root, "travel_chains"), count_rows(root, "indicators")
    rate = chains / timing.within("travel_graphs")
    print(f"  {riders:,} riders and {chains:,} chains: {rate:,.0f} chains/s")
    for peer, most_stays in (("trackintel", 200_000), ("fastmob", 3_000_000)):
        stays = root / "stays.parquet"
        with Project(root).connect() as db:
            db.execute(f"copy ({STAYS.format(one_in=1 + chains // most_stays)}) to {literal(stays)}")
            peer_rate = len(db.read_parquet(str(stays))) / time_peer(peer, stays)
        _print_peer(peer, peer_rate, "stays", rate)


def month(root: Path, rides: int) -> None:
    """Thirty such days, to the report. Then queries, a late file, `verify` and `erase`."""
    if (needed := 30 * rides * DISK_BYTES_PER_RIDE) > shutil.disk_usage(root).free:
        raise click.UsageError(
            f"This needs {needed / 1e9:.0f} GB. Lower --rides, or set TMPDIR to a larger disk."
        )
    timings = _month(root, riders=int(rides / cities.RIDES_PER_RIDER_ON_AN_AVERAGE_DAY))
    total = count_rows(root, "calibrated_stages")
    stored = sum(file.stat().st_size for file in (root / "store").rglob("*"))
    print(
        f"  {total:,} rides of {count_rows(root, 'indicators'):,} riders: "
        f"{sum(timing.seconds for timing in timings) / 60:.1f} min, "
        f"{max(timing.peak_gb() for timing in timings):.1f} GB; {stored / total:.0f} bytes stored per ride",
        flush=True,
    )
    afterwards.time_queries(root)
    afterwards.time_late_file(root, sum(timing.seconds for timing in timings))
    afterwards.time_upkeep(root)


def dataframes(root: Path, rides: int) -> None:
    """`analyse` on a month of 1,500 riders, in a new process each time."""
    for seed, records in ((6, "full"), (5, "mixed")):
        simulate(root / records, Scenario(riders=1500, seed=seed, records=records))
    network = ["afc", "stops", "route_stops"]
    for label, records, inputs in [
        ("To compile, with GPS", "mixed", [*network, "gps"]),
        ("Rides with both ends", "full", network),
        ("The same with a survey", "full", [*network, "survey"]),
        ("Mixed records, GPS and a survey", "mixed", [*network, "gps", "survey"]),
    ]:
        seconds = subprocess.check_output(
            [sys.executable, "-W", "ignore", "-c", ANALYSE, root / records, *inputs]
        )
        print(f"  {label}: {float(seconds):.1f} s")


def overheads(root: Path, rides: int) -> None:
    """Starting up, and a year of tiny days."""
    simulation, scenario = cities.new_city(root, 8, riders=100, days=365)
    for each in scenario.dates:
        simulation.write_day(each, truth=False)
    timing = time_run(root)
    days = timing.until("travel_chains") - timing.until("deliveries")
    workers = Project(root).settings.resources.worker_count
    print(f"  A year of tiny days: {timing.seconds:.0f} s; {days / 365 * workers:.2f} s a day on each worker")
    for label, command in {
        "A run with nothing to do": [*COMMAND, "run", "--project", root],
        "pt-pipeline --help": [*COMMAND, "--help"],
        "Loading the definitions": [sys.executable, "-c", "import pt_pipeline.definitions"],
    }.items():
        print(f"  {label}: {min(time_process(*command).seconds for _ in range(3)):.2f} s")


def files(root: Path, rides: int) -> None:
    """Twenty thousand landed files, of which nothing has changed, and then only their permissions."""
    simulation, scenario = cities.new_city(root, 8, riders=rides // 500, days=10)
    for each in scenario.dates:
        simulation.write_day(each, truth=False)
    split_files(root, parts=2000)
    run = [*COMMAND, "run", "--project", root]
    print(f"  The first run: {time_process(*run).seconds:.0f} s", flush=True)
    print(f"  A run with nothing to do: {min(time_process(*run).seconds for _ in range(3)):.1f} s")
    print(f"  A sensor tick: {min(time_tick(root) for _ in range(3)):.1f} s")
    print(f"  pt-pipeline verify: {time_process(*COMMAND, 'verify', '--project', root).seconds:.1f} s")
    for file in cities.fare_files(root):
        file.chmod(0o640)
    print(f"  A run after chmod on every file: {time_process(*run).seconds:.0f} s")


def _one_day(root: Path, rides: int, memory_gb: int, **options: Any) -> float:
    riders = int(rides / cities.RIDES_PER_RIDER_ON_A_WORKING_DAY)
    simulation, _ = cities.new_city(
        root, memory_gb, riders=riders, start=cities.WORKING_DAY, days=1, **options
    )
    written = simulation.write_day(cities.WORKING_DAY, truth=False)
    files = [*cities.fare_files(root), *root.glob("landing/gps/*")]
    bare = {"into memory": bare_load(files, True), "into a database file": bare_load(files, False)}
    timing = time_run(root)
    seconds = timing.until("travel_chains")
    print_steps(root, timing)
    print(
        f"  {written:,} rides and {count_rows(root, 'raw_gps'):,} fixes to chains: {seconds:.1f} s, "
        f"{timing.peak_gb(until='travel_chains'):.1f} GB"
    )
    for target, load in bare.items():
        print(f"    {seconds / load:.1f} times the bare load {target} ({load:.1f} s)")
    return seconds


def _print_peer(peer: str, rate: float, unit: str, ours: float) -> None:
    print(f"  {peer}: {rate:,.0f} {unit}/s; ours is {ours / rate:.1f} times that")


def _month(root: Path, **options: Any) -> list[Timing]:
    """Simulate a month and run it. Big files are read as they come, and removed."""
    simulation, scenario = cities.new_city(root, 6, **options)
    readings = []
    for each in scenario.dates:
        simulation.write_day(each, truth=False)
        if each.day == 12:
            afterwards.hold_back(cities.fare_files(root)[-1], root)
        if sum(file.stat().st_size for file in cities.fare_files(root)) > 3e9:
            readings.append(time_process(sys.executable, "-c", READ_FILES, root))
            for file in cities.fare_files(root):
                file.unlink()
    simulation.write_survey()
    run = time_run(root)
    if readings:
        print(f"    {'reading beforehand':18} {sum(timing.seconds for timing in readings):7.1f} s")
    print_steps(root, run)
    return [*readings, run]


CASES = {
    case.__name__: case for case in (day, gps, graphs, month, dataframes, shapes, overheads, launching, files)
}


@click.command(help=__doc__)
@click.option("--rides", default=1_000_000, help="Rides in a day. The other sizes follow from it.")
@click.argument("cases", nargs=-1, type=click.Choice(list(CASES)))
def main(rides: int, cases: tuple[str, ...]) -> None:
    for name in cases or CASES:
        print(f"{name}: {CASES[name].__doc__}", flush=True)
        with TemporaryDirectory(prefix="pt-bench-") as folder:
            CASES[name](Path(folder), rides)


if __name__ == "__main__":
    main()
