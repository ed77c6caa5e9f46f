"""The classifier, and the paper's study of it."""

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.orchestration.plan.step import step, surveyed_months
from pt_pipeline.settings.model import ModelSettings, SegmentSettings
from pt_pipeline.tables.chains import SERVICE_DAYS
from pt_pipeline.tables.graph import INDICATORS
from pt_pipeline.tables.model import (
    COMMUTER_MODEL,
    MODEL_CALIBRATION,
    MODEL_HOLDOUT,
    MODEL_PREDICTIONS,
    MODEL_SCORES,
    MODEL_TRIALS,
)
from pt_pipeline.tables.survey import SURVEY_JOIN


@step(
    COMMUTER_MODEL,
    MODEL_SCORES,
    MODEL_PREDICTIONS,
    MODEL_CALIBRATION,
    reads=[SURVEY_JOIN, surveyed_months(INDICATORS), surveyed_months(SERVICE_DAYS)],
)
def model_training(
    db: DuckDBPyConnection, model: ModelSettings, segments: SegmentSettings, timezone: str, simulated: bool
) -> tuple[DuckDBPyRelation, ...]:
    """Networks that start from the rule, scored beside their rivals; else the rule, or `model.file`."""
    from pt_pipeline.model.training import train_classifier

    return train_classifier(db, model, segments, timezone, simulated)


@step(MODEL_TRIALS, MODEL_HOLDOUT, reads=[SURVEY_JOIN])
def model_study(db: DuckDBPyConnection, model: ModelSettings) -> tuple[DuckDBPyRelation, ...]:
    """The paper's experiments: hidden sizes, training functions, learning rates and sample sizes."""
    from pt_pipeline.model.study import run_study

    return run_study(db, model)
