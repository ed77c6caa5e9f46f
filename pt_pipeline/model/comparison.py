"""Repeated stratified cross-validation of the networks, their rivals and the baselines, on the same folds."""

import math
from collections.abc import Callable

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from pt_pipeline.model.fitting import fit_ensembles
from pt_pipeline.model.networks import Recipe, train_networks
from pt_pipeline.model.sample import FEATURE_SETS, Sample
from pt_pipeline.model.scaling import Scaling
from pt_pipeline.settings.model import ModelSettings, SegmentSettings

ENOUGH_VERDICTS = 5000
"""Beyond this many, another repeat no longer changes a score."""

Learner = Callable[[Sample, tuple[str, ...], np.ndarray, ModelSettings, np.random.Generator], np.ndarray]
"""For each row of a mask, learns from those respondents and gives everyone a number: from 0.5, a commuter."""


def cross_validate(
    sample: Sample, model: ModelSettings, segments: SegmentSettings
) -> dict[tuple[str, str], np.ndarray]:
    """By model and features, what each respondent was given when held out: a row per repeat."""
    rng = np.random.default_rng(model.seed)
    repeats = min(model.fold_repeats, math.ceil(ENOUGH_VERDICTS / len(sample)))
    held_out = np.concatenate([sample.folds(model.folds, rng) for _ in range(repeats)])
    results = {
        ("always_commuter", "none"): np.ones((repeats, len(sample))),
        ("rule", "extended"): np.tile(sample.columns["by_rule"], (repeats, 1)),
    }
    for features, names in FEATURE_SETS.items():
        for name, learner in {"ensemble": _ensemble(segments), **LEARNERS}.items():
            outputs = learner(sample, names, ~held_out, model, rng)
            results[name, features] = (outputs * held_out).reshape(repeats, model.folds, -1).sum(axis=1)
    return results


def _ensemble(segments: SegmentSettings) -> Learner:
    def learn(
        sample: Sample,
        names: tuple[str, ...],
        seen: np.ndarray,
        model: ModelSettings,
        rng: np.random.Generator,
    ) -> np.ndarray:
        fits = fit_ensembles(sample, names, seen, model, segments, rng)
        return np.stack([fit.probabilities(sample.inputs(fit.reads)) for fit in fits])

    return learn


def _network(
    sample: Sample, names: tuple[str, ...], seen: np.ndarray, model: ModelSettings, rng: np.random.Generator
) -> np.ndarray:
    return train_networks(sample, names, seen, Recipe(model.hidden_units), rng).outputs


def _rival(estimator: BaseEstimator) -> Learner:
    def learn(
        sample: Sample, names: tuple[str, ...], seen: np.ndarray, model: ModelSettings, _: np.random.Generator
    ) -> np.ndarray:
        raw, verdicts = sample.inputs(names), []
        for rows in seen:
            inputs = Scaling.of(raw[rows])(raw)
            rival = clone(estimator) if inputs[rows].any() else DummyClassifier()  # no input varies
            if "random_state" in rival.get_params():
                rival.set_params(random_state=model.seed)
            verdicts.append(rival.fit(inputs[rows], sample.labels[rows]).predict(inputs))
        return np.stack(verdicts)

    return learn


LEARNERS: dict[str, Learner] = {
    "network": _network,
    "gradient_boosting": _rival(GradientBoostingClassifier(n_estimators=40, learning_rate=0.2)),
    "bayes_discriminant": _rival(LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.01)),
    "decision_tree": _rival(DecisionTreeClassifier(min_samples_leaf=3)),
    "random_forest": _rival(RandomForestClassifier(n_estimators=40)),
    "naive_bayes": _rival(GaussianNB()),
    "logistic_regression": _rival(LogisticRegression(max_iter=1000)),
}
