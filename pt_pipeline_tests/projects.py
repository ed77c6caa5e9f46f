"""Small projects on disk, and ways to run and compare them."""

import shutil
import subprocess
import sys
from datetime import date, timedelta
from unittest.mock import patch

from pt_pipeline import Project, quality
from pt_pipeline.errors import DataError
from pt_pipeline.folders import create_project
from pt_pipeline.orchestration.build.building import build
from pt_pipeline.orchestration.build.retention import expire_months
from pt_pipeline.orchestration.plan.pipeline import STEPS
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.tables.catalogue import TABLES

SETTINGS = 'timezone = "Asia/Shanghai"\nstart_date = 2019-05-01\nend_date = 2019-06-30\n'
HEADER = "card_id,mode,board_time,board_stop,alight_time,alight_stop\n"
STOPS = "stop_id,lat,lon\nHome,39.90,116.30\nWork,39.95,116.40\nShop,39.85,116.35\n"
COMMAND = [sys.executable, "-m", "pt_pipeline"]

# How files arrived, and how long training took, are not results.
RESULTS = [name for name in TABLES if name not in ("deliveries", "report", "report_index")]
NOT_RESULTS = "training_ms|received|delivery|reading"


def new_project(root, settings=""):
    create_project(root)
    (root / "pipeline.toml").write_text(SETTINGS + settings)
    (root / "landing/network/stops.csv").write_text(STOPS)
    return root


def land_rides(root, name, *days, riders=range(12), to="Work"):
    """A file in which each rider goes out by metro and comes back, on each day (given as `05-06`)."""
    rows = [
        f"9000{rider:08},metro,2019-{day} {hour}:00:00,{start},2019-{day} {hour}:30:00,{end}\n"
        for day in days
        for rider in riders
        for hour, start, end in (("08", "Home", to), ("18", to, "Home"))
    ]
    path = root / "landing/afc" / name
    path.write_text(HEADER + "".join(rows))
    return path


def days_from(first, count):
    return [f"{date.fromisoformat(f'2019-{first}') + timedelta(days=n):%m-%d}" for n in range(count)]


@patch.object(quality, "SMALL_ROWS", 0)  # DuckDB checks the same rules in a twentieth of the time
def update(root, **planning):
    """Build what is stale, without Dagster, and return the names of the tasks that were built or tried."""
    project, ran = Project(root), []
    steps = {step.name: step for step in STEPS}
    while (wave := next(Planner(project, **planning).stale_waves(), [])) or list(
        expire_months(Planner(project))
    ):
        for batch in wave:
            for name in batch.steps:
                ran.append(Task(steps[name], batch.partition))
                try:
                    if not build(project, ran[-1]):
                        ran.pop()
                except DataError:
                    break
    return [task.name for task in ran]


def days_in(names):
    """The days among the names of tasks."""
    daily = {step.name for step in STEPS if step.period == "day"}
    return {name.partition(".")[2] for name in names if name.partition(".")[0] in daily}


def pt_pipeline(*arguments, status=0):
    """Run the real command, and return what it printed."""
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=600)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def query(root, sql):
    with Project(root).connect() as db:
        return db.sql(sql).fetchall()


def results(root):
    """Every table's rows, to compare between projects that share a key."""
    with Project(root).connect() as db:
        return rows_of(db)


def rows_of(db):
    columns = f"columns(lambda c: c !~ '.*({NOT_RESULTS}).*')"
    return {
        name: sorted(map(_rounded, db.sql(f"select {columns} from {name}").fetchall())) for name in RESULTS
    }


def _rounded(row):
    return repr([round(value, 6) if isinstance(value, float) else value for value in row])


def twin(root, copy):
    """A project with the same settings, key and landed files, and nothing built."""
    Project(root).rider_ids([])
    shutil.copytree(
        root, copy, ignore=shutil.ignore_patterns("store", ".dagster", "reports", "*.duckdb", "truth")
    )
    return copy
