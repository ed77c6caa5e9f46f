"""The paper's study, wherever the survey is large enough for one and no model is borrowed."""

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.model.sample import read_sample, shortcoming
from pt_pipeline.settings.model import ModelSettings
from pt_pipeline.tables.model import MODEL_HOLDOUT, MODEL_TRIALS
from pt_pipeline.tables.rows import as_rows


def run_study(db: DuckDBPyConnection, model: ModelSettings) -> tuple[DuckDBPyRelation, DuckDBPyRelation]:
    """The rows of `model_trials` and `model_holdout`."""
    sample = read_sample(db)
    if model.borrowed or shortcoming(sample, model):
        return as_rows(db, MODEL_TRIALS, []), as_rows(db, MODEL_HOLDOUT, [])

    from pt_pipeline.model.trials import run_holdouts, run_trials  # torch takes seconds to load

    trials, holdouts = run_trials(sample, model), run_holdouts(sample, model)
    return as_rows(db, MODEL_TRIALS, trials), as_rows(db, MODEL_HOLDOUT, holdouts)
