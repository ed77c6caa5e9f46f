"""Simulated months as the pipeline leaves them, on which the survey, model and result steps run in memory."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from pt_pipeline import Project
from pt_pipeline.database import connect
from pt_pipeline.orchestration.assets.graph import travel_graphs
from pt_pipeline.orchestration.plan.step import Step
from pt_pipeline.periods import last_day_of
from pt_pipeline.settings import Settings
from pt_pipeline.simulation import Scenario, Simulation
from pt_pipeline.simulation.scenario import COUNTRY, TIMEZONE, is_working_day
from pt_pipeline_tests.projects import update
from pt_pipeline_tests.support import keep, load

SURVEYS = 20
READ = ("travel_chains", "shared_numbers", "stops", "service_days", "indicators", "survey")


@dataclass(frozen=True)
class Month:
    start: date
    tables: dict[str, pa.Table]
    """The pipeline's, with the riders' `truth` and the answers to each of the numbered `surveys`."""

    def connect(self, **others: pa.Table) -> DuckDBPyConnection:
        db = connect(threads=1)
        for name, rows in (self.tables | others).items():
            db.register(f"given_{name}", rows)
            db.execute(f"create temp view {name} as from given_{name}")
        return db

    def run(self, db: DuckDBPyConnection, *steps: Step, **blocks: object) -> DuckDBPyConnection:
        settings = Settings(timezone=TIMEZONE, country=COUNTRY, start_date=self.start, **blocks)
        for step in steps:
            present = db.sql("show tables").fetchall()
            for reading in step.reads:
                if (reading.view,) not in present:
                    load(db, reading.table, name=reading.view)
            for table, rows in step.run(db=db, month=self.start, **step.settings(settings)).items():
                if table.name in self.tables:
                    db.execute(f"drop view {table.name}")
                keep(db, table, rows, self.start)
        return db

    def with_chains(self, chains: pa.Table) -> "Month":
        """With these chains, and the days and indicators that follow from them."""
        days, seen = pd.date_range(self.start, last_day_of(self.start)).date, chains["service_date"].unique()
        calendar = {
            "month": [self.start] * len(days),
            "service_date": days,
            "is_working_day": [is_working_day(day) for day in days],
            "status": ["complete" if day in seen.to_pylist() else "missing" for day in days],
        }
        tables = self.tables | {"travel_chains": chains, "service_days": pa.table(calendar)}
        month = replace(self, tables=tables)
        indicators = month.run(month.connect(), travel_graphs).table("indicators").to_arrow_table()
        return replace(self, tables=tables | {"indicators": indicators})

    def cut_to(self, first: int, last: int) -> "Month":
        chains = self.connect().sql(f"from travel_chains where day(service_date) between {first} and {last}")
        return self.with_chains(chains.to_arrow_table())


def simulated_month(cache: Path, scenario: Scenario, boardings_only: bool = False) -> Month:
    """The scenario's month, from its files through the pipeline. It is built once for each cache."""

    def build() -> dict[str, pa.Table]:
        with TemporaryDirectory() as root:
            return _build(Path(root), scenario, boardings_only)

    return Month(scenario.start, cached(cache / f"{scenario.seed}{'-boardings' * boardings_only}", build))


def cached(folder: Path, build: Callable[[], dict[str, pa.Table]]) -> dict[str, pa.Table]:
    if not folder.exists():
        tables = build()
        folder.mkdir(parents=True)
        for name, rows in tables.items():
            pq.write_table(rows, folder / name)
    return {path.name: pq.read_table(path) for path in folder.iterdir()}


def _build(root: Path, scenario: Scenario, boardings_only: bool) -> dict[str, pa.Table]:
    simulation = Simulation(root, scenario)
    for day in scenario.dates:
        simulation.write_day(day, truth=False)
    if boardings_only:
        (root / "landing" / "network" / "route_stops.csv").unlink()
        for path in root.glob("landing/afc/*.csv"):
            rides = pd.read_csv(path, dtype=str)
            rides.drop(columns=["alight_time", "alight_stop"]).to_csv(path, index=False)
    update(root)
    with Project(root).connect() as db:
        tables = {name: db.table(name).to_arrow_table() for name in READ}
    surveys = [simulation.respondents(number) for number in range(SURVEYS)]
    numbered = [rows.append_column("number", [[n] * len(rows)]) for n, rows in enumerate(surveys)]
    return tables | {
        "truth": pq.read_table(root / "truth/riders.parquet"),
        "surveys": pa.concat_tables(numbered),
    }
