"""Where each tap was made: at which of its vehicle's visits, or failing that near which stop."""

import math

import numpy as np

from pt_pipeline.arrays import UNKNOWN, Record
from pt_pipeline.calibration.clocks import CORRECTED, DOUBTFUL, RIGHT
from pt_pipeline.calibration.fleet import Fleet
from pt_pipeline.calibration.grid import Grid, items_near
from pt_pipeline.calibration.network import Network, has_order, is_in_doubt, is_on_route, serves
from pt_pipeline.calibration.records import KERB_M, metres, seconds_from
from pt_pipeline.calibration.rides import FORWARDS, GPS, MISSING, RECORDED
from pt_pipeline.calibration.trips import WAITING_M
from pt_pipeline.kernels import kernel

EAGER_S = 30.0
"""Riders tap on after the doors close and off before they open, but hardly ever the other way round."""
STRAY_S = 60.0
"""Outside a trip, a tap further than this from every visit belongs to none."""
LATE_S = 150.0
"""A recorded stop that was served this near the tap is believed."""
CERTAIN_S = 20.0
"""To overrule a recorded stop, both the tap and a fix must be this near the visit."""
TERMINAL_M, MAX_LAYOVER_S = 400.0, 3600.0
"""How far apart one trip's end and the next one's start may be, for the time between to be a layover."""


@kernel
def snap_to_stops(rides: np.ndarray, ends: np.ndarray, network: Network, nearby: Grid, radius: float) -> None:
    """Give each tap that has only a position its route's nearest stop; with no stop order, any stop."""
    stops, routes, stop_starts, stop_slots = (
        network.stops,
        network.routes,
        network.stop_starts,
        network.stop_slots,
    )
    starts, items = nearby
    for i, end in enumerate(ends):
        if end.stop != UNKNOWN or math.isnan(end.x):
            continue
        route = routes[rides[i].route]
        any_will_do = rides[i].route == UNKNOWN or not has_order(route)
        nearest = second = radius
        low, high = items_near(starts, end)
        for item in range(low, high):
            stop = items[item]
            distance = metres(end, stops[stop])
            if distance >= second or not (any_will_do or is_on_route(stop, route, stop_starts, stop_slots)):
                continue
            if distance < nearest:
                end.stop, end.other_kerb, end.source, nearest, second = stop, end.stop, GPS, distance, nearest
            else:
                end.other_kerb, second = stop, distance
        if end.other_kerb != UNKNOWN and metres(stops[end.stop], stops[end.other_kerb]) > KERB_M:
            end.other_kerb = UNKNOWN


@kernel
def match_to_visits(
    rides: np.ndarray,
    ends: np.ndarray,
    way: int,
    fleet: Fleet,
    stops: np.ndarray,
    max_from_fix_s: float,
    overrule_distance: float,
) -> None:
    """Tie each tap to a visit, and take the visit's stop unless the tap has a believable one of its own."""
    for i, end in enumerate(ends):
        clock, low, high = fleet.clocks[end.clock], fleet.starts[end.clock], fleet.ends[end.clock]
        if low == high or rides[i].is_gated or math.isnan(end.time) or clock.verdict == DOUBTFUL:
            continue
        time = end.time + clock.rounding
        found = _visit_at(fleet.visits, low, high, time, way, stops)
        if found == UNKNOWN or fleet.visits[found].from_fix_s > max_from_fix_s:
            continue
        visit = fleet.visits[found]

        if end.source == MISSING:
            end.visit, end.stop, end.source = found, visit.stop, GPS
            continue
        named = _visit_to(fleet.visits, low, high, found, time, end, stops)
        if named != UNKNOWN:
            end.visit = _past_layover(fleet.visits, low, high, named, way, stops)
            # The direction of travel settles the kerb, and the visit which stop of a name is meant.
            is_kerb_known = end.source == GPS and visit.slot != UNKNOWN
            if is_kerb_known or _has_its_name(stops, fleet.visits[named].stop, end):
                end.stop, end.other_kerb = fleet.visits[end.visit].stop, UNKNOWN
        elif not metres(stops[visit.stop], stops[end.stop]) >= overrule_distance:
            end.visit = found  # the tap's stop is close by, or has no position
        elif end.source == RECORDED and _is_certain(clock, visit, time):
            end.visit, end.stop, end.source = found, visit.stop, GPS


@kernel
def _has_its_name(stops: np.ndarray, stop: int, end: Record) -> bool:
    return end.source == RECORDED and is_in_doubt(stops, end) and stops[stop].name == stops[end.stop].name


@kernel
def _is_certain(clock: Record, visit: Record, time: float) -> bool:
    is_verified = clock.verdict == RIGHT or clock.verdict == CORRECTED
    return is_verified and max(visit.from_fix_s, seconds_from(visit, time)) <= CERTAIN_S


@kernel
def _visit_at(visits: np.ndarray, low: int, high: int, time: float, way: int, stops: np.ndarray) -> int:
    """The visit, among one vehicle's, at which a rider who tapped at `time` got on or off."""
    after, end = low, high
    while after < end:
        middle = (after + end) // 2
        after, end = (middle + 1, end) if visits[middle].arrival <= time else (after, middle)
    before = after - 1
    late = time - visits[before].departure if before >= low else np.inf
    early = visits[after].arrival - time if after < high else np.inf

    is_between = before >= low and after < high
    if is_between and visits[after].slot != UNKNOWN and not math.isnan(visits[after].hop):
        if way == FORWARDS:
            found = after if early < min(late, EAGER_S) else before
        else:
            found = before if late < min(early, EAGER_S) else after
    elif min(late, early) <= STRAY_S or (is_between and _is_layover(visits[before], visits[after], stops)):
        found = before if late <= early else after
    else:
        return UNKNOWN
    return _past_layover(visits, low, high, found, way, stops)


@kernel
def _past_layover(visits: np.ndarray, low: int, high: int, found: int, way: int, stops: np.ndarray) -> int:
    """At a terminal, riders board the trip that is about to leave, and alight from the one that came in."""
    i, ridden = found, 0.0
    while ridden <= WAITING_M and low <= i + way < high:
        earlier, later = visits[min(i, i + way)], visits[max(i, i + way)]
        i, ridden = i + way, ridden + later.hop
        if _is_layover(earlier, later, stops):
            return i
    return found


@kernel
def _is_layover(last: Record, first: Record, stops: np.ndarray) -> bool:
    return (
        first.slot != UNKNOWN
        and last.slot != UNKNOWN
        and (first.slot != last.slot + 1 or math.isnan(first.hop))
        and first.arrival - last.departure <= MAX_LAYOVER_S
        and metres(stops[last.stop], stops[first.stop]) <= TERMINAL_M
    )


@kernel
def _visit_to(
    visits: np.ndarray, low: int, high: int, found: int, time: float, end: Record, stops: np.ndarray
) -> int:
    """The visit to a tap's own stop, or across the street from it, that is nearest in time."""
    best, best_cost = UNKNOWN, np.inf
    for way in (FORWARDS, -FORWARDS):
        i = found
        while low <= i < high and (i == found or seconds_from(visits[i], time) <= LATE_S):
            cost = 0.0 if i == found else seconds_from(visits[i], time)
            if not (serves(stops, visits[i].stop, end.stop) or _has_its_name(stops, visits[i].stop, end)):
                is_across = metres(stops[visits[i].stop], stops[end.stop]) <= KERB_M
                cost += LATE_S * (end.source == RECORDED) if is_across else np.inf
            if cost < best_cost:
                best, best_cost = i, cost
            i += way
    return best
