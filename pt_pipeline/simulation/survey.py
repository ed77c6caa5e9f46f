"""A questionnaire handed out at stops and stations."""

import numpy as np

from pt_pipeline.simulation.fares import card_numbers
from pt_pipeline.simulation.population import trait
from pt_pipeline.simulation.scenario import Columns, Scenario

# Questionnaires that cannot be used, for each one that can.
UNKNOWN_CARDS, NOT_ADULT, CONFLICTING = 0.06, 0.08, 0.015
SCALE_ITEMS = {
    "punctuality": 0.75,
    "frequency": 0.7,
    "comfort": 0.65,
    "safety": 0.6,
    "value": 0.55,
}  # loadings


def draw_survey(scenario: Scenario, seed: int, kind: np.ndarray, journeys: np.ndarray) -> Columns:
    """Questionnaires from riders who are met in proportion to their `journeys`, and a few bad ones on top."""
    rng, size = scenario.random("survey", seed), scenario.survey_size
    travelled = np.flatnonzero(journeys)
    met = travelled[np.argsort(rng.exponential(1 / journeys[travelled]))]
    is_adult = (trait("card_type") == "adult")[kind[met]]
    usable, torn = np.split(met[is_adult][: size + round(size * CONFLICTING)], [size])
    not_adult = met[~is_adult][: round(size * NOT_ADULT)]
    unknown = len(kind) + np.arange(round(size * UNKNOWN_CARDS))

    groups = [usable, not_adult, unknown, torn, torn]
    group, rider = (
        np.repeat(np.arange(len(groups)), [len(riders) for riders in groups]),
        np.concatenate(groups),
    )
    kinds = kind[rider % len(kind)]
    answers = {
        "card": card_numbers(rider),
        "is_usable": group == 0,
        "is_commuter": trait("is_commuter")[kinds] ^ (group == len(groups) - 1),
        **_demographics(rng, kinds),
        **_scale_items(rng, len(rider)),
    }
    order = rng.permutation(len(rider))
    return {name: column[order] for name, column in answers.items()}


def _demographics(rng: np.random.Generator, kind: np.ndarray) -> Columns:
    age = rng.normal(trait("age")[kind], trait("age")[kind] / 5)
    drives = np.isin(trait("name"), ["weekly_driver", "leisure"])[kind]
    income = rng.normal(0.4 * trait("is_commuter")[kind] + 0.9 * drives)
    has_car = rng.random(len(kind)) < np.where(drives, 0.95, 0.3)
    return {
        "gender": rng.choice(["female", "male"], len(kind)),
        "age": np.array(["under 25", "25 to 39", "40 to 54", "55 or over"])[np.digitize(age, [25, 40, 55])],
        "income": np.array(["low", "middle", "high"])[np.digitize(income, [-0.3, 1])],
        "has_car": np.where(has_car, "yes", "no"),
    }


def _scale_items(rng: np.random.Generator, size: int) -> Columns:
    """Five-point ratings that share one factor, the respondent's satisfaction."""
    satisfaction = rng.standard_normal(size)
    return {
        item: 1
        + np.digitize(rng.normal(loading * satisfaction, np.sqrt(1 - loading**2)), [-1.6, -0.8, 0.1, 1])
        for item, loading in SCALE_ITEMS.items()
    }
