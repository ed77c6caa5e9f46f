"""The indicators. Each function gives the column of its name, with a value for every rider of a batch.

To add one, write its function here and declare its column in `tables/graph.py`.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from pt_pipeline.arrays import UNKNOWN, Columns, Floats, Groups, Ints, changes, pick, take
from pt_pipeline.graph.journeys import HOUR
from pt_pipeline.graph.rider_months import RiderMonths

Indicator = Callable[[RiderMonths], NDArray]
_INDICATORS: list[Indicator] = []


def indicator(function: Indicator) -> Indicator:
    _INDICATORS.append(function)
    return function


def indicator_rows(month: RiderMonths) -> Columns:
    journeys = month.journeys
    return {
        "rider_id": journeys.rider_id,
        "card_type": journeys.card_type,
        "chains": journeys.riders.size,
        "is_flagged": journeys.is_flagged,
        **_location("home", month, month.stays.home),
        **_location("anchor", month, month.stays.anchor),
        **{function.__name__: function(month) for function in _INDICATORS},
    }


def _location(name: str, month: RiderMonths, place: Ints) -> Columns:
    places = month.places
    return {
        f"{name}_stop": take(month.journeys.stops.id, pick(places.busiest_stop, place, UNKNOWN)),
        f"{name}_lat": pick(places.lat, place),
        f"{name}_lon": pick(places.lon, place),
    }


# The paper's seven


@indicator
def atd(month: RiderMonths) -> Floats:
    first = month.journeys.rider_days.first
    return month.riders[first].sum(month.weight[first])


@indicator
def ant(month: RiderMonths) -> Floats:
    return month.riders.sum(month.weight)


@indicator
def odcn(month: RiderMonths) -> Ints:
    return month.places.riders.size


@indicator
def rc(month: RiderMonths) -> Floats:
    """A journey within one place is not its own return: it takes a second."""
    origin, destination = month.origin, month.destination
    day = month.journeys.rider_days.of_row
    between = Groups.by(day, np.minimum(origin, destination), np.maximum(origin, destination))
    size, outward = between.size[between.of_row], between.sum(origin < destination)[between.of_row]
    has_return = np.where(origin == destination, size > 1, (outward > 0) & (outward < size))
    return month.riders.mean(has_return, weights=month.has_both_ends)


@indicator
def dtc(month: RiderMonths) -> Floats:
    slots = Groups.by(month.riders.of_row, month.journeys.slot)
    return pick(month.journeys.slot[slots.first], month.riders[slots.first].best(slots.size))


@indicator
def tpf(month: RiderMonths) -> Floats:
    """A pair can be judged once two of its journeys have a known path."""
    pairs = month.pairs
    riders = month.riders[pairs.first]
    is_repeated = pairs.sum(month.has_both_ends) > 1
    is_judged = pairs.sum(month.path != UNKNOWN) > 1
    has_one_path = pairs.sum(month.path > 1) == 0
    return np.where(riders.sum(is_repeated) > 0, riders.mean(has_one_path, pairs.size * is_judged), 0)


@indicator
def tse(month: RiderMonths) -> Floats:
    places = month.places
    visited = np.zeros((places.count + 1, len(month.days.weight)), bool)  # the last row is UNKNOWN's
    visited[places.origin, month.journeys.day] = visited[places.destination, month.journeys.day] = True
    visits = visited[:UNKNOWN].sum(axis=1)
    return places.riders.mean(np.log2(places.riders.sum(visits)[places.riders.of_row] / visits), visits)


# Ours. They are rates and medians, so that a part month gives the same values as a whole one.


@indicator
def anchor_day_rate(month: RiderMonths) -> Floats:
    stays = month.stays
    return _share_of_month(month, stays.riders.sum(month.days.weight[stays.day] * stays.is_at_anchor))


@indicator
def away_day_rate(month: RiderMonths) -> Floats:
    stays = month.stays
    is_days_first = changes(stays.riders.of_row) | changes(stays.day)
    return _share_of_month(month, stays.riders.sum(month.days.weight[stays.day] * is_days_first))


@indicator
def one_way_day_rate(month: RiderMonths) -> Floats:
    """Those who get a lift one way show no stay at work: only the same lone journey, day after day."""
    return _share_of_month(month, month.riders[month.one_way].sum(month.weight[month.one_way]))


@indicator
def anchor_stay_hours(month: RiderMonths) -> Floats:
    return np.nan_to_num(month.stays.usual_seconds) / HOUR


@indicator
def working_day_share(month: RiderMonths) -> Floats:
    return month.riders.mean(month.days.is_working[month.journeys.day], month.weight)


@indicator
def first_departure_spread_hours(month: RiderMonths) -> Floats:
    first = month.journeys.rider_days.first
    riders, departure = month.riders[first], month.journeys.time_of_day[first]
    deviation = np.abs(departure - riders.median(departure)[riders.of_row])
    return np.where(riders.size > 1, riders.median(deviation) / HOUR, np.nan)


@indicator
def known_end_share(month: RiderMonths) -> Floats:
    return month.riders.mean(month.journeys.known_ends / 2)


@indicator
def routine_days(month: RiderMonths) -> Ints:
    """A plain count, since a rate cannot say how little it rests on."""
    return month.stays.riders[month.stays.is_at_anchor].size + month.riders[month.one_way].size


def _share_of_month(month: RiderMonths, days: Floats) -> Floats:
    return np.minimum(days / len(month.days.weight), 1)  # rounding could pass 1
