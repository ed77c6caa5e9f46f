"""Finding the offset between reported positions and the stop list, as when their coordinate systems differ.

Vehicles halt, and riders tap, at stops. The offset is the shift that brings the most such places to a stop of
their own route. It is believed only if it does clearly better than no shift at all.
"""

import math
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

import numpy as np

from pt_pipeline.arrays import UNKNOWN
from pt_pipeline.calibration import datums
from pt_pipeline.calibration.grid import Grid, items_near
from pt_pipeline.calibration.network import Network, has_order, is_on_route
from pt_pipeline.calibration.records import metres
from pt_pipeline.geometry import METRES_PER_DEGREE
from pt_pipeline.kernels import kernel

MAX_OFFSET_M, CELL_M = 2500.0, 20.0
HALTS_PER_VEHICLE, MAX_VOTERS = 120, 2000
STANDING_M = 25.0
CLEAR_GAIN = 1.5
"""An offset must bring this many times as many places to a stop as its rival does, and a few more."""
MIN_SHARE_AT_STOPS = 0.2
MIN_EVIDENCE = 8.0
"""The log of the odds against chance that a constant offset needs, since thousands are tried."""
NAMED_FIT = 0.9
"""A change of coordinate system is preferred to a constant if it fits at least this share as well."""


@dataclass(frozen=True)
class Offset:
    """How far positions lie from the stops: by a constant, or as one coordinate system does from another."""

    metres: complex = 0j
    """East, plus north times i."""
    systems: tuple[str, str] | None = None
    """That of the positions, and that of the stops."""
    centre: complex = 0j
    """The plane's origin, in degrees."""

    def removed_from(self, places: np.ndarray) -> np.ndarray:
        """A copy of any records that have `x` and `y`, moved to where the stop list would put them."""
        points, moved = places["x"].astype(float) + 1j * places["y"], places.copy()
        points = _converted(points, self.systems, self.centre) if self.systems else points - self.metres
        moved["x"], moved["y"] = points.real, points.imag
        return moved


NO_OFFSET = Offset()


class OffsetFinder(NamedTuple):
    """Judges offsets by `places`: records with `x`, `y` and `route` that should often lie at a stop."""

    network: Network
    nearby: Grid
    radius: float
    centre: complex

    def find(self, vehicles: list[np.ndarray]) -> list[Offset]:
        """The offsets that a sample of vehicles' places show, the commonest first. One is `NO_OFFSET`."""
        if not sum(map(len, vehicles)):
            return [NO_OFFSET]
        places = np.concatenate(vehicles)
        owner = np.repeat(np.arange(len(vehicles)), [len(own) for own in vehicles])
        hits = {
            offset: np.bincount(owner, self.is_at_stop(places, offset), len(vehicles))
            for offset in (NO_OFFSET, *self._changes_of_system())
        }
        usual = max(hits, key=lambda offset: hits[offset].sum())
        most, constant = hits[usual].sum(), self._best_constant(places)
        if (by_constant := self.is_at_stop(places, constant).sum()) * NAMED_FIT > most:
            usual, most = constant, by_constant
        if most < MIN_SHARE_AT_STOPS * len(places) or not _beats(most, hits[NO_OFFSET].sum()):
            usual = NO_OFFSET

        # One operator's receivers may use another system than the rest. Only a known system is believed of
        # so few vehicles, since some constant would move any bus onto a parallel street.
        by_usual = np.bincount(owner, self.is_at_stop(places, usual), len(vehicles))
        least_share = max(MIN_SHARE_AT_STOPS, by_usual.sum() / len(places) / CLEAR_GAIN)
        enough = least_share * np.bincount(owner, minlength=len(vehicles))
        others = [other for other, own in hits.items() if (_beats(own, by_usual) & (own >= enough)).any()]
        return list(dict.fromkeys([usual, NO_OFFSET, *others]))

    def choose(self, places: np.ndarray, offsets: list[Offset]) -> Offset:
        """One vehicle's offset: the commonest, unless another fits its places clearly better."""
        hits = np.array([self.is_at_stop(places, offset).sum() for offset in offsets])
        is_clear = _beats(hits.max(), hits[0]) and hits.max() >= MIN_SHARE_AT_STOPS * len(places)
        return offsets[hits.argmax() if is_clear else 0]

    def is_at_stop(self, places: np.ndarray, offset: Offset) -> np.ndarray:
        return _nearest_stops(offset.removed_from(places), self.network, self.nearby, self.radius) != UNKNOWN

    def _changes_of_system(self) -> list[Offset]:
        pairs = permutations(datums.SYSTEMS, 2) if datums.is_in_china(self.centre) else ()
        return [Offset(-_converted(np.zeros(1), pair, self.centre)[0], pair, self.centre) for pair in pairs]

    def _best_constant(self, places: np.ndarray) -> Offset:
        """The shift with the most votes, made exact; or none, if chance could have given it as many."""
        places = places[:: math.ceil(len(places) / MAX_VOTERS)]
        votes = _vote(places, self.network, self.radius)
        east, north = CELL_M * np.array(np.unravel_index(votes.argmax(), votes.shape)) - MAX_OFFSET_M
        offset = Offset(complex(east, north))
        for _ in range(4):
            moved = offset.removed_from(places)
            found = _nearest_stops(moved, self.network, self.nearby, self.radius)
            moved, stops = moved[found != UNKNOWN], self.network.stops[found[found != UNKNOWN]]
            if not len(stops):
                return NO_OFFSET
            miss = complex(*(np.mean(moved[axis] - stops[axis]) for axis in "xy"))
            offset = Offset(offset.metres + miss)

        # A Poisson likelihood ratio, in which each stop is one witness however often it was visited.
        gain = votes.max() / votes[votes > 0].mean()
        evidence = len(np.unique(found[found != UNKNOWN])) * (math.log(gain) - 1 + 1 / gain)
        return offset if evidence >= MIN_EVIDENCE else NO_OFFSET


def halts(fixes: np.ndarray) -> np.ndarray:
    """A spread of a vehicle's slowest fixes, which are the likeliest to be at stops."""
    steps = np.hypot(np.diff(fixes["x"]), np.diff(fixes["y"]))
    # A long wait counts once, or a depot would outvote the stops.
    [arrivals] = np.nonzero(steps[:-1] > STANDING_M)
    speeds = steps[arrivals + 1] / np.diff(fixes["time"])[arrivals + 1]
    slowest = np.sort(arrivals[np.argsort(speeds, kind="stable")[: math.ceil(len(speeds) / 4)]])
    return fixes[slowest[:: 1 + len(slowest) // HALTS_PER_VEHICLE] + 1]


def _beats(hits: np.ndarray, rival_hits: np.ndarray) -> np.ndarray:
    return hits > CLEAR_GAIN * rival_hits + 2 * np.sqrt(hits)


def _converted(points: np.ndarray, systems: tuple[str, str], centre: complex) -> np.ndarray:
    """Points on the plane of codes.sql, taken from one coordinate system to another."""
    lat = centre.imag + points.imag / METRES_PER_DEGREE
    lon = centre.real + points.real / METRES_PER_DEGREE / np.cos(np.radians(lat))
    moved = datums.convert(lon + 1j * lat, *systems)
    east = (moved.real - centre.real) * np.cos(np.radians(moved.imag))
    return METRES_PER_DEGREE * (east + 1j * (moved.imag - centre.imag))


@kernel
def _nearest_stops(places: np.ndarray, network: Network, nearby: Grid, radius: float) -> np.ndarray:
    """For each place, the nearest stop of its route within the radius."""
    stops, routes, stop_starts, stop_slots = (
        network.stops,
        network.routes,
        network.stop_starts,
        network.stop_slots,
    )
    starts, items = nearby
    found = np.full(len(places), UNKNOWN)
    for i, place in enumerate(places):
        nearest, route = radius, routes[place.route]
        any_will_do = place.route == UNKNOWN or not has_order(route)
        low, high = items_near(starts, place)
        for stop in items[low:high]:
            distance = metres(place, stops[stop])
            if distance < nearest and (any_will_do or is_on_route(stop, route, stop_starts, stop_slots)):
                found[i], nearest = stop, distance
    return found


@kernel
def _vote(places: np.ndarray, network: Network, radius: float) -> np.ndarray:
    """For each offset east and north, in cells, how many of the places it brings to a stop of their route."""
    stops, calls, routes = network.stops, network.calls, network.routes
    side, reach = int(2 * MAX_OFFSET_M / CELL_M) + 1, radius / CELL_M
    votes, last_voter = np.zeros((side, side), np.int32), np.full((side, side), UNKNOWN, np.int32)
    for i, place in enumerate(places):
        route = routes[place.route]
        is_routed = place.route != UNKNOWN and has_order(route)
        for item in range(route.first if is_routed else 0, route.last + 1 if is_routed else len(stops)):
            stop = stops[calls[item].stop if is_routed else item]
            x, y = (place.x - stop.x + MAX_OFFSET_M) / CELL_M, (place.y - stop.y + MAX_OFFSET_M) / CELL_M
            if not (reach <= x < side - 1 - reach and reach <= y < side - 1 - reach):
                continue
            for east in range(math.ceil(x - reach), int(x + reach) + 1):
                for north in range(math.ceil(y - reach), int(y + reach) + 1):
                    if last_voter[east, north] != i and (east - x) ** 2 + (north - y) ** 2 <= reach**2:
                        votes[east, north] += 1
                        last_voter[east, north] = i
    return votes
