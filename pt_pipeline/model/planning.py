"""Whom to survey next: the quotas by activity band that narrow the count's interval most."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.model.ensemble import served_row
from pt_pipeline.model.evidence import Evidence, interval
from pt_pipeline.model.shares import read_groups
from pt_pipeline.settings.model import SegmentSettings

ROUNDS = 100
LEAST_SURPRISE = 0.02
"""At least this share of answers is expected to go against the verdict."""
MODEL_WORTH = 10
"""In foreseeing a group's answers, its mean probability counts for this many of those already given."""


@dataclass
class SurveyPlanner:
    """For the connection's month. Arrays have an entry per band."""

    db: DuckDBPyConnection
    segments: SegmentSettings

    @cached_property
    def evidence(self) -> Evidence:
        """The project's own: new answers train a new model, and cannot be added to a borrowed one."""
        served = served_row(self.db)
        if served["is_borrowed"]:
            return Evidence.without_survey(self.segments)
        return Evidence.from_row(served, self.segments)

    @cached_property
    def _groups(self) -> tuple[np.ndarray, np.ndarray]:
        groups = read_groups(self.db, self.evidence)
        return groups["classified"], groups["expected"]

    @property
    def adults(self) -> np.ndarray:
        return self._groups[0].sum(axis=(0, 2)).astype(int)

    def width(self, quotas: np.ndarray) -> float:
        """Of the share's interval, once the quotas have answered."""
        evidence = self.evidence
        # The share of riders who lie beyond every respondent falls in proportion to the respondents.
        reached = quotas / (evidence.band_respondents + quotas + 1)
        cards, commuters = (
            np.stack([like + reached[:, None] * unlike, (1 - reached[:, None]) * unlike])
            for like, unlike in self._groups
        )
        in_group = cards.sum(axis=0)
        asked = quotas[:, None] * in_group / np.maximum(self.adults, 1)[:, None]
        probability = np.clip(
            commuters.sum(axis=0) / np.maximum(in_group, 1), LEAST_SURPRISE, 1 - LEAST_SURPRISE
        )
        say_yes = (evidence.band_yeses + MODEL_WORTH * probability) / (evidence.band_answers + MODEL_WORTH)
        answers, yeses = evidence.band_answers + asked, evidence.band_yeses + asked * say_yes
        foreseen = replace(evidence, band_answers=answers, band_yeses=yeses)
        low, high = interval(cards, commuters, foreseen.limits(self.segments.borrowed_respondents))
        return float((high - low) / cards.sum())

    def quotas(self, size: int, available: np.ndarray) -> np.ndarray:
        """Hand out `size` answers a few at a time, each to the band where they help most."""
        quotas, size = np.zeros_like(available), min(size, available.sum())
        while left := size - quotas.sum():
            steps = np.diag(np.minimum(available - quotas, min(left, -(-size // ROUNDS))))
            now = self.width(quotas)
            quotas += min(
                steps[steps.any(axis=1)], key=lambda step: (self.width(quotas + step) - now) / step.sum()
            )
        return quotas

    def candidates(self, rider_ids: pa.Array, seed: int) -> list[np.ndarray]:
        """Where in the list the classified riders are who have not been surveyed: each band's, shuffled."""
        self.db.register("listed", pa.table({"rider_id": rider_ids, "position": range(len(rider_ids))}))
        found = self.db.sql("""
            select min(position) as position, round(max(atd), 6) as atd
            from listed
            inner join indicators using (rider_id)
            semi join (from rider_segments where segment in ('commuter', 'non_commuter')) using (rider_id)
            anti join survey using (rider_id)
            group by rider_id order by position
        """).fetchnumpy()
        bands, rng = self.evidence.band_of(found["atd"]), np.random.default_rng(seed)
        return [rng.permutation(found["position"][bands == band]) for band in range(len(self.adults))]


def fill(quotas: np.ndarray, candidates: list[np.ndarray]) -> np.ndarray:
    """The first of each band's candidates, band by band."""
    return np.concatenate([band[:quota] for band, quota in zip(candidates, quotas, strict=True)])
