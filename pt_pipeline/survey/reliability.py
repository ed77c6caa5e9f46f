"""Whether a questionnaire's items measure one thing. `ratings` has a row per person and a column per item."""

import numpy as np


def cronbach_alpha(ratings: np.ndarray) -> float | None:
    people, items = ratings.shape
    if people < 2 or items < 2 or (total_variance := ratings.sum(axis=1).var()) == 0:
        return None
    return float(items / (items - 1) * (1 - ratings.var(axis=0).sum() / total_variance))


def kaiser_meyer_olkin(ratings: np.ndarray) -> float | None:
    """The squared correlations' share of the squared correlations and squared partial correlations."""
    people, items = ratings.shape
    if people <= items or items < 2 or np.linalg.matrix_rank(np.cov(ratings.T)) < items:
        return None
    correlations = np.corrcoef(ratings.T)
    precision = np.linalg.inv(correlations)
    partials = precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    pairs = np.triu_indices(items, 1)
    shared, partial = np.sum(correlations[pairs] ** 2), np.sum(partials[pairs] ** 2)
    return float(shared / (shared + partial)) if shared else None
