"""A survey of a simulated month, and how its results stand against the truth."""

import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection

from benchmarks.commuters.months import Month
from pt_pipeline.database import scalar
from pt_pipeline.model.evidence import Evidence
from pt_pipeline.model.metrics import accuracy, kappa, outcomes
from pt_pipeline.model.planning import SurveyPlanner, fill
from pt_pipeline.orchestration.assets.model import model_training
from pt_pipeline.orchestration.assets.results import commuter_counts, feature_drift, rider_segments
from pt_pipeline.orchestration.assets.survey import survey_matches
from pt_pipeline.settings.model import SegmentSettings

PLANNED = 200
RESULTS = rider_segments, commuter_counts, feature_drift


def classify(month: Month, asked: np.ndarray, **model: object) -> DuckDBPyConnection:
    """With the model that these riders' true answers train, or with none by the rule."""
    db = month.connect(asked=pa.table({"rider_id": pa.array(asked, pa.uint64())}))
    db.execute(f"""
        create or replace temp view survey as
        select rider_id, is_commuter, '{month.start}'::date as survey_date, null::double as weight
        from truth semi join asked using (rider_id)
    """)
    return month.run(db, survey_matches, model_training, *RESULTS, model=model)


def apply(trained: DuckDBPyConnection, month: Month) -> DuckDBPyConnection:
    """With a model from elsewhere."""
    return month.run(month.connect(commuter_model=trained.table("commuter_model").to_arrow_table()), *RESULTS)


def station_survey(month: Month, number: int) -> np.ndarray:
    surveys = month.tables["surveys"]
    return surveys["rider_id"].to_numpy()[surveys["number"].to_numpy() == number]


def planned_survey(db: DuckDBPyConnection) -> tuple[np.ndarray, float]:
    """Whom `plan-survey` picks from a list of all cards, and the interval's width that it expects."""
    ids = db.sql("select rider_id from indicators order by rider_id").to_arrow_table()["rider_id"]
    planner = SurveyPlanner(db, SegmentSettings())
    candidates = planner.candidates(ids, seed=0)
    quotas = planner.quotas(PLANNED, np.array([len(band) for band in candidates]))
    return ids.to_numpy()[fill(quotas, candidates)], planner.width(quotas)


def commuters(db: DuckDBPyConnection) -> int:
    return scalar(db, "select commuters from commuter_share")


def against_truth(db: DuckDBPyConnection) -> dict[str, float]:
    """Verdicts are scored on the classified adults who were not surveyed, and shares on them all."""
    adults = db.sql("""
        select
            atd, is_commuter, segment = 'commuter' as verdict,
            rider_id in (select rider_id from survey) as met
        from rider_segments inner join truth using (rider_id) inner join indicators using (rider_id)
        where segment in ('commuter', 'non_commuter')
    """).df()
    unseen, truth = adults[~adults.met], adults.is_commuter.mean()
    confusion = outcomes(unseen.is_commuter.to_numpy(), unseen.verdict.to_numpy()).sum(axis=0)
    [found] = db.table("commuter_share").df().itertuples()
    scores = {"accuracy": float(accuracy(confusion)), "kappa": float(kappa(confusion))}
    scores["error of the share, points"] = 100 * abs(found.share - truth)
    if found.method == "model":
        scores["interval's width, points"] = 100 * (found.share_high - found.share_low)
        scores["interval covers"] = found.share_low <= truth <= found.share_high
        band_of = Evidence.without_survey(SegmentSettings()).band_of
        truths = adults.is_commuter.groupby(band_of(adults.atd.round(6).to_numpy())).mean()
        for band, share in zip(
            db.table("commuter_bands").order("days_from").df().itertuples(), truths, strict=True
        ):
            scores[f"  in {band.band}"] = band.share_low <= round(share, 6) <= band.share_high
        scores["  for a working day's cards"] = (
            found.working_day_card_share_low <= _working_day_share(db) <= found.working_day_card_share_high
        )
    return scores


def _working_day_share(db: DuckDBPyConnection) -> float:
    return scalar(
        db,
        """
        select avg(is_commuter::int)
        from (select distinct rider_id, service_date from travel_chains where is_travel)
        semi join (from service_days where is_working_day and status = 'complete') using (service_date)
        semi join (from rider_segments where segment in ('commuter', 'non_commuter')) using (rider_id)
        inner join truth using (rider_id)
        """,
    )


def with_another_idea(month: Month) -> Month:
    """Where those who ride to work once a week call themselves commuters, and part-timers do not."""
    truth: pd.DataFrame = month.tables["truth"].to_pandas()
    truth["is_commuter"] = (truth.is_commuter | (truth.kind == "weekly_driver")) & (truth.kind != "part_time")
    return Month(month.start, month.tables | {"truth": pa.table(truth)})
