"""From matched respondents to the classifier that serves: a model if they can teach one, else the rule.

A borrowed model takes the place of both.
"""

from pathlib import Path
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import run_sql
from pt_pipeline.model.drift import describe_population
from pt_pipeline.model.evidence import Evidence
from pt_pipeline.model.lending import borrow_model
from pt_pipeline.model.metrics import score
from pt_pipeline.model.rule import commutes_by_rule, rule_in_words
from pt_pipeline.model.sample import FEATURE_SETS, Sample, read_sample, shortcoming
from pt_pipeline.model.scaling import Scaling
from pt_pipeline.settings.model import ModelSettings, SegmentSettings
from pt_pipeline.tables.model import COMMUTER_MODEL, MODEL_PREDICTIONS, MODEL_SCORES
from pt_pipeline.tables.rows import as_rows

Row = dict[str, Any]


def train_classifier(
    db: DuckDBPyConnection, model: ModelSettings, segments: SegmentSettings, timezone: str, simulated: bool
) -> tuple[DuckDBPyRelation, ...]:
    """The rows of `commuter_model`, `model_scores`, `model_predictions` and `model_calibration`."""
    scores, predictions = list[Row](), list[Row]()
    if model.borrowed:
        served = borrow_model(model.borrowed, model.file, simulated)
    else:
        sample = read_sample(db, by_rule=commutes_by_rule(segments))
        if reason := shortcoming(sample, model):
            served = _rule(reason, segments)
        else:
            served, scores, predictions = _learn(db, sample, model, segments)
        served |= {"respondents": len(sample), "commuters": int(sample.labels.sum())}
        served |= {"trained_in": timezone, "is_simulated": simulated, "is_borrowed": False}
    as_rows(db, MODEL_PREDICTIONS, predictions).create_view("predictions")
    return (
        as_rows(db, COMMUTER_MODEL, [served]),
        as_rows(db, MODEL_SCORES, scores),
        db.table("predictions"),
        run_sql(db, Path(__file__).with_name("calibration.sql")),
    )


def _learn(
    db: DuckDBPyConnection, sample: Sample, model: ModelSettings, segments: SegmentSettings
) -> tuple[Row, list[Row], list[Row]]:
    from pt_pipeline.model.comparison import cross_validate  # torch and scikit-learn take seconds to load

    held_out = cross_validate(sample, model, segments)
    scores = {key: score(sample.labels, given >= 0.5, sample.riders) for key, given in held_out.items()}
    candidate = ("ensemble", model.features)
    columns = sample.columns | {"commuter_probability": held_out[candidate].mean(axis=0).round(4)}
    if scores[candidate]["kappa_low"] > 0:
        winner, served = (
            candidate,
            _model(db, sample, model, segments) | Evidence.of(columns, segments).as_row(),
        )
    else:
        winner, served = ("rule", "extended"), _rule("the survey's model did no better than chance", segments)
    best_kappa = max(found["kappa"] for found in scores.values())
    score_rows = [
        found
        | {"model": key[0], "features": key[1], "respondents": len(sample), "repeats": len(held_out[key])}
        | {"is_served": key == winner, "is_best": found["kappa"] == best_kappa}
        for key, found in scores.items()
    ]
    predictions = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    return served | scores[candidate], score_rows, predictions


def _model(db: DuckDBPyConnection, sample: Sample, model: ModelSettings, segments: SegmentSettings) -> Row:
    from pt_pipeline.model.fitting import fit_ensembles

    names, everyone = FEATURE_SETS[model.features], np.ones((1, len(sample)), dtype=bool)
    [ensemble] = fit_ensembles(sample, names, everyone, model, segments, np.random.default_rng(model.seed))
    return {
        "method": "model",
        "features": model.features,
        "note": f"A model trained on {len(sample):,} survey respondents classifies adults.",
        "trained_months": sorted(set(sample.columns["month"])),
        "commuter_medians": Scaling.of(sample[sample.labels].inputs(names)).fill.tolist(),
        "other_medians": Scaling.of(sample[~sample.labels].inputs(names)).fill.tolist(),
        **ensemble.as_row(),
        **describe_population(db, names, segments),
    }


def _rule(reason: str, segments: SegmentSettings) -> Row:
    note = f"The rule classifies, because {reason}: a commuter has {rule_in_words(segments)}."
    return {"method": "rule", "features": "extended", "note": note}
