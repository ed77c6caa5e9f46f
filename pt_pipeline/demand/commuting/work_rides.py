"""The rides of journeys to work, and what is usual of each commuter's."""

import numpy as np
import pyarrow as pa

from pt_pipeline.arrays import (
    UNKNOWN,
    Columns,
    Floats,
    Groups,
    Ints,
    changes,
    find,
    floats,
    ints,
    metres_between,
    pick,
    ratio,
)
from pt_pipeline.chains.stops import Stops
from pt_pipeline.demand.journey_rides import Batch, mode_line
from pt_pipeline.tables.service import MIN_TIMED_SHARE

SAMPLED = pa.schema(
    dict.fromkeys(("line", "mode", "next_mode", "band"), pa.int32())
    | dict.fromkeys(("straight_m", "ride_m", "own_minutes", "wait_minutes", "minutes_to_next"), pa.float64())
)
USUAL = pa.schema(
    {"rider_id": pa.uint64()}
    | dict.fromkeys(("commuted", "journeys", "near_departures", "far_departures"), pa.int64())
    | dict.fromkeys(("minutes", "estimated_share", "distance_m", "transfers", "departure"), pa.float64())
)
BANDS = 128
"""Of length, two to each doubling. The first is for any length."""


class WorkRides:
    """An end that a ride lacks is taken from its neighbour, its journey, or home and work."""

    def __init__(self, batch: Batch, to_work: Ints, commuters: pa.Table, stops: Stops) -> None:
        self._journeys, self._rides = journeys, rides = batch.journeys, batch.rides_of(to_work)
        self._is_first, self._is_last = (
            rides.stage == 1,
            rides.stage == ints(journeys["stages"])[rides.journey],
        )
        board, alight = rides["board_stop"], rides["alight_stop"]
        origin = _either(ints(journeys["origin_stop"]), ints(commuters["home_stop"]))[rides.journey]
        destination = _either(ints(journeys["destination_stop"]), ints(commuters["work_stop"]))[rides.journey]
        here = _either(board, np.where(self._is_first, origin, np.roll(alight, 1)))
        there = _either(alight, np.where(self._is_last, destination, rides.of_next("board_stop", UNKNOWN)))
        metres = metres_between(
            *(pick(axis, stop) for stop in (here, there) for axis in (stops.lat, stops.lon))
        )
        self._straight_m = np.where(metres == 0, np.nan, metres)
        self._band = np.nan_to_num(BANDS / 2 + 2 * np.log2(self._straight_m)).clip(0, BANDS - 1).astype(int)

    def sampled(self) -> Columns:
        """What paces.sql learns from."""
        rides, mode = self._rides, mode_line(self._rides["line"])
        following = rides.of_next("line", UNKNOWN)
        return {
            "line": rides["line"],
            "mode": mode,
            "next_mode": np.where(following == UNKNOWN, UNKNOWN, mode_line(following)),
            "band": self._band,
            "straight_m": self._straight_m,
            "ride_m": rides["distance_m"].astype(float),
            "own_minutes": (rides["alight_time"] - rides["board_time"]) / 60,
            "wait_minutes": rides.wait_minutes,
            "minutes_to_next": (rides.of_next("board_time", np.nan) - rides["board_time"]) / 60,
        }

    def usual(self, paces: dict[str, np.ndarray]) -> Columns:
        """A row for each rider. What a journey did not record is estimated from `paces`."""
        rides, journeys, line = self._rides, self._rides.journeys, self._rides["line"]
        likes = [
            find(paces["kind"], kind)
            for kind in (
                line * BANDS + self._band,
                mode_line(line) * BANDS + self._band,
                mode_line(line) * BANDS,
            )
        ]

        def likely(column: str, otherwise: float) -> Floats:
            found = [pick(paces[column], like) for like in likes]
            return self._straight_m * np.select([~np.isnan(one) for one in found], found, otherwise)

        # Every ride has a time, so only the first ride's start or the last one's end can be missing.
        lacks_start = self._is_first & np.isnan(rides["board_time"])
        is_untimed = lacks_start | (self._is_last & np.isnan(rides["alight_time"]))
        likely_minutes, ride_m = likely("minutes_per_m", np.nan), rides["distance_m"].astype(float)
        journey = rides.journey[journeys.first]
        depart, stages = floats(self._journeys["depart"])[journey], ints(self._journeys["stages"])[journey]
        ends = np.fmax(rides["start_time"], rides["alight_time"])
        minutes = (ends[journeys.best(ends)] - depart) / 60 + journeys.sum(
            np.where(is_untimed, likely_minutes, 0)
        )
        distance_m = journeys.sum(np.where(np.isnan(ride_m), likely("detour", 1), ride_m).round())
        departure = depart / 60 - np.nan_to_num(np.where(lacks_start, likely_minutes, 0))[journeys.first]

        ids = self._journeys["rider_id"].to_numpy()
        everyone = Groups.beginning_at(changes(ids))
        riders = everyone[journey]

        def median(values: np.ndarray) -> Floats:
            """A median of only some of the journeys would be that of the modes that record arrivals."""
            is_enough = riders.sum(~np.isnan(values)) >= MIN_TIMED_SHARE * riders.size
            return np.where(is_enough, np.mean(riders.middles(values), axis=0), np.nan)

        usual_departure, _ = riders.middles(departure)
        apart = abs(departure - usual_departure[riders.of_row])
        return {
            "rider_id": ids[everyone.first],
            "journeys": riders.size,
            "minutes": median(minutes),
            "estimated_share": ratio(riders.sum(journeys.sum(is_untimed) > 0), riders.size),
            "distance_m": median(np.where(journeys.size == stages, distance_m, np.nan)),
            "transfers": median(stages - 1.0),
            "departure": usual_departure,
            "near_departures": riders.sum(apart <= 60),
            "far_departures": riders.sum(apart > 180),
        }


def _either(stop: Ints, otherwise: Ints) -> Ints:
    return np.where(stop == UNKNOWN, otherwise, stop)
