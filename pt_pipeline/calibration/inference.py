"""Riding on from a ride's known end to its other: for that end's stop, its time, and the distance between.

With no tap-off, the rider is taken to get off at the stop ahead that is nearest their next boarding. With no
tap-on, the same reasoning runs backwards, towards where they last got off. Behind gates, or with no stop
order, any stop of the ride's line counts as ahead.
"""

import math
from typing import NamedTuple

import numpy as np

from pt_pipeline.arrays import UNKNOWN, Record, layout
from pt_pipeline.calibration.confidence import BY_GATE, BY_LINE, BY_STOP_ORDER, case_of
from pt_pipeline.calibration.lines import Lines, nearest_on_line
from pt_pipeline.calibration.neighbours import UNBROKEN
from pt_pipeline.calibration.network import Network, is_in_doubt, is_on_route, passes, serves
from pt_pipeline.calibration.records import KERB_M, TOP_SPEED_M_S, metres
from pt_pipeline.calibration.rides import FORWARDS, INFERRED, MISSING, RECORDED
from pt_pipeline.kernels import subroutine

SEARCH = layout(
    goal="i4",  # the stop to get to, or as near to as may be
    name="i4",  # that of the goal, if any stop of its name will do
    is_inferring="?",
    max_walk="f8",
    start_time="f8",
    seconds="f8",  # for the ride and the walk together
    cost="f8",  # this and the rest describe the best stop so far
    stop="i4",
    call="i4",
    slot="i4",
    distance="f8",
)

RIDE_COST = 0.1
"""Of a metre ridden against a metre walked. Nobody rides a kilometre more to save a few steps."""
MIN_GAIN_M = 150.0
"""A ride must bring its rider this much nearer to where they are next seen."""
RUNNING_M_S = 2.5
GRACE_S = 120.0
"""For two readers whose clocks differ a little."""
BOARDING_S = 45.0
"""Riders get on midway through a visit, or this long before the end of a layover."""


class Limits(NamedTuple):
    walk_m: float
    ride_s: float
    from_fix_s: float
    """The longest time from a fix at which a visit still gives a time."""


@subroutine
def ride_on(
    rides: np.ndarray,
    known: np.ndarray,
    other: np.ndarray,
    seen: np.ndarray,
    neighbours: np.ndarray,
    way: int,
    visits: np.ndarray,
    network: Network,
    lines: Lines,
    limits: Limits,
    search: Record,
) -> None:
    """Complete each ride's `other` end from its `known` one, which lies the opposite `way` along the ride.

    A missing stop is inferred from the end, among `seen`, of the ride's neighbour.
    `search` is room to work in.
    """
    stops, routes = network.stops, network.routes
    for i, ride in enumerate(rides):
        start, end, neighbour, route = known[i], other[i], neighbours[i], routes[ride.route]
        is_complete = not (math.isnan(ride.distance) or math.isnan(end.time))
        if is_complete or not _is_observed(start) or start.stop == end.stop:
            continue
        search.goal, search.max_walk, search.cost, search.stop = end.stop, 0.0, np.inf, UNKNOWN
        search.start_time, search.seconds, search.is_inferring = (
            start.time,
            limits.ride_s,
            end.source == MISSING,
        )
        search.name = stops[end.stop].name if end.source == RECORDED and is_in_doubt(stops, end) else UNKNOWN
        if end.source == MISSING:
            if neighbour.ride == UNKNOWN or not _aim(
                search, start, seen[neighbour.ride], way, stops, limits.walk_m
            ):
                continue
            if ride.is_gated:
                _infer_on_line(end, ride, start, search, BY_GATE, neighbour.link, lines, stops)
                if end.source == MISSING:
                    continue
                # From here on it is as a recorded exit, to which a pattern may give a distance.
                search.goal, search.max_walk, search.is_inferring = end.stop, 0.0, False

        first, last, ran_out = route.first, route.last, True
        if start.visit != UNKNOWN:
            ran_out = _ride(search, visits, start.visit, way, stops, network.slots)
            slot = visits[start.visit].slot
            if search.stop != UNKNOWN:
                _arrive(end, start, visits[search.call], way, limits.from_fix_s)
            elif end.source == MISSING and slot != UNKNOWN:
                # GPS has shown which way the rider went. If it gave out, that pattern alone takes over.
                first = last = slot if ran_out else UNKNOWN

        if search.stop == UNKNOWN:
            _ride_patterns(search, start, first, last, way, network)
        if search.stop != UNKNOWN:
            ride.distance = search.distance
            if search.slot != UNKNOWN and (ride.route != UNKNOWN or start.visit != UNKNOWN):
                ride.direction = network.slots[search.slot].direction
            if end.source == MISSING:
                _infer(end, search.stop, search.goal, BY_STOP_ORDER, neighbour.link, stops)
            elif search.name == stops[search.stop].name:
                end.stop, end.other_kerb = search.stop, UNKNOWN
        elif end.source == MISSING and ran_out and not _has_stop_order(start, route, network):
            _infer_on_line(end, ride, start, search, BY_LINE, neighbour.link, lines, stops)


@subroutine
def _has_stop_order(start: Record, route: Record, network: Network) -> bool:
    return is_on_route(start.stop, route, network.stop_starts, network.stop_slots)


@subroutine
def _is_observed(end: Record) -> bool:
    """Nothing is inferred from an inference, so the order in which rides are completed does not matter."""
    return end.source != MISSING and end.source != INFERRED


@subroutine
def _aim(search: Record, start: Record, goal: Record, way: int, stops: np.ndarray, max_walk: float) -> bool:
    """Aim the search at where the rider is next seen, if the ride can have taken them towards it."""
    if not _is_observed(goal) or max_walk == 0 or stops[start.stop].parent == stops[goal.stop].parent:
        return False
    gain = metres(stops[start.stop], stops[goal.stop]) - MIN_GAIN_M
    # Without positions, only the very stop where the rider is next seen will do.
    search.goal, search.max_walk = goal.stop, 0.0 if math.isnan(gain) else min(gain, max_walk)
    available = way * (goal.time - start.time)
    if available >= 0:
        search.seconds = min(search.seconds, available + _rounding_s(start.time, goal.time) + GRACE_S)
    return not gain <= 0


@subroutine
def _rounding_s(a: float, b: float) -> float:
    """The coarsest step, up to an hour, to which both times may have been cut."""
    return math.gcd(math.gcd(int(a), int(b)), 3600) if a % 60 == 0 and b % 60 == 0 else 0


@subroutine
def _infer_on_line(
    end: Record,
    ride: Record,
    start: Record,
    search: Record,
    method: int,
    link: int,
    lines: Lines,
    stops: np.ndarray,
) -> None:
    if link == UNBROKEN:  # with no direction to go by, the way back is a mere guess
        return
    stop = nearest_on_line(ride, search.goal, search.max_walk, lines, stops)
    if stop != UNKNOWN and not metres(stops[start.stop], stops[stop]) > TOP_SPEED_M_S * search.seconds:
        _infer(end, stop, search.goal, method, link, stops)


@subroutine
def _infer(end: Record, stop: int, goal: int, method: int, link: int, stops: np.ndarray) -> None:
    end.stop, end.source, end.case = stop, INFERRED, case_of(method, link, metres(stops[stop], stops[goal]))


@subroutine
def _ride_patterns(search: Record, start: Record, first: int, last: int, way: int, network: Network) -> None:
    """Ride from each of the start's slots within a range. The best way settles a doubtful kerb."""
    is_any_stop = search.max_walk > 0 or search.name != UNKNOWN
    for stop in (start.stop, start.other_kerb):
        if stop != UNKNOWN:
            cost = search.cost
            for slot in network.stop_slots[network.stop_starts[stop] : network.stop_starts[stop + 1]]:
                is_open = first <= slot <= last and _is_open(search, network.slots, slot, -way)
                if is_open and (is_any_stop or passes(network.slots[slot], search.goal, network)):
                    _ride(search, network.calls, slot, way, network.stops, network.slots)
            if search.cost < cost:
                start.stop = stop


@subroutine
def _ride(search: Record, calls: np.ndarray, i: int, way: int, stops: np.ndarray, slots: np.ndarray) -> bool:
    """Ride from call `i`, noting the best stop to get off at. True if the calls end before time does."""
    distance, goal, name, max_walk = 0.0, stops[search.goal], search.name, search.max_walk
    while 0 <= i + way < len(calls):
        distance += calls[max(i, i + way)].hop
        i += way
        call = calls[i]
        if math.isnan(distance):
            return True
        seconds = way * ((call.arrival if way == FORWARDS else call.departure) - search.start_time)
        if math.isnan(seconds):
            seconds = distance / TOP_SPEED_M_S
        if seconds > search.seconds or RIDE_COST * distance >= search.cost:
            return False
        is_goal = serves(stops, call.stop, search.goal) or stops[call.stop].name == name
        reach = max(max_walk, KERB_M * (call.slot == UNKNOWN))
        if not (is_goal or abs(stops[call.stop].x - goal.x) <= reach) or not _is_open(
            search, slots, call.slot, way
        ):
            continue
        walk = 0.0 if is_goal else metres(stops[call.stop], goal)
        cost = walk + RIDE_COST * distance
        if (
            walk <= reach
            and cost < search.cost
            and distance > 0
            and seconds + walk / RUNNING_M_S <= search.seconds
        ):
            search.cost, search.stop, search.call, search.distance = cost, call.stop, i, distance
            search.slot = call.slot
    return True


@subroutine
def _is_open(search: Record, slots: np.ndarray, slot: int, way: int) -> bool:
    """Whether riders may alight at a slot or, going backwards, board. A recorded ride is believed anyway."""
    if slot == UNKNOWN or not search.is_inferring:
        return True
    return slots[slot].can_alight if way == FORWARDS else slots[slot].can_board


@subroutine
def _arrive(end: Record, start: Record, visit: Record, way: int, max_from_fix_s: float) -> None:
    """Give an end that has no time that of its visit, if GPS saw it."""
    if math.isnan(end.time) and visit.from_fix_s <= max_from_fix_s:
        if way == FORWARDS:
            end.time = max(round(visit.arrival), start.time)
        else:
            end.time = min(
                round(visit.departure - min((visit.departure - visit.arrival) / 2, BOARDING_S)), start.time
            )
