"""Riding on from a ride's known end to its other: for that end's stop, its time, and the distance between.

With no tap-off, the rider is taken to get off at the stop ahead that is nearest their next boarding. With no
tap-on, the same reasoning runs backwards, towards where they last got off.
"""

import math

import numpy as np

from pt_pipeline.calibration.arrays import KERB_M, NONE, TOP_SPEED_M_S, Record, kernel, layout, metres
from pt_pipeline.calibration.network import Network, serves
from pt_pipeline.calibration.rides import FORWARDS, INFERRED, MISSING

SEARCH = layout(
    goal="i4",  # the stop to get to, or as near to as may be
    max_walk="f8",
    start_time="f8",
    seconds="f8",  # for the ride and the walk together
    cost="f8",  # this and the rest describe the best stop so far
    stop="i4",
    call="i4",
    distance="f8",
)

RIDE_COST = 0.05
"""Of a metre ridden against a metre walked: enough to prefer the first of two passes."""
MIN_GAIN_M = 150.0
"""A ride must bring its rider this much nearer to where they are next seen."""
RUNNING_M_S = 2.5
GRACE_S = 120.0
"""For two readers whose clocks differ a little."""
BOARDING_S = 10.0
"""How long before a vehicle leaves its riders typically get on."""


@kernel
def ride_on(
    rides: np.ndarray,
    known: np.ndarray,
    other: np.ndarray,
    way: int,
    visits: np.ndarray,
    network: Network,
    max_walk: float,
    max_ride: float,
    max_blind: float,
) -> None:
    """Complete each ride's `other` end from its `known` one, which lies the opposite `way` along the ride."""
    stops, _, calls, routes, stop_starts, stop_slots = network
    search = np.empty(1, SEARCH)[0]
    for i, ride in enumerate(rides):
        start, end = known[i], other[i]
        if start.source in (MISSING, INFERRED) or not math.isnan(ride.distance) and not math.isnan(end.time):
            continue
        search.start_time, search.seconds, search.cost, search.stop = start.time, max_ride, np.inf, NONE
        if end.source != MISSING:
            search.goal, search.max_walk = end.stop, 0.0
        elif ride.is_gated or not _aim(search, start, known[_neighbour(rides, i, way)], way, stops, max_walk):
            continue

        # Along the vehicle's own visits if it was seen, and along the route's patterns where those give out.
        route = routes[ride.route]
        first, last = route.first, route.last
        if start.visit != NONE:
            ran_out = _ride(search, visits, start.visit, way, stops)
            slot = visits[start.visit].slot
            if search.stop != NONE:
                _arrive(end, start, visits[search.call], way, max_blind)
            elif ran_out and slot != NONE:
                _ride(search, calls, slot, way, stops)
            if slot == NONE and search.stop != NONE:
                search.goal, search.max_walk, search.cost, search.distance = search.stop, 0.0, np.inf, np.nan
            elif slot != NONE and (search.stop != NONE or end.source == MISSING):
                last = NONE

        for stop in (start.stop, start.other_kerb):
            cost = search.cost
            for entry in range(stop_starts[stop], stop_starts[stop + 1]) if stop != NONE else range(0):
                if first <= stop_slots[entry] <= last:
                    _ride(search, calls, stop_slots[entry], way, stops)
            if search.cost < cost:
                start.stop = stop

        if search.stop != NONE:
            ride.distance = search.distance
            if end.source == MISSING:
                end.stop, end.source = search.stop, INFERRED


@kernel
def _neighbour(rides: np.ndarray, i: int, way: int) -> int:
    """The rider's next or previous ride. The day comes full circle: after its last is its first."""
    rider = rides[i].rider_id
    if 0 <= i + way < len(rides) and rides[i + way].rider_id == rider:
        return i + way
    while 0 <= i - way < len(rides) and rides[i - way].rider_id == rider:
        i -= way
    return i


@kernel
def _aim(search: Record, start: Record, goal: Record, way: int, stops: np.ndarray, max_walk: float) -> bool:
    """Aim the search at where the rider is next seen, if the ride can have taken them towards it."""
    if goal.source in (MISSING, INFERRED) or max_walk == 0:
        return False
    gain = metres(stops[start.stop], stops[goal.stop]) - MIN_GAIN_M
    search.goal, search.max_walk = goal.stop, min(gain, max_walk)
    available = way * (goal.time - start.time)
    if available >= 0:
        search.seconds = min(search.seconds, available + GRACE_S)
    return gain > 0


@kernel
def _ride(search: Record, calls: np.ndarray, i: int, way: int, stops: np.ndarray) -> bool:
    """Ride from call `i`, noting the best stop to get off at. True if the calls end before time does."""
    distance, goal = 0.0, stops[search.goal]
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
        walk = 0.0 if serves(stops, call.stop, search.goal) else metres(stops[call.stop], goal)
        is_near = walk <= max(search.max_walk, KERB_M * (call.slot == NONE))
        cost = walk + RIDE_COST * distance
        if is_near and cost < search.cost and distance > 0 and seconds + walk / RUNNING_M_S <= search.seconds:
            search.cost, search.stop, search.call, search.distance = cost, call.stop, i, distance
    return True


@kernel
def _arrive(end: Record, start: Record, visit: Record, way: int, max_blind: float) -> None:
    """Give an end that has no time that of its visit, if GPS saw it."""
    if math.isnan(end.time) and visit.blind <= max_blind:
        if way == FORWARDS:
            end.time = max(round(visit.arrival), start.time)
        else:
            end.time = min(round(max(visit.arrival, visit.departure - BOARDING_S)), start.time)
