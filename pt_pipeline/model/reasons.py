"""Why one rider has their segment, in plain sentences."""

from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection

from pt_pipeline.model.ensemble import Ensemble, served_row
from pt_pipeline.model.rule import COMMUTING_DAY_RATE, rule_in_words
from pt_pipeline.settings.model import SegmentSettings
from pt_pipeline.survey.eligibility import why_undetermined
from pt_pipeline.tables.graph import LABELS

REASONS_SHOWN = 3


def main_reasons(db: DuckDBPyConnection, rider_id: int, segments: SegmentSettings) -> list[str]:
    """The weightiest first. There are none for a rider who is not in the connection's month."""
    found = db.sql(f"""
        select *, {COMMUTING_DAY_RATE} as commuting_day_rate
        from rider_segments inner join indicators using (rider_id) where rider_id = {rider_id:d}
    """)
    if not (rows := found.fetchall()):
        return []
    rider = dict(zip(found.columns, rows[0], strict=True))
    if rider["card_type"] != "adult":
        return [f"The card's type is {rider['card_type']}, and only adult cards are classified."]
    if reason := rider["undetermined_reason"]:
        return [f"The card is not classified, because {why_undetermined(db, reason, segments)}."]
    served = served_row(db)
    if "rule" in (rider["method"], served["method"]):
        return [
            f"By the rule, a commuter has {rule_in_words(segments)}.",
            "This rider has one on {commuting_day_rate:.0%} of days ({routine_days} seen).".format(**rider),
        ]
    chance = np.clip(rider["commuter_probability"], 0.01, 0.99)  # no survey can justify 0% or 100%
    reasons = _contrasts(rider, served)[:REASONS_SHOWN]
    reasons.append(f"The model puts the chance that this rider commutes at about {chance:.0%}.")
    if (chance >= 0.5) != (rider["segment"] == "commuter"):
        reasons.append("The month's commuters are its likeliest cards, as many as all the chances add up to.")
    if rider["is_unlike_respondents"]:
        reasons.append("No respondent travels like this, so the model may be wrong.")
    return reasons + [served["note"]] * bool(served["is_borrowed"])


def _contrasts(rider: dict[str, Any], served: dict[str, Any]) -> list[str]:
    """The inputs that set the rider apart from a typical respondent of the other class, by their effect."""
    ensemble = Ensemble.from_row(served)
    if rider["segment"] == "commuter":
        sign, other_class, typical = 1, "non-commuter", np.array(served["other_medians"])
    else:
        sign, other_class, typical = -1, "commuter", np.array(served["commuter_medians"])
    own = np.array([rider[name] for name in ensemble.reads], dtype=float)
    typical = np.r_[typical, own[len(typical) :]]
    effects = sign * (_swap_effects(ensemble, typical, own) - _swap_effects(ensemble, own, typical))
    contrasts = []
    for index in np.argsort(-effects[: len(ensemble.inputs)], kind="stable"):
        name = ensemble.inputs[index]
        label = LABELS[name]
        value, usual = format(own[index], label.format), format(typical[index], label.format)
        if effects[index] > 0 and rider[name] is not None and value != usual:
            contrasts.append(f"{label.text}: {value}, against {usual} for a typical surveyed {other_class}.")
    return contrasts


def _swap_effects(ensemble: Ensemble, start: np.ndarray, other: np.ndarray) -> np.ndarray:
    """How the log-odds of `start` change when each input alone takes its value from `other`."""
    swapped = np.where(np.eye(len(start), dtype=bool), other, start)
    return ensemble.log_odds(swapped) - ensemble.log_odds(start[None])
