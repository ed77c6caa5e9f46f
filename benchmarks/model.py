"""How well commuters are found and counted.

    python -m benchmarks.model               simulated cities, against their truth
    python -m benchmarks.model --data DIR    cross-validation on DIR's rides.csv and survey.csv (HoWDe)

Cities go from files to indicators once. Each survey then runs the survey, model and result steps in memory.
"""

import math
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import click
import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from benchmarks.commuters.months import SURVEYS, Month, simulated_month
from benchmarks.commuters.trials import (
    RESULTS,
    against_truth,
    apply,
    classify,
    commuters,
    planned_survey,
    station_survey,
    with_another_idea,
)
from benchmarks.commuters.year import hybrid_month, unchanged_months
from pt_pipeline import Project
from pt_pipeline.database import scalar
from pt_pipeline.model import comparison
from pt_pipeline.orchestration.assets.model import model_study, model_training
from pt_pipeline.simulation import Scenario
from pt_pipeline_tests.projects import update

HOWDE_SETTINGS = 'timezone = "UTC"\nstart_date = 2021-02-01\nend_date = 2021-02-28\n'
PARTS = ("surveys", "drift", "timings")
NOBODY = np.array([], dtype=np.uint64)
# The rivals take most of the training time, and have no bearing on the served networks or their interval.
without_rivals = patch.dict(comparison.LEARNERS, clear=True)


@without_rivals
def survey_trials(cache: Path, seeds: range, surveys: int) -> None:
    scores, counts = [], []
    for seed in seeds:
        month = simulated_month(cache, Scenario(seed=seed))
        parts = {"1 to 15 May": month.cut_to(1, 15), "16 to 31 May": month.cut_to(16, 31)}
        if seed == seeds[-1]:
            scenario = Scenario(seed=seed, records="full", gps=False)
            parts["boardings only"] = simulated_month(cache, scenario, boardings_only=True)
        other = with_another_idea(month)
        by_rule = classify(month, NOBODY)
        scores.append({"by": "rule", **against_truth(by_rule)})
        scores.append({"by": "another idea: rule", **against_truth(classify(other, NOBODY))})
        counts += _against_whole("rule", by_rule, {name: classify(it, NOBODY) for name, it in parts.items()})
        for number in range(surveys):
            asked = station_survey(month, number)
            trained = classify(month, asked)
            more, expected = planned_survey(trained)
            planned = against_truth(classify(month, np.r_[asked, more]))
            scores += [
                {"by": "model", **against_truth(trained)},
                {"by": "with 200 planned", **planned, "width that the plan expected": 100 * expected},
                {"by": "paper's seven", **against_truth(classify(month, asked, features="paper"))},
                {"by": "another idea: model", **against_truth(classify(other, asked))},
            ]
            applied = {name: apply(trained, part) for name, part in parts.items()}
            counts += _against_whole("model trained on all", trained, applied)
            retrained = {name: classify(part, asked) for name, part in parts.items()}
            counts += _against_whole("model trained on the part", trained, retrained)
    means = pd.DataFrame(scores).set_index("by").astype(float).groupby("by", sort=False).mean()
    show(f"Simulated: means of {len(seeds) * surveys} surveys", means.T)
    differences = pd.DataFrame(counts).groupby(["part", "by"])
    show(
        "Simulated: the count from part of the data, against that from all, in per cent",
        differences.agg(
            mean=("difference", "mean"),
            mean_size=("size", "mean"),
            largest=("size", "max"),
            working_day_share_points=("points", "mean"),
            drift_alarms=("alarm", "sum"),
        ),
    )


def _against_whole(
    by: str, whole: DuckDBPyConnection, parts: dict[str, DuckDBPyConnection]
) -> Iterator[dict[str, object]]:
    for name, db in parts.items():
        difference = 100 * (commuters(db) / commuters(whole) - 1)
        then, now = (scalar(one, "select working_day_card_share from commuter_share") for one in (whole, db))
        sizes = {"difference": difference, "size": abs(difference), "points": 100 * abs(now - then)}
        yield {"by": by, "part": name, **sizes, **_drift(db)}


def _drift(db: DuckDBPyConnection) -> dict[str, object]:
    [(psi, feature, alarm)] = db.sql("""
        select max(psi), arg_max(feature, psi), coalesce(bool_or(has_drifted), false) from feature_drift
    """).fetchall()
    return {"largest PSI": psi, "in": feature, "alarm": alarm}


@without_rivals
def drift_trials(cache: Path, seeds: range) -> None:
    for seed in seeds:
        scenario = Scenario(seed=seed, riders=3000)
        first, *later = unchanged_months(cache, scenario)
        adults = first.tables["indicators"].to_pandas().query("card_type == 'adult'").sort_values("rider_id")
        trained = classify(first, adults.sample(189, weights="chains", random_state=seed).rider_id.to_numpy())
        rows = {}
        for month in later:
            db, hybrid = apply(trained, month), apply(trained, hybrid_month(cache, scenario, month.start))
            rows[f"{month.start:%Y-%m}"] = {
                "count against May's": commuters(db) / commuters(trained),
                **_drift(db),
                **{f"hybrid: {name}": value for name, value in _drift(hybrid).items()},
            }
        show(f"Simulated: a year of city {seed}, unchanged and turned hybrid", pd.DataFrame(rows).T)


def time_steps(month: Month, riders: int) -> None:
    """Training on a survey, then a month of `riders` copies of the city's riders and their journeys."""
    respondents = classify(month, station_survey(month, 0)).table("survey_join").to_arrow_table()
    db, seconds = month.connect(survey_join=respondents), {}
    for step in (model_training, model_study, *RESULTS):
        if step is RESULTS[0]:
            copies = math.ceil(riders / scalar(db, "select count(*) from indicators"))
            for table in ("indicators", "travel_chains"):
                db.execute(f"""
                    create or replace temp view {table} as
                    select given.* replace (hash(rider_id, copy) as rider_id)
                    from given_{table} as given, range({copies}) as copies (copy)
                """)
        started = time.process_time()
        month.run(db, step)
        seconds[step.name] = time.process_time() - started
    show(f"Processor seconds, with {riders:,} riders", pd.Series(seconds))


def real(root: Path, data: Path) -> None:
    for source in ("afc", "survey"):
        (root / "landing" / source).mkdir(parents=True)
    shutil.copy(data / "survey.csv", root / "landing/survey")
    shutil.copy(data / "rides.csv", root / "landing/afc")
    (root / "pipeline.toml").write_text(HOWDE_SETTINGS)
    update(root)
    scores = Project(root).connect().sql("from model_scores order by kappa desc").df()
    show("Cross-validated", scores.set_index(["model", "features"]))


def show(title: str, figures: pd.DataFrame | pd.Series) -> None:
    click.echo(f"\n{title}\n{figures.to_string(float_format='{:.3f}'.format, na_rep='')}")


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seed", default=2000, help="The first city's. The model was developed on seeds below 100.")
@click.option("--cities", default=2)
@click.option("--surveys", type=click.IntRange(1, SURVEYS), default=SURVEYS, help="Of each city.")
@click.option("--riders", default=5_000_000, help="For the timings.")
@click.option("--only", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--cache", type=click.Path(file_okay=False, path_type=Path), help="Keep the cities here.")
def main(
    data: Path | None, seed: int, cities: int, surveys: int, riders: int, only: list[str], cache: Path | None
) -> None:
    with TemporaryDirectory() as folder:
        if data:
            real(Path(folder), data)
            return
        cache, seeds = cache or Path(folder), range(seed, seed + cities)
        if "surveys" in only:
            survey_trials(cache, seeds, surveys)
        if "drift" in only:
            drift_trials(cache, seeds)
        if "timings" in only:
            time_steps(simulated_month(cache, Scenario(seed=seed)), riders)


if __name__ == "__main__":
    main()
