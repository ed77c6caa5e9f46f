"""What is done with a large store once its month is built."""

import time
from pathlib import Path

import duckdb

from benchmarks.measuring import COMMAND, print_steps, time_process, time_run

QUERIES = {
    "By route and hour": "from calibrated_stages select route_id, hour(board_time), count() group by all",
    "One rider's chains": "from travel_chains where rider_id = {rider}",
}


def hold_back(file: Path, root: Path) -> None:
    """Move the last hundredth of a fare file's rows to `late.csv`, outside the landing folders."""
    with file.open("r+b") as rows:
        header = rows.readline()
        rows.seek(file.stat().st_size * 99 // 100)
        cut = rows.tell() + len(rows.readline())
        (root / "late.csv").write_bytes(header + rows.read())
        rows.truncate(cut)


def time_queries(root: Path) -> None:
    with duckdb.connect(root / "warehouse.duckdb", read_only=True) as db:
        db.execute("set enable_progress_bar = false")
        [(rider,)] = db.sql(
            "select quantile_disc(rider_id, 0.5) from indicators where chains > 40"
        ).fetchall()
        for label, query in QUERIES.items():
            seconds = []
            for _ in range(3):
                began = time.perf_counter()
                db.sql(query.format(rider=rider)).fetchall()
                seconds.append(time.perf_counter() - began)
            print(f"  {label}: {seconds[0]:.3f} s at first, then {min(seconds):.3f} s", flush=True)


def time_late_file(root: Path, month_seconds: float) -> None:
    (root / "late.csv").rename(root / "landing/afc/late.csv")
    timing = time_run(root)
    print_steps(root, timing)
    print(
        f"  A late file: {timing.seconds:.0f} s, {timing.seconds / month_seconds:.0%} of the month's time",
        flush=True,
    )


def time_upkeep(root: Path) -> None:
    with (root / "landing/afc/late.csv").open() as rows:
        _, card = (rows.readline().partition(",")[0] for _ in range(2))
    for command in (["verify"], ["erase", card]):
        timing = time_process(*COMMAND, *command, "--project", root)
        print(f"  pt-pipeline {command[0]}: {timing.seconds:.0f} s, {timing.peak_gb():.1f} GB", flush=True)
