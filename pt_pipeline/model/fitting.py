"""Fitting the served ensemble: networks that each stop on another part of the sample, then calibration."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from pt_pipeline.model.ensemble import Ensemble
from pt_pipeline.model.networks import train_networks
from pt_pipeline.model.sample import Sample
from pt_pipeline.model.scaling import Scaling
from pt_pipeline.settings.model import ModelSettings

DECAY = 0.1
PATIENCE = 6


def fit_ensembles(
    sample: Sample, names: tuple[str, ...], seen: np.ndarray, model: ModelSettings, rng: np.random.Generator
) -> list[Ensemble]:
    """An ensemble per row of the mask `seen`, which it alone shapes. All their networks train together."""
    validation = np.zeros((len(seen), model.networks, len(sample)), dtype=bool)
    for rows, parts in zip(seen, validation, strict=True):
        parts[:, rows] = sample[rows].folds(model.networks, rng)
    networks = train_networks(
        sample,
        names,
        seen.repeat(model.networks, axis=0),
        np.concatenate(validation),
        rng,
        model.hidden_units,
        decay=DECAY,
        patience=PATIENCE,
    )
    ensembles = []
    for rows, parts, members in zip(
        seen, validation, np.arange(len(networks.outputs)).reshape(len(seen), -1), strict=True
    ):
        unfitted_outputs = (networks.outputs[members] * parts).sum(axis=0)
        slope, intercept = _platt_scaling(unfitted_outputs[rows], sample[rows])
        output = slope * networks.output_weights[members] / len(members)
        ensembles.append(
            Ensemble(
                names,
                Scaling.of(sample.inputs(names)[rows]),
                np.concatenate(networks.hidden_weights[members]),
                output[:, :-1].ravel(),
                output[:, -1].sum() + intercept,
            )
        )
    return ensembles


def _platt_scaling(outputs: np.ndarray, sample: Sample) -> tuple[float, float]:
    """The line from outputs to log-odds. Targets stop short of 0 and 1, as a small sample is never certain."""
    commuters, others = sample.labels.sum(), (~sample.labels).sum()
    targets = np.where(sample.labels, (commuters + 1) / (commuters + 2), 1 / (others + 2))
    line = LogisticRegression(C=np.inf, solver="newton-cholesky").fit(
        np.tile(outputs, 2)[:, None],
        np.repeat([True, False], len(sample)),
        sample_weight=np.concatenate([targets * sample.weights, (1 - targets) * sample.weights]),
    )
    return line.coef_.item(), line.intercept_.item()
