"""The matched respondents as arrays, and seeded ways to split them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from duckdb import DuckDBPyConnection

from pt_pipeline.settings.model import ModelSettings
from pt_pipeline.tables.graph import EXTENDED_FEATURES, PAPER_FEATURES, ROUTINE_DAYS
from pt_pipeline.tables.survey import FEATURE_COLUMNS

FEATURE_SETS = {"paper": PAPER_FEATURES, "extended": EXTENDED_FEATURES}


@dataclass(frozen=True)
class Sample:
    """An entry per respondent and wave."""

    columns: dict[str, np.ndarray]
    """Those of `survey_join`, with NaN for an empty indicator."""

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return replace(self, columns={name: values[rows] for name, values in self.columns.items()})

    @property
    def labels(self) -> np.ndarray:
        return self.columns["is_commuter"]

    @property
    def weights(self) -> np.ndarray:
        """The survey's weights, with a mean of 1."""
        return self.columns["weight"] / self.columns["weight"].mean()

    @property
    def riders(self) -> np.ndarray:
        """Numbers from 0, which a rider's waves share."""
        return np.unique(self.columns["rider"], return_inverse=True)[1]

    def inputs(self, names: Sequence[str]) -> np.ndarray:
        return np.column_stack([self.columns[name] for name in names])

    def _shuffle(self, rng: np.random.Generator) -> np.ndarray:
        """Each entry's place in a random order of riders: non-commuters first, and a rider's waves alike."""
        _, first, riders = np.unique(self.columns["rider"], return_index=True, return_inverse=True)
        return np.lexsort([rng.random(len(first)), self.labels[first]]).argsort()[riders]

    def folds(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """A mask per fold. Each has its share of both classes, and all of a rider's waves or none."""
        return self._shuffle(rng) % count == np.arange(count)[:, None]

    def part(self, share: float, rng: np.random.Generator) -> np.ndarray:
        """A mask of that share of the riders, stratified likewise."""
        places = self._shuffle(rng)
        return np.floor((places + 1) * share + 0.5) > np.floor(places * share + 0.5)

    def parts(self, masks: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
        """Such a part of each row of `masks`."""
        parts = np.zeros_like(masks)
        for rows, part in zip(masks, parts, strict=True):
            part[rows] = self[rows].part(share, rng)
        return parts


def read_sample(db: DuckDBPyConnection, **expressions: str) -> Sample:
    """The respondents who carry weight, in an order set by their travel and not by the project's key.

    Each of `expressions`, in SQL, gives a further column.
    """
    inputs = {column.name: as_input(column.name) for column in [*FEATURE_COLUMNS, ROUTINE_DAYS]}
    entry = f"(month, is_commuter, weight, {', '.join(inputs.values())})"
    respondents = db.sql(f"""
        with numbered as (
            select rider_id, row_number() over (order by list({entry} order by month), rider_id) as rider
            from survey_join group by rider_id
        )
        select
            month::varchar as month, rider_id, rider, is_commuter, weight,
            {", ".join(f"{sql} as {name}" for name, sql in (expressions | inputs).items())}
        from survey_join inner join numbered using (rider_id)
        where weight > 0
        order by rider, month
    """)
    return Sample({name: np.asarray(values) for name, values in respondents.fetchnumpy().items()})


def as_input(name: str) -> str:
    """SQL for an indicator as the networks take it. Scaling would magnify a difference in the last bits."""
    return f"coalesce(round({name}::double, 6), 'nan')"


def shortcoming(sample: Sample, model: ModelSettings) -> str | None:
    """Why no model can be learnt from the sample, as a clause."""
    groups = sample.riders, sample.riders[sample.labels], sample.riders[~sample.labels]
    riders, commuters, others = (len(set(group)) for group in groups)
    if not riders:
        return "no survey answer is matched to an adult's travel"
    if riders < model.min_respondents:
        return f"the survey matches only {riders} of the {model.min_respondents} adults that a model needs"
    if min(commuters, others) < model.min_class_respondents:
        return (
            f"the survey has {commuters} commuters and {others} others, and a model needs "
            f"{model.min_class_respondents} of each"
        )
    return None
