"""Timing the real command, step by step, with the memory of all its processes."""

import contextlib
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import psutil

from pt_pipeline import Project
from pt_pipeline.database import literal
from pt_pipeline.orchestration.plan.pipeline import RECEIVING, STEPS
from pt_pipeline.tables.raw import RAW_AFC, RAW_GPS

COMMAND = [sys.executable, "-m", "pt_pipeline"]


@dataclass
class Timing:
    began: float = field(default_factory=time.time)
    seconds: float = 0
    memory: list[tuple[float, float]] = field(default_factory=list)
    """(time, GB) for the whole tree of processes."""
    steps: dict[str, list[tuple[float, float]]] = field(default_factory=lambda: defaultdict(list))
    """When each step began and ended, for each of its partitions."""

    def until(self, step: str) -> float:
        """Seconds from the command's start to the end of the step's last partition."""
        return max(end for _, end in self.steps[step]) - self.began

    def within(self, step: str) -> float:
        return sum(end - start for start, end in self.steps[step])

    def peak_gb(self, during: str | None = None, until: str | None = None) -> float:
        spans = (
            self.steps[during] if during else [(0, self.began + self.until(until) if until else float("inf"))]
        )
        return max((gb for at, gb in self.memory if any(a <= at <= b for a, b in spans)), default=0)


def time_process(*command: object) -> Timing:
    timing = Timing()
    with psutil.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                tree = [process, *process.children(recursive=True)]
                timing.memory.append((time.time(), sum(one.memory_info().rss for one in tree) / 1e9))
            with contextlib.suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
                process.wait(0.2)
    if process.returncode:
        raise RuntimeError(f"{command} ended with status {process.returncode}")
    timing.seconds = time.time() - timing.began
    return timing


def time_run(root: Path) -> Timing:
    """`pt-pipeline run`, with each step's times from Dagster's own log."""
    import dagster as dg

    timing = time_process(*COMMAND, "run", "--project", root)
    with dg.DagsterInstance.from_config(str(root / ".dagster")) as instance:
        for run_id in instance.get_run_ids():
            for step in instance.get_run_step_stats(run_id):
                if step.start_time and step.end_time and step.start_time > timing.began:
                    timing.steps[step.step_key].append((step.start_time, step.end_time))
    return timing


def time_tick(root: Path) -> float:
    """Seconds for one evaluation of the sensor, in a process that has loaded the definitions."""
    import dagster as dg

    from pt_pipeline.orchestration.defs import build_definitions

    definitions = build_definitions(root)
    with dg.DagsterInstance.from_config(str(root / ".dagster")) as instance:
        context = dg.build_sensor_context(instance=instance, definitions=definitions)
        began = time.perf_counter()
        definitions.resolve_sensor_def("keep_up_to_date").evaluate_tick(context)
        return time.perf_counter() - began


def bare_load(files: list[Path], in_memory: bool) -> float:
    """Seconds for DuckDB to load CSV files into tables, with its defaults."""
    with TemporaryDirectory(dir=files[0].parents[2]) as folder:
        began = time.perf_counter()
        with duckdb.connect(":memory:" if in_memory else Path(folder) / "bare.duckdb") as db:
            db.execute("set enable_progress_bar = false")
            for number, file in enumerate(files):
                db.execute(f"create table t{number} as from read_csv({literal(file)})")
            return time.perf_counter() - began


def count_rows(root: Path, table: str) -> int:
    with Project(root).connect() as db:
        return len(db.table(table))


def print_steps(root: Path, timing: Timing) -> None:
    """The steps that took a second or more, each with the rate at which it wrote its largest table."""
    for step in STEPS:
        if (seconds := timing.within(step.name)) >= 1:
            tables = [RAW_AFC, RAW_GPS] if step is RECEIVING else step.writes
            rows = max(count_rows(root, table.name) for table in tables)
            print(
                f"    {step.name:18} {seconds:7.1f} s {rows:>13,} rows {rows / seconds:>11,.0f} /s"
                f" {timing.peak_gb(during=step.name):5.1f} GB",
                flush=True,
            )
