"""Destinations that the day cannot give, from where the rider goes on the month's other journeys.

Both ends of every other journey are candidates. Each is weighed by how like the journey in question it is.
"""

from typing import NamedTuple

import numpy as np

from pt_pipeline.arrays import UNKNOWN, Floats, Ints, Record, layout, records_of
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
JOURNEY = layout(
    origin_stop="i4",
    destination_stop="i4",
    first_route="i4",
    last_route="i4",
    time_of_day="f4",
    confidence="f4",
)


def usual_destinations(journeys: Journeys) -> tuple[Ints, Floats]:
    """For each journey with no destination, the likeliest stop if there is any, and its probability."""
    riders, stops = journeys.riders, journeys.stops
    stop, chance = np.full(len(journeys.day), UNKNOWN), np.full(len(journeys.day), np.nan)
    rows = np.flatnonzero((journeys.destination_stop == UNKNOWN) & ~journeys.is_flagged[riders.of_row])
    if len(rows):
        records = records_of({name: getattr(journeys, name) for name in JOURNEY.names or ()}, JOURNEY)
        spans = np.column_stack(
            [rows, riders.first[riders.of_row[rows]], riders.last[riders.of_row[rows]] + 1]
        )
        _choose(records, spans, stops.station, stops.points, WEIGHTS, stop, chance)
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
    """Each of `spans` is a journey's row, and the rows at which its rider's begin and end.

    A stop's `trusted` weight is its `weight`, less the chance that the other journeys did not end there.
    """
    weight, trusted = np.zeros(len(station)), np.zeros(len(station))
    candidates = np.empty(len(station), np.int64)
    for row, first, end in spans:
        count, total = 0, weights.somewhere_new
        for other in range(first, end):
            for has_arrived in (True, False):
                seen = journeys[other]
                place = seen.destination_stop if has_arrived else seen.origin_stop
                if (
                    other == row
                    or place == UNKNOWN
                    or metres(station, points, place, journeys[row].origin_stop) <= NEAR_M
                ):
                    continue
                likeness = _likeness(journeys[row], seen, has_arrived, station, points, weights)
                likeness *= weights.next_seen if other == row + 1 and not has_arrived else 1
                if weight[place] == 0:
                    candidates[count], count = place, count + 1
                weight[place] += likeness
                trusted[place] += likeness * (seen.confidence if has_arrived else 1)
                total += likeness

        # The best stop has the most weight around it and, among close rivals, the most of its own.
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
    journey: Record, seen: Record, has_arrived: bool, station: Ints, points: Floats, weights: Weights
) -> float:
    """The weight of the destination of the journey `seen`, or else of its origin."""
    if has_arrived:
        start, route = seen.origin_stop, seen.last_route
        likeness = 1.0 if abs(seen.time_of_day - journey.time_of_day) <= SAME_TIME_S else weights.other_time
        likeness *= 1.0 if start == journey.origin_stop else weights.other_stop
    else:
        start, route, likeness = seen.destination_stop, seen.first_route, weights.departed
    if (
        start != journey.origin_stop
        and not metres(station, points, start, journey.origin_stop) <= SAME_START_M
    ):
        likeness *= weights.elsewhere
    return likeness if route == journey.last_route else likeness * weights.other_route
