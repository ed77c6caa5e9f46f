"""Whether a month's adults still travel like those of the months that the model was trained in."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import scalar
from pt_pipeline.model.ensemble import served_row
from pt_pipeline.settings.model import SegmentSettings
from pt_pipeline.survey.eligibility import define_riders
from pt_pipeline.tables.results import FEATURE_DRIFT
from pt_pipeline.tables.rows import as_rows


def describe_population(db: DuckDBPyConnection, names: Sequence[str]) -> dict[str, Any]:
    """The columns of `commuter_model` that later months are held against."""
    edges = [_deciles(db, name) for name in names]
    return {"bin_edges": edges, "bin_riders": _count_in_bins(db, names, edges)}


def measure_drift(db: DuckDBPyConnection, segments: SegmentSettings) -> DuckDBPyRelation:
    define_riders(db, segments)
    served, rows = served_row(db), []
    if served["method"] == "model":
        counts = _count_in_bins(db, served["inputs"], served["bin_edges"])
        for name, then, now in zip(served["inputs"], served["bin_riders"], counts, strict=True):
            if any(now):
                psi = stability_index(np.array(then), np.array(now))
                rows.append({"feature": name, "psi": psi, "has_drifted": psi > segments.drift_psi})
    return as_rows(db, FEATURE_DRIFT, rows)


def stability_index(then: np.ndarray, now: np.ndarray) -> float:
    """PSI between two histograms, less its expected value for two samples of one population."""
    before, after = ((counts + 0.5) / (counts + 0.5).sum() for counts in (then, now))
    by_chance = (len(then) - 1) * (1 / then.sum() + 1 / now.sum())
    return max(0.0, float(np.sum((after - before) * np.log(after / before)) - by_chance))


def _deciles(db: DuckDBPyConnection, name: str) -> list[float]:
    tenths = [tenth / 10 for tenth in range(1, 10)]
    found = scalar(db, f"select quantile_disc({name}::double, {tenths}) from riders where is_classifiable")
    return sorted(set(found or []))


def _count_in_bins(db: DuckDBPyConnection, names: Sequence[str], edges: list[list[float]]) -> list[list[int]]:
    def bin_of(name: str, cuts: list[float]) -> str:
        above = "".join(f" + ({name} > '{cut}'::double)::int" for cut in cuts)
        return f"if({name} is null, {len(cuts) + 1}, 0{above})"

    histograms = ", ".join(f"histogram({bin_of(*pair)})" for pair in zip(names, edges, strict=True))
    [found] = db.sql(f"select {histograms} from riders where is_classifiable").fetchall()
    return [
        [(counts or {}).get(index, 0) for index in range(len(cuts) + 2)]
        for counts, cuts in zip(found, edges, strict=True)
    ]
