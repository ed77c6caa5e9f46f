"""Full-batch training functions, each moving many networks at once.

Weights have a row per network. `torch.optim` would share one line search, and one history, among them all.
Each function yields the weights after every epoch, for as long as it is asked.
"""

from collections import deque
from collections.abc import Callable, Iterator

import torch
from torch import Tensor

Loss = Callable[[Tensor], Tensor]
"""From weights to each network's loss."""
Optimiser = Callable[[Loss, Tensor], Iterator[Tensor]]

LINE_SEARCH_TRIES = 8
LBFGS_MEMORY = 5
TINY = 1e-12


def rprop(loss: Loss, weights: Tensor) -> Iterator[Tensor]:
    """Resilient backpropagation, with the constants of MATLAB's trainrp."""
    step, last_sign = torch.full_like(weights, 0.07), torch.zeros_like(weights)
    while True:
        sign = _slope(loss, weights)[1].sign()
        agreement = sign * last_sign
        step = (step * torch.where(agreement > 0, 1.2, torch.where(agreement < 0, 0.5, 1))).clamp(1e-6, 50)
        last_sign = sign * (agreement >= 0)
        weights = weights - step * last_sign
        yield weights


def gradient_descent(loss: Loss, weights: Tensor, rate: float, momentum: float = 0) -> Iterator[Tensor]:
    """MATLAB's traingd or, with momentum, traingdm."""
    velocity = torch.zeros_like(weights)
    while True:
        velocity = momentum * velocity + (1 - momentum) * _slope(loss, weights)[1]
        weights = weights - rate * velocity
        yield weights


def conjugate_gradient(loss: Loss, weights: Tensor) -> Iterator[Tensor]:
    """Fletcher-Reeves, as in traincgf, restarting wherever successive gradients are far from orthogonal."""
    value, gradient = _slope(loss, weights)
    direction = -gradient
    while True:
        weights, last = _line_search(loss, weights, value, gradient, direction), gradient
        value, gradient = _slope(loss, weights)
        size = _dot(gradient, gradient)
        is_conjugate = _dot(gradient, last).abs() < 0.9 * size
        direction = is_conjugate * size / (_dot(last, last) + TINY) * direction - gradient
        yield weights


def lbfgs(loss: Loss, weights: Tensor) -> Iterator[Tensor]:
    value, gradient = _slope(loss, weights)
    history: deque[tuple[Tensor, Tensor, Tensor]] = deque(maxlen=LBFGS_MEMORY)
    while True:
        moved = _line_search(loss, weights, value, gradient, -_times_inverse_hessian(gradient, history))
        value, new_gradient = _slope(loss, moved)
        step, change = moved - weights, new_gradient - gradient
        curvature = _dot(step, change)
        history.append((step, change, torch.where(curvature > TINY, 1 / curvature, 0)))
        weights, gradient = moved, new_gradient
        yield weights


def _times_inverse_hessian(vector: Tensor, history: deque[tuple[Tensor, Tensor, Tensor]]) -> Tensor:
    alphas = []
    for step, change, rho in reversed(history):
        alphas.append(rho * _dot(step, vector))
        vector = vector - alphas[-1] * change
    for step, change, rho in history:
        vector = vector + step * (alphas.pop() - rho * _dot(change, vector))
    return vector


def _line_search(loss: Loss, weights: Tensor, value: Tensor, gradient: Tensor, direction: Tensor) -> Tensor:
    """Halve each network's step until its loss falls by enough (Armijo). One that finds none stays put."""
    descent = _dot(gradient, direction)
    length = torch.ones_like(descent)
    for _ in range(LINE_SEARCH_TRIES):
        moved = weights + length * direction
        is_lower = loss(moved)[:, None] <= value + 1e-4 * length * descent
        if is_lower.all():
            break
        length = torch.where(is_lower, length, length / 2)
    return torch.where(is_lower, moved, weights)


def _slope(loss: Loss, weights: Tensor) -> tuple[Tensor, Tensor]:
    """Each network's loss and gradient. No weight is shared, so one backward pass serves them all."""
    weights = weights.detach().requires_grad_()
    value = loss(weights)
    return value.detach()[:, None], torch.autograd.grad(value.sum(), weights)[0]


def _dot(left: Tensor, right: Tensor) -> Tensor:
    return (left * right).sum(dim=1, keepdim=True)
