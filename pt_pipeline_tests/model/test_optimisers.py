from functools import partial
from itertools import islice

import pytest
import torch

from pt_pipeline.model import optimisers

START = torch.tensor([[3.0, -2.0], [-1.0, 4.0]])
OPTIMISERS = {
    "rprop": optimisers.rprop,
    "gradient_descent": partial(optimisers.gradient_descent, rate=0.1),
    "momentum": partial(optimisers.gradient_descent, rate=0.1, momentum=0.9),
    "conjugate_gradient": optimisers.conjugate_gradient,
    "lbfgs": optimisers.lbfgs,
}


def valley(weights):
    """Least at (1, 2)."""
    x, y = (weights - torch.tensor([1.0, 2.0])).T
    return 3 * (x + y) ** 2 + 0.3 * (x - y) ** 2


def after(epochs, optimiser, start=START):
    return next(islice(optimiser(valley, start), epochs - 1, None))


@pytest.mark.parametrize("name", OPTIMISERS)
def test_every_network_reaches_the_minimum(name):
    assert after(150, OPTIMISERS[name]).flatten().tolist() == pytest.approx([1, 2, 1, 2], abs=0.01)


@pytest.mark.parametrize("name", OPTIMISERS)
def test_a_network_trains_the_same_alone_as_in_a_batch(name):
    assert torch.allclose(after(5, OPTIMISERS[name])[:1], after(5, OPTIMISERS[name], START[:1]))


@pytest.mark.parametrize("name", ["conjugate_gradient", "lbfgs"])
def test_using_curvature_beats_plain_descent(name):
    assert (
        valley(after(12, OPTIMISERS[name])) < valley(after(12, OPTIMISERS["gradient_descent"])) / 10
    ).all()


def test_rprop_takes_the_same_steps_as_torchs():
    weights = START.clone().requires_grad_()
    reference = torch.optim.Rprop([weights], lr=0.07, etas=(0.5, 1.2))
    for ours in islice(optimisers.rprop(valley, START), 40):
        reference.zero_grad()
        valley(weights).sum().backward()
        reference.step()
        assert torch.allclose(ours, weights, atol=1e-5)
