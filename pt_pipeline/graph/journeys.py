"""A batch of riders' months: the calendar, and the chains that count."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import UNKNOWN, Flags, Floats, Groups, changes, floats, ints, ratio, seconds
from pt_pipeline.chains.stops import Stops
from pt_pipeline.periods import last_day_of
from pt_pipeline.settings.graph import GraphSettings
from pt_pipeline.tables.graph import DESTINATION_SOURCES, SLOTS
from pt_pipeline.tables.schema import CARD_TYPES

HOUR = 3600
DAY = 24 * HOUR


@dataclass(frozen=True)
class Days:
    """The month's days, numbered from 0."""

    month: date
    is_working: Flags
    has_service: Flags
    is_complete: Flags

    @classmethod
    def read(cls, db: DuckDBPyConnection, month: date) -> Self:
        flags = np.zeros((last_day_of(month).day, 3), bool)
        days = db.sql("""
            select day(service_date), is_working_day, status <> 'no_service', status = 'complete'
            from service_days
        """)
        for day, *its_flags in days.fetchall():
            flags[day - 1] = its_flags
        return cls(month, *flags.T)

    @cached_property
    def weight(self) -> Floats:
        """How many of the days with service each complete day stands for, working and other days apart."""
        kinds = Groups.by(self.is_working.astype(int))
        scale = ratio(kinds.sum(self.has_service), kinds.sum(self.is_complete))
        return np.where(self.is_complete, scale[kinds.of_row], 0)


class Journeys:
    """The rows of `read_chains` that are travel on complete days. Times are seconds into the month."""

    def __init__(self, rows: pa.Table, days: Days, stops: Stops, settings: GraphSettings) -> None:
        seen = Groups.beginning_at(changes(rows["rider_id"].to_numpy()))
        self.rider_id = rows["rider_id"].to_numpy()[seen.first]
        self.card_type = _commonest_card_type(seen, rows)

        is_counted = rows["is_travel"].to_numpy() & days.is_complete[rows["day"].to_numpy()]
        self.rows = rows = rows.filter(is_counted)
        self.riders = seen[is_counted]
        self.day = ints(rows["day"])
        self.rider_days = Groups.beginning_at(changes(self.riders.of_row) | changes(self.day))

        month_start = np.datetime64(days.month, "s").astype(np.int64)
        self.depart = seconds(rows["depart_time"]) - month_start
        self.arrive = seconds(rows["arrive_time"]) - month_start
        self.time_of_day = np.maximum(self.depart - self.day * DAY, 0)
        slot = (self.time_of_day / HOUR - settings.first_slot_hour) / settings.slot_hours
        self.slot = np.clip(slot, 0, SLOTS - 1).astype(np.int64) + 1

        self.distance_m = floats(rows["distance_m"])
        self.heading_deg = ints(rows["heading_deg"])
        self.routes = rows["routes"].to_numpy()
        self.first_route, self.last_route = rows["first_route"].to_numpy(), rows["last_route"].to_numpy()
        self.stages = rows["stages"].to_numpy()
        is_observed = rows["destination_source"].to_numpy() < DESTINATION_SOURCES.index("inferred")
        self.confidence = np.where(is_observed, 1, floats(rows["destination_confidence"]))

        self.stops = stops
        ends = [ints(rows["origin_stop"]), ints(rows["destination_stop"])]
        self.known_ends = np.sum([stop != UNKNOWN for stop in ends], axis=0)
        # Clustering takes quadratic time, so a flagged card's stops are set aside.
        self.is_flagged = self.riders.size > settings.max_chains_per_card
        self.origin_stop, self.destination_stop = np.where(self.is_flagged[self.riders.of_row], UNKNOWN, ends)


def _commonest_card_type(riders: Groups, rows: pa.Table) -> pa.Array:
    """The type of most of a rider's rides. `adult` loses a tie, as it is also what an untyped ride gets."""
    card_type, stages = rows["card_type"].to_numpy(), rows["stages"].to_numpy()
    kinds = len(CARD_TYPES)
    rides = np.bincount(riders.of_row * kinds + card_type, stages, riders.count * kinds).reshape(-1, kinds)
    return pa.array(CARD_TYPES[::-1]).take(rides[:, ::-1].argmax(axis=1))
