"""The paper's experiments: its network on a 145-to-44 split, and with one thing varied at a time."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np

from pt_pipeline.model import optimisers
from pt_pipeline.model.metrics import accuracy, kappa, outcomes, score
from pt_pipeline.model.networks import Networks, Recipe, train_networks
from pt_pipeline.model.sample import FEATURE_SETS, Sample
from pt_pipeline.settings.model import ModelSettings
from pt_pipeline.tables.model import CONFUSION

TEST_SHARE = 44 / 189
HIDDEN_UNITS = range(3, 14)
PAPER_RATE = 0.01
LEARNING_RATES = (0.001, PAPER_RATE, 0.1, 0.5)
TRAINING_SHARES = (0.2, 0.4, 0.6, 0.8, 1.0)
WITHOUT_RATE: dict[str, optimisers.Optimiser] = {
    "rprop": optimisers.rprop,
    "conjugate_gradient": optimisers.conjugate_gradient,
    "lbfgs": optimisers.lbfgs,
}
MOMENTUM = {"gradient_descent": 0.0, "momentum": 0.9}


@dataclass(frozen=True)
class Trial:
    """By default, the paper's 7-4-1 network."""

    features: str = "paper"
    hidden_units: int = 4
    training_function: str = "rprop"
    learning_rate: float | None = None
    training_share: float = 1.0

    @property
    def optimiser(self) -> optimisers.Optimiser:
        if self.learning_rate is None:
            return WITHOUT_RATE[self.training_function]
        momentum = MOMENTUM[self.training_function]
        return partial(optimisers.gradient_descent, rate=self.learning_rate, momentum=momentum)


def experiments() -> Iterator[tuple[str, Trial]]:
    for units in HIDDEN_UNITS:
        yield "hidden_units", Trial(hidden_units=units)
    for function in WITHOUT_RATE:
        yield "training_function", Trial(training_function=function)
    for function in MOMENTUM:
        yield "training_function", Trial(training_function=function, learning_rate=PAPER_RATE)
        for rate in LEARNING_RATES:
            yield "learning_rate", Trial(training_function=function, learning_rate=rate)
    for features in FEATURE_SETS:
        for share in TRAINING_SHARES:
            yield "training_size", Trial(features, training_share=share)


def run_trials(sample: Sample, model: ModelSettings) -> list[dict[str, Any]]:
    """The rows of `model_trials`. All trials share their splits, so that they can be compared."""
    rng = np.random.default_rng(model.seed)
    sample = sample[sample.part(min(1, model.max_trial_respondents / len(sample)), rng)]
    tests = np.stack([sample.part(TEST_SHARE, rng) for _ in range(model.trial_repeats)])
    planned = list(experiments())
    results = {trial: _summary(trial, sample, tests, model.seed) for trial in {trial for _, trial in planned}}
    return [{"experiment": name, **asdict(trial), **results[trial]} for name, trial in planned]


def run_holdouts(sample: Sample, model: ModelSettings) -> Iterator[dict[str, Any]]:
    """The rows of `model_holdout`."""
    test = sample.part(TEST_SHARE, np.random.default_rng(model.seed))
    for features in FEATURE_SETS:
        networks, seen = _train(Trial(features), sample, test[None], model.seed)
        labels, verdicts = sample.labels[test], networks.outputs[:, test] >= 0.5
        confusion = outcomes(labels, verdicts[0]).sum(axis=0)
        yield {
            "features": features,
            "training_size": seen.sum(),
            **{column.name: count for column, count in zip(CONFUSION, confusion, strict=True)},
            **score(labels, verdicts, sample[test].riders),
        }


def _train(trial: Trial, sample: Sample, tests: np.ndarray, seed: int) -> tuple[Networks, np.ndarray]:
    rng = np.random.default_rng([seed, 1])  # not the stream that drew the tests
    seen = sample.parts(~tests, trial.training_share, rng)
    recipe = Recipe(trial.hidden_units, trial.optimiser)
    return train_networks(sample, FEATURE_SETS[trial.features], seen, recipe, rng), seen


def _summary(trial: Trial, sample: Sample, tests: np.ndarray, seed: int) -> dict[str, Any]:
    started = time.thread_time()
    networks, seen = _train(trial, sample, tests, seed)
    # The batch runs until its slowest network stops. Each is charged for its own epochs only.
    ms_per_epoch = 1000 * (time.thread_time() - started) / networks.epochs.max() / len(tests)
    confusions = (outcomes(sample.labels, networks.outputs >= 0.5) * tests[..., None]).sum(axis=1)
    return {
        "training_size": round(seen.sum(axis=1).mean()),
        "repeats": len(tests),
        "accuracy": accuracy(confusions).mean(),
        "accuracy_sd": accuracy(confusions).std(ddof=1),
        "kappa": kappa(confusions).mean(),
        "epochs": networks.epochs.mean(),
        "training_ms": ms_per_epoch * networks.epochs.mean(),
    }
