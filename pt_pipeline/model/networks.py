"""The paper's network (tanh, then linear, on squared error), trained many at a time as one tensor."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from pt_pipeline.model.optimisers import Optimiser, rprop
from pt_pipeline.model.sample import Sample
from pt_pipeline.model.scaling import Scaling

MAX_EPOCHS = 1000
PATIENCE = 6
VALIDATION_SHARE = 0.15


@dataclass(frozen=True)
class Networks:
    """Trained networks. Each array has a row per network."""

    hidden_weights: np.ndarray
    """By unit, then input, with the bias last."""
    output_weights: np.ndarray
    """By unit, with the bias last."""
    outputs: np.ndarray
    """For every respondent, seen or not: near 1 for a commuter and near 0 for others."""
    epochs: np.ndarray


def train_networks(
    sample: Sample,
    names: tuple[str, ...],
    seen: np.ndarray,
    validation: np.ndarray,
    rng: np.random.Generator,
    hidden_units: int,
    optimiser: Optimiser = rprop,
    decay: float = 0,
    patience: int = PATIENCE,
) -> Networks:
    """Train a network per row of the mask `seen`. No other respondent has any bearing on it.

    Those of them in `validation` only say when to stop, and which epoch's weights to keep.
    """
    raw = sample.inputs(names)
    scaled = np.stack([Scaling.of(raw[rows])(raw).T for rows in seen], dtype=np.float32)
    inputs = torch.cat([torch.from_numpy(scaled), torch.ones(len(seen), 1, len(sample))], dim=1)
    targets = _tensor(sample.labels)
    fitting, stopping = (_shares(sample.weights * rows) for rows in (seen & ~validation, validation))
    penalty = _tensor(decay / (seen & ~validation).sum(axis=1))

    def layers(weights: Tensor) -> tuple[Tensor, Tensor]:
        return weights[:, : -hidden_units - 1].unflatten(1, (hidden_units, -1)), weights[
            :, -hidden_units - 1 :
        ]

    def outputs(weights: Tensor) -> Tensor:
        hidden, output = layers(weights)
        return (output[:, None, :-1] @ torch.tanh(hidden @ inputs))[:, 0] + output[:, -1:]

    def error(weights: Tensor, shares: Tensor) -> Tensor:
        return ((outputs(weights) - targets).square() * shares).sum(dim=1)

    with _one_thread():
        best = _tensor(rng.uniform(-0.5, 0.5, (len(seen), hidden_units * (len(names) + 2) + 1)))
        least = error(best, stopping)
        epochs, failures = torch.zeros(len(seen)), torch.zeros(len(seen))
        for weights in islice(
            optimiser(lambda weights: error(weights, fitting) + penalty * weights.square().sum(dim=1), best),
            MAX_EPOCHS,
        ):
            is_running = failures < patience
            if not is_running.any():
                break
            current = error(weights, stopping)
            is_better = is_running & (current < least)
            best, least = (
                torch.where(is_better[:, None], weights, best),
                torch.where(is_better, current, least),
            )
            epochs, failures = epochs + is_running, torch.where(is_better, 0, failures + 1)
        return Networks(*(tensor.double().numpy() for tensor in (*layers(best), outputs(best), epochs)))


def set_aside(sample: Sample, seen: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each row of `seen`, a part of it to validate on."""
    return sample.parts(seen, VALIDATION_SHARE, rng)


def _tensor(values: np.ndarray) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)


def _shares(weights: np.ndarray) -> Tensor:
    return _tensor(weights / weights.sum(axis=1, keepdims=True))


@contextmanager
def _one_thread() -> Iterator[None]:
    """More threads would add in another order, and so train other weights; nor are they faster here."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
