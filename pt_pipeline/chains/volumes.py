"""Rides by day, in all and in the parts that an export can lose."""

from collections.abc import Hashable
from dataclasses import dataclass, fields
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import run_sql

CHANCE_DEVIATIONS = 4  # a shortfall of fewer standard deviations is only a small network's luck
REGULAR_DAYS = 3  # a mode that runs, or a Friday that is quiet, on fewer days than this is not the rule
HOURS = range(48)  # from the service date's midnight
CARD_RIDES = "rides of card holders"

Counts = TypeVar("Counts", pd.Series, np.ndarray)


class Fault(NamedTuple):
    service_date: Hashable
    fault: str
    note: str


def count_rides(db: DuckDBPyConnection, day: date) -> DuckDBPyRelation:
    """The rows of `day_volumes`."""
    return run_sql(db, Path(__file__).with_name("day_volumes.sql"), day=day)


@dataclass(frozen=True)
class Volumes:
    """Counts of rides. Each field has a row for every day with rides, in date order."""

    kind: pd.Series
    by_hour: pd.DataFrame
    by_route: pd.DataFrame
    by_mode: pd.DataFrame
    card_rides: pd.DataFrame
    """Those of card holders, by mode."""
    entries: pd.DataFrame
    """This and the rest are by mode too, and count the rides that are paid at a gate."""
    exits: pd.DataFrame
    paired: pd.DataFrame

    @classmethod
    def read(cls, db: DuckDBPyConnection, kinds: pd.Series) -> Self:
        """This month's days and last month's. `kinds` has the kind of each of their dates."""

        def by(column: str, count: str = "rides") -> pd.DataFrame:
            rows = db.sql(f"""
                select service_date, {column} as part, sum({count})::bigint as rides
                from (from day_volumes union all from previous_day_volumes)
                group by service_date, part
            """).df(date_as_object=True)
            return rows.pivot_table("rides", "service_date", "part", aggfunc="sum", fill_value=0)

        by_hour = by("hour").reindex(columns=HOURS, fill_value=0)
        by_mode = [by("mode", count) for count in ("rides", "card_rides", "entries", "exits", "paired")]
        return cls(kinds[by_hour.index], by_hour, by("ifnull('route ' || route_id, mode)"), *by_mode)

    def on(self, days: pd.Index | list[date]) -> Self:
        return type(self)(*(getattr(self, field.name).loc[days] for field in fields(self)))

    @property
    def days(self) -> pd.Index:
        return self.kind.index

    @cached_property
    def total(self) -> pd.Series:
        return self.by_mode.sum(axis=1)

    @property
    def hours(self) -> pd.DataFrame:
        """Every three hours of the clock, and the rest of the day from each hour of the evening."""
        windows = self.by_hour.T.groupby(lambda hour: hour % 24 // 3 * 3).sum().T
        windows = windows.rename(columns=lambda hour: f"rides from {hour:02}:00 to {hour + 3:02}:00")
        rests = {f"rides after {hour}:00": self.by_hour.loc[:, hour:].sum(axis=1) for hour in range(16, 23)}
        return windows.assign(**rests)

    @property
    def modes(self) -> pd.DataFrame:
        return self.by_mode.add_suffix(" rides")

    @property
    def cards(self) -> pd.DataFrame:
        return self.card_rides.sum(axis=1).to_frame(CARD_RIDES)

    @property
    def whole_rides(self) -> pd.DataFrame:
        return self.paired.add_suffix(" rides with both an entry and an exit")


def is_short(rides: Counts, usual: Counts | float, share: Counts | float) -> Counts:
    """Less than `share` of the usual rides, and by more than chance explains."""
    return (rides < share * usual) & (usual - rides > CHANCE_DEVIATIONS * np.sqrt(usual))
