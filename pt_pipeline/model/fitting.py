"""Fitting the served ensemble: networks that start as the rule, and pay for every departure from it."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from pt_pipeline.model.ensemble import Ensemble
from pt_pipeline.model.networks import as_tensor, one_thread, scaled_inputs
from pt_pipeline.model.optimisers import rprop
from pt_pipeline.model.rule import RULE_INPUTS, rule_units
from pt_pipeline.model.sample import Sample
from pt_pipeline.model.scaling import Scaling
from pt_pipeline.settings.model import ModelSettings, SegmentSettings

EPOCHS = 120


@dataclass(frozen=True)
class Prior:
    """What is believed before any answer is read."""

    rule_weights: tuple[float, float]
    """Of the rule's two units, in log-odds. Every other weight is centred on 0."""
    spreads: tuple[float, float, float, float]
    """The standard deviations of the hidden weights, the output weights, the rule's and the bias."""
    power: float
    """Of the loss. Near 0, it is the log loss; the greater, the less one surprising answer counts."""


# A station survey's few occasional riders each stand for hundreds. One odd answer among them must not move
# the model, while several alike must.
FROM_THE_RULE = Prior((5, 3), (3, 1, 1, 0.5), power=0.7)
FROM_NOTHING = Prior((0, 0), (3, 5, 1, 5), power=0.01)


def fit_ensembles(
    sample: Sample,
    names: tuple[str, ...],
    seen: np.ndarray,
    model: ModelSettings,
    segments: SegmentSettings,
    rng: np.random.Generator,
) -> list[Ensemble]:
    """An ensemble per row of the mask `seen`, which it alone shapes. All their networks train together."""
    units, width = model.hidden_units, len(names) + 1
    limits = segments.rule_day_rate, segments.rule_min_days
    knows_rule = not set(RULE_INPUTS).isdisjoint(names)  # the paper's seven are served without our stays
    prior = FROM_THE_RULE if knows_rule else FROM_NOTHING
    fixed = as_tensor(np.vstack([knows_rule * rule_units(sample.columns, *limits), np.ones(len(sample))]))
    inputs, sides = scaled_inputs(sample, names, seen), as_tensor(2.0 * sample.labels - 1)
    weights = sample.columns["weight"] * seen
    # Scaled to Kish's effective size, so that a few heavy answers do not pass for many.
    worth = as_tensor(weights * (weights.sum(axis=1) / np.square(weights).sum(axis=1))[:, None])

    sizes = [units * width, units, len(prior.rule_weights), 1]
    centre = as_tensor(np.r_[np.zeros(sum(sizes[:2])), prior.rule_weights, 0])
    spread = as_tensor(np.repeat(prior.spreads, sizes))

    def loss(networks: Tensor) -> Tensor:
        by_ensemble = networks.unflatten(0, (len(seen), model.networks))
        hidden, output, start = by_ensemble.split([*sizes[:2], len(fixed)], dim=2)
        activity = torch.tanh(hidden.reshape(len(seen), -1, width) @ inputs).unflatten(1, (-1, units))
        log_odds = (output[..., None] * activity).sum(dim=2) + start @ fixed
        misfit = (worth[:, None] * _divergence(sides * log_odds, prior.power)).sum(dim=2).flatten()
        return misfit + ((networks - centre) / spread).square().sum(dim=1) / 2

    first = centre.repeat(len(seen) * model.networks, 1)
    first[:, : sizes[0]] = as_tensor(rng.uniform(-0.5, 0.5, (len(first), sizes[0])))
    with one_thread():
        trained = next(islice(rprop(loss, first), EPOCHS - 1, None)).double().numpy()

    ensembles = []
    for rows, networks in zip(seen, np.split(trained, len(seen)), strict=True):
        hidden, output, rule, bias = np.split(networks, np.cumsum(sizes[:-1]), axis=1)
        layers = hidden.reshape(-1, width), output.ravel() / model.networks, bias.mean()
        scaling = Scaling.of(sample.inputs(names)[rows])
        ensembles.append(Ensemble(names, scaling, *layers, np.array(limits), rule.mean(axis=0)))
    return ensembles


def _divergence(log_odds: Tensor, power: float) -> Tensor:
    """The density power divergence, from the log-odds of the answer given.

    It is bounded, and yet least at the true probability, so the outputs need no calibration.
    """
    given, other = logsigmoid(log_odds), logsigmoid(-log_odds)
    return ((1 + power) * given).exp() + ((1 + power) * other).exp() - (1 + 1 / power) * (power * given).exp()
