"""Fitting the served ensemble: networks that each stop on another part of the sample, then calibration."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from pt_pipeline.model.ensemble import Ensemble
from pt_pipeline.model.networks import Recipe, train_networks
from pt_pipeline.model.sample import Sample
from pt_pipeline.model.scaling import Scaling
from pt_pipeline.settings.model import ModelSettings

# MATLAB's patience of 6 stops a network before it tells a weekly driver from a hybrid worker.
PATIENCE = 50
MAX_EPOCHS = 300


def fit_ensembles(
    sample: Sample, names: tuple[str, ...], seen: np.ndarray, model: ModelSettings, rng: np.random.Generator
) -> list[Ensemble]:
    """An ensemble per row of the mask `seen`, which it alone shapes. All their networks train together."""
    validation = np.zeros((len(seen), model.networks, len(sample)), dtype=bool)
    for rows, parts in zip(seen, validation, strict=True):
        parts[:, rows] = sample[rows].folds(model.networks, rng)
    recipe = Recipe(model.hidden_units, max_epochs=MAX_EPOCHS, patience=PATIENCE)
    networks = train_networks(
        sample, names, seen.repeat(model.networks, axis=0), recipe, rng, np.concatenate(validation)
    )

    ensembles = []
    for number, rows in enumerate(seen):
        members = slice(number * model.networks, (number + 1) * model.networks)
        # Calibration takes each respondent's output from the one network that was not fitted to them.
        unfitted = (networks.outputs[members] * validation[number]).sum(axis=0)
        slope, intercept = _platt_scaling(unfitted[rows], sample[rows])
        scaling, hidden = Scaling.of(sample.inputs(names)[rows]), networks.hidden_weights[members]
        output = slope * networks.output_weights[members] / model.networks
        bias = output[:, -1].sum() + intercept
        ensembles.append(Ensemble(names, scaling, np.concatenate(hidden), output[:, :-1].ravel(), bias))
    return ensembles


def _platt_scaling(outputs: np.ndarray, sample: Sample) -> tuple[float, float]:
    """The line from outputs to log-odds. Targets stop short of 0 and 1: a small sample is never sure."""
    commuters, others = sample.labels.sum(), (~sample.labels).sum()
    targets = np.where(sample.labels, (commuters + 1) / (commuters + 2), 1 / (others + 2))
    line = LogisticRegression(C=1e6, solver="newton-cholesky").fit(
        np.tile(outputs, 2)[:, None],
        np.repeat([True, False], len(sample)),
        sample_weight=np.concatenate([targets * sample.weights, (1 - targets) * sample.weights]),
    )
    return line.coef_.item(), line.intercept_.item()
