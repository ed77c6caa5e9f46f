"""The paper's network (tanh, then linear, on squared error), trained many at a time as one tensor."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from pt_pipeline.model.optimisers import Loss, Optimiser, rprop
from pt_pipeline.model.sample import Sample
from pt_pipeline.model.scaling import Scaling

VALIDATION_SHARE = 0.15


@dataclass(frozen=True)
class Recipe:
    """How to train. The defaults are MATLAB's, which the paper used."""

    hidden_units: int
    optimiser: Optimiser = rprop
    max_epochs: int = 1000
    patience: int = 6
    """Epochs without a better validation loss, after which a network stops."""


@dataclass(frozen=True)
class Networks:
    """Trained networks. Each array has a row per network."""

    outputs: np.ndarray
    """For every respondent, seen or not: near 1 for a commuter and near 0 for others."""
    epochs: np.ndarray


def train_networks(
    sample: Sample, names: tuple[str, ...], seen: np.ndarray, recipe: Recipe, rng: np.random.Generator
) -> Networks:
    """Train a network per row of the mask `seen`. No other respondent has any bearing on it.

    A random part of them only says which epoch's weights to keep.
    """
    validation = sample.parts(seen, VALIDATION_SHARE, rng)
    inputs, units = scaled_inputs(sample, names, seen), recipe.hidden_units
    targets = as_tensor(sample.labels)

    def outputs(weights: Tensor) -> Tensor:
        hidden, output = weights[:, : -units - 1].unflatten(1, (units, -1)), weights[:, -units - 1 :]
        return (output[:, None, :-1] @ torch.tanh(hidden @ inputs))[:, 0] + output[:, -1:]

    def error(shares: Tensor, weights: Tensor) -> Tensor:
        return ((outputs(weights) - targets).square() * shares).sum(dim=1)

    fitting, stopping = (
        partial(error, _shares(sample.weights * rows)) for rows in (seen & ~validation, validation)
    )
    start = as_tensor(rng.uniform(-0.5, 0.5, (len(seen), units * (len(names) + 2) + 1)))
    with one_thread():
        best, epochs = _stop_early(start, fitting, stopping, recipe)
        return Networks(*(tensor.double().numpy() for tensor in (outputs(best), epochs)))


def scaled_inputs(sample: Sample, names: tuple[str, ...], seen: np.ndarray) -> Tensor:
    """By row of `seen`, then input with a 1 for the bias last, then respondent."""
    raw = sample.inputs(names)
    scaled = np.stack([Scaling.of(raw[rows])(raw).T for rows in seen], dtype=np.float32)
    return torch.cat([torch.from_numpy(scaled), torch.ones(len(seen), 1, len(sample))], dim=1)


def _stop_early(start: Tensor, fitting: Loss, stopping: Loss, recipe: Recipe) -> tuple[Tensor, Tensor]:
    """Each network's weights at its least `stopping` loss, and the epochs that it ran for."""
    best, least = start, stopping(start)
    epochs = failures = torch.zeros(len(start))
    for weights in islice(recipe.optimiser(fitting, start), recipe.max_epochs):
        is_running = failures < recipe.patience
        if not is_running.any():
            break
        loss = stopping(weights)
        is_better = is_running & (loss < least)
        best, least = torch.where(is_better[:, None], weights, best), torch.where(is_better, loss, least)
        epochs, failures = epochs + is_running, torch.where(is_better, 0, failures + 1)
    return best, epochs


def as_tensor(values: np.ndarray) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)


def _shares(weights: np.ndarray) -> Tensor:
    return as_tensor(weights / weights.sum(axis=1, keepdims=True))


@contextmanager
def one_thread() -> Iterator[None]:
    """More threads would add in another order, and so train other weights; nor are they faster here."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
