"""Whether a month's adults still travel like those of the months that the model was trained in.

Cards count by their days travelled, as on an average day: a longer window meets more occasional cards, but
does not change that mix. A value between two edges is shared between them, so that no small step, such as
from 1/31 to 1/30, can move many riders from one bin to another.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import run_sql, scalar
from pt_pipeline.model.ensemble import served_row
from pt_pipeline.model.rule import commutes_by_rule
from pt_pipeline.settings.model import SegmentSettings
from pt_pipeline.survey.eligibility import define_riders
from pt_pipeline.tables.results import FEATURE_DRIFT
from pt_pipeline.tables.rows import as_rows

EDGES = 6
WINDOW_PSI = 0.1
"""What seeing half of a month's days, rather than all, adds: each rider's rates are then less sure."""
COUNTS = {"adults": "bin_riders", "commuters": "bin_commuters"}
"""A change among commuters is diluted among all adults, so they are also watched alone."""

Tally = dict[str, np.ndarray]
"""An entry per value of one indicator and verdict of the rule."""


def describe_population(
    db: DuckDBPyConnection, names: Sequence[str], segments: SegmentSettings
) -> dict[str, Any]:
    """The columns of `commuter_model` that later months are held against."""
    tallies = _tallies(db, names, segments)
    edges = [_edges(tally) for tally in tallies]
    return {"bin_edges": edges, "bin_window": _window(db)} | {
        column: [_histogram(*pair, among).tolist() for pair in zip(tallies, edges, strict=True)]
        for among, column in COUNTS.items()
    }


def measure_drift(db: DuckDBPyConnection, segments: SegmentSettings) -> DuckDBPyRelation:
    served, rows = served_row(db), []
    names = served["inputs"] if served["bin_commuters"] else []
    for index, tally in enumerate(_tallies(db, names, segments)):
        edges = served["bin_edges"][index]
        indices = {
            among: stability_index(np.array(served[column][index]), _histogram(tally, edges, among))
            for among, column in COUNTS.items()
        }
        if len(tally["value"]):
            among, psi = max(indices.items(), key=lambda found: found[1])
            psi = round(max(0, psi - WINDOW_PSI * (_window(db) - served["bin_window"]) ** 2), 6)
            has_drifted = psi > segments.drift_psi
            rows.append({"feature": names[index], "psi": psi, "among": among, "has_drifted": has_drifted})
    return as_rows(db, FEATURE_DRIFT, rows)


def stability_index(then: np.ndarray, now: np.ndarray) -> float:
    """PSI between two histograms, less its expected value for two samples of one population."""
    if not (then.any() and now.any()):
        return 0
    before, after = ((counts + 0.5) / (counts + 0.5).sum() for counts in (then, now))
    by_chance = (len(then) - 1) * (1 / then.sum() + 1 / now.sum())
    return float(np.sum((after - before) * np.log(after / before)) - by_chance)


def _window(db: DuckDBPyConnection) -> float:
    """How many days with service each complete one stands for."""
    days = "count_if(status <> 'no_service') / greatest(count_if(status = 'complete'), 1)"
    return float(scalar(db, f"select {days} from service_days"))


def _tallies(db: DuckDBPyConnection, names: Sequence[str], segments: SegmentSettings) -> list[Tally]:
    define_riders(db, segments)
    run_sql(db, Path(__file__).with_name("standard_riders.sql"))
    return [
        db.sql(f"""
            select
                coalesce(round({name}::double, 2), 'nan') as value,
                coalesce({commutes_by_rule(segments)}, false) as commutes,
                sum(atd::int)::double as days,
                sum(atd::int * atd::int)::double as squares
            from standard_riders group by value, commutes order by value, commutes
        """).fetchnumpy()
        for name in names
    ]


def _edges(tally: Tally) -> list[float]:
    """Evenly spaced over all but the extremes, which would be single riders'."""
    known = ~np.isnan(tally["value"]) & (tally["days"] > 0)
    if not known.any():
        return [0.0]
    ends = np.quantile(
        tally["value"][known], [0.01, 0.99], weights=tally["days"][known], method="inverted_cdf"
    )
    return np.unique(np.linspace(ends[0], ends[1], EDGES).round(4)).tolist()


def _histogram(tally: Tally, edges: list[float], among: str) -> np.ndarray:
    """Cards at each edge and, last, with no value. They add up to Kish's effective number."""
    days, squares = (tally[name] * (tally["commutes"] | (among == "adults")) for name in ("days", "squares"))
    is_empty = np.isnan(tally["value"])
    shares = [np.interp(tally["value"][~is_empty], edges, peak) for peak in np.eye(len(edges))]
    counts = np.array([*((share * days[~is_empty]).sum() for share in shares), days[is_empty].sum()])
    return np.rint(counts * days.sum() / max(squares.sum(), 1)).astype(int)
