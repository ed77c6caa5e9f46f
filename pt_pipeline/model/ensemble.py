"""The served model: plain numbers, and the arithmetic that turns indicators into a probability."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from duckdb import DuckDBPyConnection

from pt_pipeline.model.rule import RULE_INPUTS, rule_units
from pt_pipeline.model.scaling import Scaling


@dataclass(frozen=True)
class Ensemble:
    """Networks whose log-odds are averaged. That comes to one wide network, as kept here."""

    inputs: tuple[str, ...]
    scaling: Scaling
    hidden_weights: np.ndarray
    output_weights: np.ndarray
    output_bias: float
    rule_limits: np.ndarray
    rule_weights: np.ndarray

    @property
    def reads(self) -> tuple[str, ...]:
        """The columns of the `values` that it takes: its inputs, then those that only the rule reads."""
        return tuple(dict.fromkeys(self.inputs + RULE_INPUTS))

    def log_odds(self, values: np.ndarray) -> np.ndarray:
        """Of commuting, for each row of indicators."""
        inputs = np.ones((len(self.inputs) + 1, len(values)))
        inputs[:-1] = self.scaling(values[:, : len(self.inputs)]).T
        # Not `@`: BLAS would set threads of its own spinning beside DuckDB's, at several times the cost.
        hidden = np.einsum("ui,ir->ur", self.hidden_weights, inputs)
        learnt = np.einsum("u,ur->r", self.output_weights, np.tanh(hidden, out=hidden)) + self.output_bias
        rule = rule_units(dict(zip(self.reads, values.T, strict=True)), *self.rule_limits)
        return learnt + np.einsum("u,ur->r", self.rule_weights, rule)

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        # Rounded, so that no machine's last bits can reach a verdict or a sum.
        return (0.5 + np.tanh(self.log_odds(values) / 2) / 2).round(4)

    def as_row(self) -> dict[str, Any]:
        """Its columns of `commuter_model`."""
        parts = vars(self) | vars(self.scaling)
        return {name: np.asarray(part).tolist() for name, part in parts.items() if name != "scaling"}

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        scaling = Scaling(*(np.array(row[field.name]) for field in fields(Scaling)))
        layers = np.array(row["hidden_weights"]), np.array(row["output_weights"]), row["output_bias"]
        rule = np.array(row["rule_limits"] or [1, 0]), np.array(row["rule_weights"] or [0, 0])
        return cls(tuple(row["inputs"]), scaling, *layers, *rule)


def served_row(db: DuckDBPyConnection) -> dict[str, Any]:
    """The row of `commuter_model`. Until that has been built, the rule serves."""
    stored = db.table("commuter_model")
    rows = [dict(zip(stored.columns, values, strict=True)) for values in stored.fetchall()]
    unbuilt = {"method": "rule", "note": "The rule classifies, as no model has been built."}
    return rows[0] if rows else dict.fromkeys(stored.columns) | unbuilt
