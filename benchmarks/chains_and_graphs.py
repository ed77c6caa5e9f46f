"""Times the chain and graph steps alone, with their writing and checks, on made-up riders.

python -m benchmarks.chains_and_graphs --rides 10_000_000 --riders 1_000_000
"""

import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from duckdb import DuckDBPyConnection

from pt_pipeline.database import connect, literal
from pt_pipeline.orchestration.assets.chains import service_days, travel_chains
from pt_pipeline.orchestration.assets.graph import travel_graphs
from pt_pipeline.orchestration.step import Step
from pt_pipeline.quality import inspect_table
from pt_pipeline.settings import Settings
from pt_pipeline.store.files import conform, new_database
from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline.tables.chains import TRAVEL_CHAINS
from pt_pipeline.tables.problems import FAILED_DAYS
from pt_pipeline.tables.raw import STOPS
from pt_pipeline.tables.schema import Table

SETTINGS = Settings.model_validate({"timezone": "Asia/Shanghai", "start_date": "2019-06-01"})
MONTH = SETTINGS.start_date

GRID = """
    select 'S' || n as stop_id, 39.7 + n // 150 * 0.003 as lat, 116.2 + n % 150 * 0.004 as lon
    from range(22500) as stops (n)
"""
# Three rides each, in no order: out with a transfer, and back.
RIDES = """
    select
        hash(n // 3) as rider_id,
        'adult' as card_type,
        if(hash(n, 1) % 3 = 0, 'metro', 'bus') as mode,
        'R' || hash(n, 2) % 900 as route_id,
        timestamp '2019-06-01 06:00'
            + to_seconds(hash(rider_id) % 9000 + [0, 1800, 36000][n % 3 + 1]) as board_time,
        board_time as tap_time,
        board_time + interval 22 minute as alight_time,
        'S' || hash(rider_id, n % 3) % 22500 as board_stop,
        'S' || hash(rider_id, (n + 1) % 3) % 22500 as alight_stop,
        hash(n, 3) % 9000 as distance_m
    from range({rides}) as rides (n)
    order by hash(n)
"""
# About 24 each: out and back on two days in five, mostly to one place, from one of two stops near home.
CHAINS = """
    with outings as (
        select
            hash(n) as rider_id,
            date '2019-06-01' + {day} as service_date,
            hash(rider_id, {day}) as luck,
            hash(rider_id, 'home') % 22499 + luck // 5 % 2 as home,
            hash(rider_id, if(luck // 10 % 4 = 0, luck // 40 % 5, 0)) % 22500 as away
        from range({riders}) as riders (n)
        where luck % 5 < 2
    )
    select
        service_date,
        rider_id,
        'adult' as card_type,
        service_date + to_seconds(23400 + hash(luck, is_back) % 7200 + 34200 * is_back::int) as depart_time,
        depart_time + interval 35 minute as arrive_time,
        'S' || if(is_back, away, home) as origin_stop,
        'S' || if(is_back, home, away) as destination_stop,
        1 as stages,
        'bus' as modes,
        'R' || away % 900 as routes,
        3000 + hash(home, away) % 900 as distance_m,
        hash(away, is_back) % 360 as heading_deg,
        true as is_travel
    from outings, unnest([false, true]) as ways (is_back)
    order by rider_id, depart_time
"""


@click.command(help=__doc__)
@click.option("--rides", default=1_000_000, help="Rides in the day that is linked.")
@click.option("--riders", default=100_000, help="Riders in the month that is graphed.")
@click.option("--memory-mb", default=2000, help="DuckDB's limit.")
def main(rides: int, riders: int, memory_mb: int) -> None:
    for size, label in [(1000, "warming up"), (None, "timing")]:
        print(label)
        with TemporaryDirectory() as name, connect(memory_mb, spill=Path(name)) as db:
            folder = Path(name)
            _store(db, folder, STOPS, [GRID])
            _store(db, folder, FAILED_DAYS, [])
            _store(db, folder, CALIBRATED_STAGES, [RIDES.format(rides=size or rides)])
            _time(db, folder, travel_chains)
            _store(
                db,
                folder,
                TRAVEL_CHAINS,
                [CHAINS.format(day=day, riders=size or riders) for day in range(30)],
            )
            _time(db, folder, service_days)
            _time(db, folder, travel_graphs)


def _store(db: DuckDBPyConnection, folder: Path, table: Table, queries: list[str]) -> None:
    """Write made-up rows to a file, and read the table from there."""
    path = folder / f"given_{table.name}"
    with new_database(db, path, "given"):
        db.execute(f"create table given.{table.name} ({table.definition})")
        for query in queries:
            db.execute(f"insert into given.{table.name} by name {query}")
    _read(db, table, path)


def _read(db: DuckDBPyConnection, table: Table, path: Path) -> None:
    db.execute(f"create or replace temp view {table.name} as from read_duckdb({literal(path)})")


def _time(db: DuckDBPyConnection, folder: Path, step: Step) -> None:
    rows = len(db.table(step.reads[0].view))
    offered = {"db": db, "month": MONTH, **dict(SETTINGS)}
    wall, cpu = time.perf_counter(), time.process_time()
    results = step.function(**{name: offered[name] for name in step.parameters})
    for table, result in zip(step.writes, results if len(step.writes) > 1 else [results], strict=True):
        with new_database(db, folder / table.name, "new"):
            conform(db, table, result, MONTH).create(f"new.{table.name}")
        _read(db, table, folder / table.name)
        inspect_table(db, table)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(
        f"  {step.name:14} {rows:>12,} rows {wall:7.2f} s {cpu:7.2f} CPU s {peak_gb:5.1f} GB at most so far"
    )


if __name__ == "__main__":
    main()
