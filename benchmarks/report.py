"""The report's size and time, and the rider command's time, as a built project's riders are multiplied."""

import argparse
import time
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from duckdb import DuckDBPyConnection

from pt_pipeline import Project
from pt_pipeline.database import literal, scalar
from pt_pipeline.orchestration.assets.report import SHOWN, report
from pt_pipeline.report.rider import draw_rider
from pt_pipeline.tables import graph, problems
from pt_pipeline.tables.results import RIDER_SEGMENTS
from pt_pipeline.tables.schema import RIDER_ID


def multiply_riders(db: DuckDBPyConnection, copies: int, file: Path) -> None:
    """Replace the month's tables by rider with stored ones that have each rider `copies` times."""
    db.execute(f"attach {literal(file)} as larger")
    for table in [*SHOWN, graph.GRAPH_PLACES, graph.GRAPH_PATHS]:
        if RIDER_ID in table.columns and table.period != "whole":
            db.execute(f"""
                create table larger.{table.name} as
                select own.* replace (hash(rider_id, copy) as rider_id)
                from {table.name} as own, range({copies}) as copies(copy);
                create or replace view {table.name} as from larger.{table.name}
            """)
    db.execute("checkpoint larger")


def measure(project: Project, month: date, copies: int, folder: Path) -> None:
    db, settings = project.connect(month), project.settings
    for table in (problems.FAILED_DAYS, problems.FAILED_CHECKS):
        db.execute(f"create table {table.name} ({table.definition})")
    multiply_riders(db, copies, folder / "larger.duckdb")
    rider_id = scalar(db, "select arg_max(rider_id, odcn) from indicators where card_type = 'adult'")

    began, began_cpu = time.perf_counter(), time.process_time()
    report.run(db=db, month=month, out=folder / "report.html", **report.settings(settings))
    reported, cpu = time.perf_counter(), time.process_time() - began_cpu
    draw_rider(db, rider_id, month, settings, folder / "rider.html")
    print(
        f"{len(db.table('indicators')):>10,} riders {len(db.table('travel_chains')):>12,} chains: "
        f"report {(folder / 'report.html').stat().st_size // 1000} kB in {reported - began:.1f} s "
        f"({cpu:.1f} s of CPU); one rider in {time.perf_counter() - reported:.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="a built project, such as data/demo")
    parser.add_argument(
        "--copies", type=int, nargs="+", default=[1, 1, 15, 225], help="the first also warms up"
    )
    arguments = parser.parse_args()
    project = Project(arguments.project)
    for copies in arguments.copies:
        with TemporaryDirectory() as folder:
            measure(project, max(project.store.partitions(RIDER_SEGMENTS)), copies, Path(folder))


if __name__ == "__main__":
    main()
