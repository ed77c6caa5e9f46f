"""How well commuters are found and counted.

    python -m benchmarks.model               simulated cities, against their truth
    python -m benchmarks.model --data DIR    cross-validation on DIR's rides.csv and survey.csv (HoWDe)

Cities go through `pt-pipeline run` once. Each survey then runs the survey, model and result steps in memory.
"""

import math
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from pt_pipeline import Project
from pt_pipeline.database import connect, scalar
from pt_pipeline.model.metrics import accuracy, kappa, outcomes
from pt_pipeline.orchestration.assets.chains import service_days
from pt_pipeline.orchestration.assets.graph import travel_graphs
from pt_pipeline.orchestration.assets.model import model_study, model_training
from pt_pipeline.orchestration.assets.results import commuter_counts, feature_drift, rider_segments
from pt_pipeline.orchestration.assets.survey import survey_matches
from pt_pipeline.orchestration.plan.step import Step
from pt_pipeline.settings import Settings
from pt_pipeline.settings.model import ModelSettings
from pt_pipeline.simulation import Scenario, Simulation
from pt_pipeline.tables.problems import FAILED_DAYS
from pt_pipeline_tests.support import keep, load

HOWDE_SETTINGS = 'timezone = "UTC"\nstart_date = 2021-02-01\nend_date = 2021-02-28\n'
# Repeats sharpen the scores in model_scores, which are not used here. The served networks are the same.
SERVED = ModelSettings(fold_repeats=1)
ON_THE_SEVEN = ModelSettings(fold_repeats=1, features="paper")
READ = ("travel_chains", "shared_numbers", "stops", "service_days", "indicators", "survey")


@dataclass(frozen=True)
class City:
    """A simulated month, as the pipeline left it."""

    simulation: Simulation
    settings: Settings
    tables: dict[str, pa.Table]

    def connect(self, survey: int | None = None, **others: pa.Table) -> DuckDBPyConnection:
        db = connect()
        for name, rows in (self.tables | others).items():
            db.from_arrow(rows).to_table(name)
        if survey is not None:
            db.from_arrow(self.simulation.respondents(survey)).create_view("asked")
            db.execute("insert into survey by name from asked")
        return db

    def run(self, db: DuckDBPyConnection, *steps: Step, model: ModelSettings = SERVED) -> DuckDBPyConnection:
        arguments = dict(self.settings) | {"db": db, "month": self.settings.start_date, "model": model}
        for step in steps:
            for table, rows in step.run(**arguments).items():
                keep(db, table, rows, self.settings.start_date)
        return db

    def classify(self, survey: int | None, model: ModelSettings = SERVED) -> DuckDBPyConnection:
        """With that survey's model, or with none by the rule."""
        steps = survey_matches, model_training, rider_segments, commuter_counts
        return self.run(self.connect(survey), *steps, model=model)

    def first_half(self) -> "City":
        db = self.connect()
        load(db, FAILED_DAYS)
        db.execute("delete from travel_chains where day(service_date) > 15")
        self.run(db, service_days, travel_graphs)
        return replace(self, tables={name: db.table(name).to_arrow_table() for name in self.tables})


def run_pipeline(root: Path) -> None:
    command = [str(Path(sys.executable).with_name("pt-pipeline")), "run", "--project", str(root)]
    subprocess.run(command, check=True, stdout=sys.stderr)


def build_city(root: Path, scenario: Scenario, boardings_only: bool = False) -> City:
    root.mkdir(exist_ok=True)
    simulation = Simulation(root, scenario)
    for day in scenario.dates:
        simulation.write_day(day, truth=False)
    if boardings_only:
        (root / "landing" / "network" / "route_stops.csv").unlink()
        for path in root.glob("landing/afc/*.csv"):
            pd.read_csv(path, dtype=str).drop(columns=["alight_time", "alight_stop"]).to_csv(
                path, index=False
            )
    run_pipeline(root)
    project = Project(root)
    with project.connect() as db:
        tables = {name: db.table(name).to_arrow_table() for name in READ}
    return City(
        simulation, project.settings, tables | {"truth": pq.read_table(root / "truth/riders.parquet")}
    )


def against_truth(db: DuckDBPyConnection) -> dict[str, float]:
    """Scores over the classified adults who were not surveyed; the share over them all."""
    adults = db.sql("""
        select is_commuter, segment = 'commuter' as verdict, rider_id in (select rider_id from survey) as met
        from rider_segments inner join truth using (rider_id)
        where segment in ('commuter', 'non_commuter')
    """).df()
    unseen, truth = adults[~adults.met], adults.is_commuter.mean()
    confusion = outcomes(unseen.is_commuter.to_numpy(), unseen.verdict.to_numpy()).sum(axis=0)
    [share] = (
        db.sql("select share, share_low, share_high from commuter_share").df().astype(float).itertuples()
    )
    scores = {"accuracy": float(accuracy(confusion)), "kappa": float(kappa(confusion))}
    scores["share error, points"] = 100 * abs(share.share - truth)
    if scalar(db, "select method from commuter_share") == "model":
        scores["interval covers"] = float(share.share_low <= truth <= share.share_high)
        scores["interval width, points"] = 100 * (share.share_high - share.share_low)
    return scores


def commuters(db: DuckDBPyConnection) -> int:
    return scalar(db, "select count(*) from rider_segments where segment = 'commuter'")


def compare_with_less_data(city: City, parts: dict[str, City]) -> pd.DataFrame:
    """The commuter count from part of the data, as a share of the count from all of it."""
    by_rule, by_model = city.classify(None), city.classify(0)
    model = by_model.table("commuter_model").to_arrow_table()
    return pd.DataFrame(
        {
            name: {
                "rule": commuters(part.classify(None)) / commuters(by_rule),
                "model trained on the part": commuters(part.classify(0)) / commuters(by_model),
                "model trained on all": commuters(
                    part.run(part.connect(commuter_model=model), rider_segments)
                )
                / commuters(by_model),
            }
            for name, part in parts.items()
        }
    )


def time_steps(city: City, riders: int) -> dict[str, float]:
    """Processor seconds: training on a survey, then a month of `riders` copies of the city's."""
    db, seconds = city.run(city.connect(survey=0), survey_matches), {}
    for step in (model_training, model_study, rider_segments, commuter_counts, feature_drift):
        if step is rider_segments:
            copies = math.ceil(riders / len(db.table("indicators")))
            db.execute(f"""
                create or replace table indicators as
                select indicators.* replace (row_number() over () as rider_id)
                from indicators, range({copies}) limit {riders}
            """)
        started = time.process_time()
        city.run(db, step, model=ModelSettings())
        seconds[step.name] = time.process_time() - started
    return seconds


def simulated(folder: Path, seeds: range, surveys: int, riders: int) -> None:
    scores = []
    for seed in seeds:
        city = build_city(folder / str(seed), Scenario(seed=seed))
        scores.append({"by": "rule", **against_truth(city.classify(None))})
        for survey in range(surveys):
            scores.append({"by": "served model", **against_truth(city.classify(survey))})
            scores.append({"by": "paper's seven", **against_truth(city.classify(survey, ON_THE_SEVEN))})
    means = pd.DataFrame(scores).groupby("by").mean()
    show(f"Simulated: means of {len(seeds) * surveys} surveys", means)

    boardings = build_city(folder / "boardings", Scenario(seed=seed, records="full", gps=False), True)
    parts = {"half a month": city.first_half(), "boardings only": boardings}
    show("Simulated: commuters found, against all the data's", compare_with_less_data(city, parts))
    show(f"Processor seconds, with {riders:,} riders", pd.Series(time_steps(city, riders)))


def real(root: Path, data: Path) -> None:
    for source, name in [("afc", "rides.csv"), ("survey", "survey.csv")]:
        (root / "landing" / source).mkdir(parents=True)
        shutil.copy(data / name, root / "landing" / source)
    (root / "pipeline.toml").write_text(HOWDE_SETTINGS)
    run_pipeline(root)
    scores = Project(root).connect().sql("from model_scores order by kappa desc").df()
    show("Cross-validated", scores.set_index(["model", "features"]))


def show(title: str, figures: pd.DataFrame | pd.Series) -> None:
    click.echo(f"\n{title}\n{figures.to_string(float_format='{:.3f}'.format, na_rep='')}")


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seed", default=2000, help="The first city's. The model was developed on seeds below 100.")
@click.option("--cities", default=2)
@click.option("--surveys", default=20, help="Of each city.")
@click.option("--riders", default=5_000_000, help="For the timings.")
def main(data: Path | None, seed: int, cities: int, surveys: int, riders: int) -> None:
    with TemporaryDirectory() as folder:
        if data:
            real(Path(folder), data)
        else:
            simulated(Path(folder), range(seed, seed + cities), surveys, riders)


if __name__ == "__main__":
    main()
