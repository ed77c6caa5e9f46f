"""Destinations that the day cannot give, from where the rider goes on the month's other journeys.

Both ends of every other journey are candidates. Each is weighed by how like the journey in question it is.
"""

from typing import Any, NamedTuple

import numpy as np

from pt_pipeline.chains.arrays import UNKNOWN, Floats, Ints
from pt_pipeline.chains.stops import metres
from pt_pipeline.graph.journeys import HOUR, Journeys
from pt_pipeline.kernels import inlined, kernel

NEAR_M = 400.0
"""Stops this close are one destination."""
SAME_START_M = 700.0
SAME_TIME_S = 2 * HOUR


class Weights(NamedTuple):
    """A candidate's weight is the product of those of these that apply."""

    elsewhere: float = 0.3
    """The other journey did not run between it and this one's origin."""
    other_stop: float = 0.2
    """It left from this one's origin, but not from its very stop, and so perhaps in another direction."""
    other_route: float = 0.04
    """The route that it used there is not the one on which this journey ended."""
    other_time: float = 0.3
    """It arrived there, but set off at another time of day than this one."""
    departed: float = 0.4
    """It left from there, and did not arrive there."""
    next_seen: float = 3.0
    """It is where the rider was next seen."""
    somewhere_new: float = 0.1
    """The weight of all the places where the rider has not been seen."""


WEIGHTS = Weights()
JOURNEY = np.dtype(
    [(name, "i4") for name in ("origin", "destination", "first_route", "last_route")]
    + [(name, "f4") for name in ("time_of_day", "confidence")]
)


def usual_destinations(journeys: Journeys) -> tuple[Ints, Floats]:
    """For each journey with no destination, the likeliest stop if there is any, and its probability."""
    stop, chance = np.full(len(journeys.day), UNKNOWN), np.full(len(journeys.day), np.nan)
    open_rows = np.flatnonzero(journeys.destination_stop == UNKNOWN)
    if len(open_rows):
        records = np.rec.fromarrays(
            [
                journeys.origin_stop,
                journeys.destination_stop,
                journeys.first_route,
                journeys.last_route,
                journeys.time_of_day,
                journeys.confidence,
            ],
            JOURNEY,
        )
        riders, stops = journeys.riders, journeys.stops
        rider = riders.of_row[open_rows]
        spans = np.column_stack([open_rows, riders.first[rider], riders.last[rider] + 1])
        spans = spans[~journeys.is_flagged[rider]]
        _choose(np.asarray(records), spans, stops.station, stops.points, WEIGHTS, stop, chance)
    return stop, chance


@kernel
def _choose(
    journeys: np.ndarray,
    spans: Ints,
    station: Ints,
    points: Floats,
    weights: Weights,
    stop: Ints,
    chance: Floats,
) -> None:
    """Each of `spans` is a journey's row, and the rows at which its rider's begin and end."""
    weight, trusted = np.zeros(len(station)), np.zeros(len(station))
    candidates = np.empty(len(station), np.int64)
    for row, first, end in spans:
        count, total = 0, weights.somewhere_new
        for other in range(first, end):
            for has_arrived in (True, False):
                seen = journeys[other]
                place = seen.destination if has_arrived else seen.origin
                if (
                    other == row
                    or place == UNKNOWN
                    or metres(station, points, place, journeys[row].origin) <= NEAR_M
                ):
                    continue
                likeness = _likeness(journeys[row], seen, has_arrived, station, points, weights)
                likeness *= weights.next_seen if other == row + 1 and not has_arrived else 1
                if weight[place] == 0:
                    candidates[count], count = place, count + 1
                weight[place] += likeness
                trusted[place] += likeness * (seen.confidence if has_arrived else 1)
                total += likeness

        best = 0.0
        for place in candidates[:count]:
            around = 0.0
            for neighbour in candidates[:count]:
                if metres(station, points, place, neighbour) <= NEAR_M:
                    around += trusted[neighbour]
            if around + weight[place] > best:
                best, stop[row], chance[row] = around + weight[place], place, around / total
        for place in candidates[:count]:
            weight[place] = trusted[place] = 0


@inlined
def _likeness(
    journey: Any, seen: Any, has_arrived: bool, station: Ints, points: Floats, weights: Weights
) -> float:
    """The weight of the destination of the journey `seen`, or else of its origin."""
    if has_arrived:
        start, route = seen.origin, seen.last_route
        likeness = 1.0 if abs(seen.time_of_day - journey.time_of_day) <= SAME_TIME_S else weights.other_time
        likeness *= 1.0 if start == journey.origin else weights.other_stop
    else:
        start, route, likeness = seen.destination, seen.first_route, weights.departed
    if start != journey.origin and not metres(station, points, start, journey.origin) <= SAME_START_M:
        likeness *= weights.elsewhere
    return likeness if route == journey.last_route else likeness * weights.other_route
