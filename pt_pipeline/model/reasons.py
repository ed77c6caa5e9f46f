"""Why one rider has their segment, in plain sentences."""

from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection

from pt_pipeline.model.ensemble import Ensemble, served_row
from pt_pipeline.model.rule import COMMUTING_DAY_RATE, rule_in_words
from pt_pipeline.settings.model import SegmentSettings

REASONS_SHOWN = 3
WORDING = {
    "atd": ("Days travelled a month", "{:.0f}"),
    "ant": ("Journeys a month", "{:.0f}"),
    "odcn": ("Places visited", "{:.0f}"),
    "rc": ("Journeys with a return on the same day", "{:.0%}"),
    "dtc": ("Busiest departure slot", "{:.0f}"),
    "tpf": ("Repeated journeys that keep to one path", "{:.0%}"),
    "tse": ("Variety of places", "{:.1f} bits"),
    "anchor_day_rate": ("Days with a long stay at one place away from home", "{:.0%}"),
    "away_day_rate": ("Days with a long stay anywhere away from home", "{:.0%}"),
    "anchor_stay_hours": ("Usual stay at the main place away from home", "{:.1f} hours"),
    "one_way_day_rate": ("Days with the same journey one way only", "{:.0%}"),
    "working_day_share": ("Journeys made on working days", "{:.0%}"),
    "first_departure_spread_hours": ("Spread of the day's first departure", "{:.1f} hours"),
}
UNDETERMINED = {
    "short_month": "The month has fewer than {min_working_days} complete working days.",
    "flagged": "The card makes more journeys than one person could.",
    "no_places": "None of the card's journeys has a known stop.",
}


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
        return [UNDETERMINED[reason].format(min_working_days=segments.min_working_days)]
    served = served_row(db)
    if "rule" in (rider["method"], served["method"]):
        return [
            f"By the rule, a commuter has {rule_in_words(segments)}.",
            f"This rider has one on {rider['commuting_day_rate']:.0%} of days.",
        ]
    chance = np.clip(rider["commuter_probability"], 0.01, 0.99)  # no survey can justify 0% or 100%
    reasons = _contrasts(rider, served)[:REASONS_SHOWN]
    reasons.append(f"The model puts the chance that this rider commutes at about {chance:.0%}.")
    if rider["is_unlike_respondents"]:
        reasons.append("No respondent travels like this, so the model may be wrong.")
    return reasons


def _contrasts(rider: dict[str, Any], served: dict[str, Any]) -> list[str]:
    """The inputs that set the rider apart from a typical respondent of the other class, by their effect."""
    ensemble = Ensemble.from_row(served)
    if rider["segment"] == "commuter":
        sign, other_class, typical = 1, "non-commuter", np.array(served["other_medians"])
    else:
        sign, other_class, typical = -1, "commuter", np.array(served["commuter_medians"])
    own = np.array([rider[name] for name in ensemble.inputs], dtype=float)
    effects = sign * (_swap_effects(ensemble, typical, own) - _swap_effects(ensemble, own, typical))
    contrasts = []
    for index in np.argsort(-effects, kind="stable"):
        name = ensemble.inputs[index]
        label, form = WORDING.get(name, (name, "{:.2f}"))
        value, usual = form.format(own[index]), form.format(typical[index])
        if effects[index] > 0 and rider[name] is not None and value != usual:
            contrasts.append(f"{label}: {value}, against {usual} for a typical surveyed {other_class}.")
    return contrasts


def _swap_effects(ensemble: Ensemble, start: np.ndarray, other: np.ndarray) -> np.ndarray:
    """How the log-odds of `start` change when each input alone takes its value from `other`."""
    swapped = np.where(np.eye(len(start), dtype=bool), other, start)
    return ensemble.log_odds(swapped) - ensemble.log_odds(start[None])
