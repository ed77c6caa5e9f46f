"""What a day costs, beyond its own work, when the sensor launches it."""

import socket
import statistics
import subprocess
import time
from pathlib import Path

from benchmarks import cities
from benchmarks.measuring import COMMAND, time_process
from pt_pipeline import Project
from pt_pipeline.orchestration.build.building import build
from pt_pipeline.orchestration.plan.pipeline import STEPS
from pt_pipeline.orchestration.plan.task import Task

DAYS = 6


def launching(root: Path, rides: int) -> None:
    """Small days under `pt-pipeline ui`, from launch to end, beside the same work in Python."""
    import dagster as dg

    simulation, scenario = cities.new_city(root, 8, riders=1500, days=DAYS)
    cities.add_settings(root, "workers = 1\n[sensor]\nquiet_seconds = 0")
    first, *others = scenario.dates
    simulation.write_day(first, truth=False)
    time_process(*COMMAND, "run", "--project", root)
    for _ in range(2):  # the first imports
        began = time.perf_counter()
        for step in (step for step in STEPS if step.period == "day"):
            build(Project(root), Task(step, first), force=True)
        work = time.perf_counter() - began
    for day in others:
        simulation.write_day(day, truth=False)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*COMMAND, "ui", "--project", str(root), "--port", str(port)]
    ended = dg.RunsFilter(statuses=[dg.DagsterRunStatus.SUCCESS], tags={"pt_pipeline/launcher": "sensor"})
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL) as server,
        dg.DagsterInstance.from_config(str(root / ".dagster")) as instance,
    ):
        runs: list[dg.RunRecord] = []
        while len(runs) < len(others) and server.poll() is None:
            time.sleep(2)
            runs = [
                one for one in instance.get_run_records(ended) if "dagster/partition" in one.dagster_run.tags
            ]
        server.terminate()
        stats = [instance.get_run_stats(one.dagster_run.run_id) for one in runs]
    seconds = [one.end_time - one.launch_time for one in stats if one.end_time and one.launch_time]
    print(f"  A day's work: {work:.1f} s. Its run takes {statistics.median(seconds) - work:.1f} s more")
    print("  Each run:", ", ".join(f"{one:.1f} s" for one in reversed(seconds)))
