"""The count of a month's commuters and their shares, overall and by how often they travel."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import run_sql
from pt_pipeline.model.ensemble import served_row
from pt_pipeline.model.evidence import Evidence, interval
from pt_pipeline.settings.model import SegmentSettings
from pt_pipeline.survey.eligibility import why_undetermined
from pt_pipeline.tables.results import COMMUTER_BANDS, COMMUTER_SHARE
from pt_pipeline.tables.rows import as_rows

Groups = dict[str, np.ndarray]
"""The totals of groups.sql, each by whether riders are unlike the respondents, by band and by verdict."""

SHARES = {
    "share": ("expected", "classified"),
    "journey_share": ("expected_journeys", "journeys"),
    "working_day_card_share": ("commuter_cards", "working_day_cards"),
    "working_day_journey_share": ("commuter_journeys", "working_day_journeys"),
}


def estimate_shares(
    db: DuckDBPyConnection, segments: SegmentSettings
) -> tuple[DuckDBPyRelation, DuckDBPyRelation]:
    """The rows of `commuter_share` and `commuter_bands`."""
    served = served_row(db)
    evidence = Evidence.from_row(served, segments)
    groups = read_groups(db, evidence)
    limits = evidence.limits(segments.borrowed_respondents) if served["method"] == "model" else None
    method = {"method": served["method"], "is_borrowed": bool(served["is_borrowed"])}

    overall = _figures(groups, limits)
    note = served["note"] if overall["classified"] else _why_nobody_is_classified(db, segments)
    bands = [
        _figures(groups, limits, band)
        | {
            "band": name,
            "days_from": evidence.band_days[band],
            "respondents": evidence.band_respondents[band],
        }
        for band, name in enumerate(evidence.band_names)
    ]
    return (
        as_rows(db, COMMUTER_SHARE, [overall | method | {"note": note}]),
        as_rows(db, COMMUTER_BANDS, [band | method for band in bands if band["adults"]]),
    )


def read_groups(db: DuckDBPyConnection, evidence: Evidence) -> Groups:
    query = Path(__file__).with_name("groups.sql")
    found = run_sql(db, query, band_days=evidence.band_days.tolist()).fetchnumpy()
    places = tuple(found.pop(key) for key in ("is_unlike", "band", "verdict"))
    groups = {name: np.zeros((2, len(evidence.band_days), 2)) for name in found}
    for name, totals in found.items():
        groups[name][places] = totals
    return groups


def _figures(groups: Groups, limits: np.ndarray | None, band: int | slice = slice(None)) -> dict[str, Any]:
    groups = {name: totals[:, band] for name, totals in groups.items()}
    row: dict[str, Any] = {name: round(totals.sum()) for name, totals in groups.items()}
    for name, (part, whole) in SHARES.items():
        if row[whole]:
            row[name] = round(groups[part].sum() / row[whole], 6)
            if limits is not None:
                ends = np.array(interval(groups[whole], groups[part], limits[:, :, band])) / row[whole]
                row[f"{name}_low"], row[f"{name}_high"] = ends.round(6).clip([0, row[name]], [row[name], 1])
    if "share_low" in row:
        row["commuters_low"] = min(row["commuters"], math.floor(row["share_low"] * row["classified"]))
        row["commuters_high"] = max(row["commuters"], math.ceil(row["share_high"] * row["classified"]))
    return row


def _why_nobody_is_classified(db: DuckDBPyConnection, segments: SegmentSettings) -> str:
    reasons = db.sql("""
        select undetermined_reason from rider_segments where segment = 'undetermined'
        group by undetermined_reason order by count(*) desc, undetermined_reason
    """).fetchall()
    if not reasons:
        return "No adult card was seen in this month."
    return f"Adults are undetermined, because {why_undetermined(db, reasons[0][0], segments)}."
