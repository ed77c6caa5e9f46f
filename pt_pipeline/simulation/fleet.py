"""Buses: how they run on a day, what their GPS reports, and how wrong their fare readers' clocks are."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np

from pt_pipeline.simulation.network import Network, Route, degrees
from pt_pipeline.simulation.scenario import HOUR, MINUTE, NONE, Columns, Scenario, is_working_day

FIRST_BUS, LAST_LAP = 5 * HOUR, 23.75 * HOUR
SPEED_M_S, DWELL_S, RED_LIGHT_S, RED_SHARE = 8, 20, 60, 0.45
MIN_LAYOVER_S = 2 * MINUTE
CALL_SPAN = 48 * HOUR  # longer than any day, so that one number orders by call and then by time
LOST_FIX_SHARE, WILD_FIX_SHARE, GAPS_PER_HOUR = 0.02, 0.001, 0.2


class Service:
    """One day's running. Visits to stops are numbered by bus, in the order that each bus makes them."""

    def __init__(self, scenario: Scenario, network: Network, day: date) -> None:
        self._scenario, self._network, self.day = scenario, network, day
        rng, has_peaks = scenario.random("service", day), is_working_day(day)
        self._moments = [_run(rng, route, has_peaks) for route in network.routes]
        self.arrival = np.concatenate([moments[..., 0].ravel() for moments in self._moments])
        self.departure = np.concatenate([moments[..., 1].ravel() for moments in self._moments])
        self.call = np.concatenate(
            [
                route.first_call + np.indices(moments.shape[:3])[2].ravel()
                for route, moments in zip(network.routes, self._moments, strict=True)
            ]
        )
        visits = [bus[..., 0].size for moments in self._moments for bus in moments]
        self.vehicle = np.repeat(np.arange(len(visits)), visits)
        departures = self.call * CALL_SPAN + self.departure
        self._by_departure = np.argsort(departures, kind="stable")
        self._departures = departures[self._by_departure]

    def next_visit(self, call: np.ndarray, time: np.ndarray) -> np.ndarray:
        """The first visit to each call that ends after that time; none once the last bus has gone."""
        place = np.searchsorted(self._departures, call * CALL_SPAN + time, side="right")
        visit = self._by_departure.take(place, mode="clip")
        return np.where((self.call[visit] == call) & (self.departure[visit] > time), visit, NONE)

    def visits(self) -> Columns:
        return {
            "vehicle": self.vehicle,
            "route": self._network.call_route[self.call],
            "direction": self._network.call_direction[self.call],
            "stop": self._network.call_stop[self.call],
            "arrival": self.arrival,
            "departure": self.departure,
        }

    def fixes(self) -> Iterator[Columns]:
        """What each bus's receiver reports, a bus at a time."""
        rng, vehicle = self._scenario.random("gps", self.day), 0
        fleet_number = fleet_numbers(self._scenario, self._network)
        offset = complex(*self._scenario.gps_offset_m)
        for number, (route, moments) in enumerate(zip(self._network.routes, self._moments, strict=True)):
            lap = np.column_stack([route.stand, route.stand, route.junction, route.junction]).ravel()
            track = np.tile(lap, moments.shape[1])
            for bus in moments:
                time = _fix_times(rng, bus.min(), bus.max(), self._scenario.fix_interval_s)
                error = _fix_errors(rng, len(time), self._scenario.gps_noise_m)
                yield {
                    "vehicle": np.full(len(time), fleet_number[vehicle]),
                    "route": np.full(len(time), number),
                    "time": time,
                    **degrees(np.interp(time, bus.ravel(), track) + error + offset),
                }
                vehicle += 1


def fleet_numbers(scenario: Scenario, network: Network) -> np.ndarray:
    """The number that each bus goes by, in its fixes and its fare records."""
    route = np.repeat(np.arange(len(network.routes)), [route.buses for route in network.routes])
    numbers = np.arange(len(route))
    unpaired = scenario.random("fleet numbers").permutation(len(route)).tolist()
    for _ in range(int(scenario.shared_number_share * len(route) / 2)):
        bus = unpaired.pop()
        if (namesake := next((other for other in unpaired if route[other] != route[bus]), None)) is not None:
            unpaired.remove(namesake)
            numbers[namesake] = bus
    return numbers


class Clocks(NamedTuple):
    """By bus: the seconds by which its reader is fast, when it is reset, and its error from then on."""

    error: np.ndarray
    reset: np.ndarray
    error_after: np.ndarray

    def error_at(self, vehicle: np.ndarray, time: np.ndarray) -> np.ndarray:
        return np.where(time < self.reset[vehicle], self.error[vehicle], self.error_after[vehicle])


def reader_clocks(scenario: Scenario, network: Network, day: date) -> Clocks:
    rng, error = scenario.random("resets", day), _clock_errors(scenario, network, day)
    is_reset = rng.permutation(len(error)) < round(scenario.clock_reset_share * len(error))
    wrong = rng.integers(MINUTE, 6 * MINUTE, len(error)) * rng.choice([-1, 1], len(error))
    reset = np.where(is_reset, rng.integers(7 * HOUR, 20 * HOUR, len(error)), NONE)
    return Clocks(error, reset, np.where(is_reset, wrong * (error == 0), error))


def _clock_errors(scenario: Scenario, network: Network, day: date) -> np.ndarray:
    """Seconds by which each bus's reader is fast. Wrong clocks drift from day to day."""
    rng, buses = scenario.random("clocks"), sum(route.buses for route in network.routes)
    is_wrong = rng.permutation(buses) < round(scenario.wrong_clock_share * buses)
    drift = rng.uniform(-2, 2, buses) * (day - scenario.start).days
    size = np.clip(rng.uniform(MINUTE, 6 * MINUTE, buses) + drift, MINUTE, 6 * MINUTE)
    return np.where(is_wrong, size * rng.choice([-1, 1], buses), 0).astype(int)


def running_s(route: Route) -> np.ndarray:
    """The usual time from each call to the next."""
    return route.legs_m.sum(axis=1) / SPEED_M_S + DWELL_S + RED_SHARE * RED_LIGHT_S / 2


def timetabled_s(route: Route) -> np.ndarray:
    """The time that the timetable allows for each direction, with its layover."""
    return 1.1 * np.bincount(route.direction, running_s(route)) + 2 * MIN_LAYOVER_S


def _run(rng: np.random.Generator, route: Route, has_peaks: bool) -> np.ndarray:
    """By bus, lap and call: when it reaches the stop, leaves it, reaches the junction and leaves that."""
    allowed = timetabled_s(route)
    lap_s, starts_trip = allowed.sum(), np.diff(route.direction, prepend=NONE) != 0
    laps = np.arange(FIRST_BUS + rng.uniform(0, 5 * MINUTE), LAST_LAP - lap_s / 2, lap_s)
    lap_start = laps + np.arange(route.buses)[:, None] * lap_s / route.buses
    due = lap_start[..., None] + route.direction * allowed[0]

    peak = np.exp(-(((due / HOUR - 8) / 1.2) ** 2)) + np.exp(-(((due / HOUR - 17.7) / 1.4) ** 2))
    pace = (1 + 0.35 * has_peaks * peak) * rng.lognormal(0, 0.06, (*lap_start.shape, 1)) / SPEED_M_S
    to_junction, from_junction = (m * pace * rng.lognormal(0, 0.18, due.shape) for m in route.legs_m.T)
    dwell = np.where(starts_trip, MIN_LAYOVER_S, 5 + rng.gamma(2, (DWELL_S - 5) / 2, due.shape))
    red_light = rng.uniform(0, RED_LIGHT_S, due.shape) * (rng.random(due.shape) < RED_SHARE)
    spells = np.stack([dwell, to_junction, red_light, from_junction], axis=-1).reshape(route.buses, -1)
    unheld = lap_start[:, :1] - MIN_LAYOVER_S + np.cumsum(spells, axis=1) - spells

    # A bus that is early lays over until its trip is due, which puts off all that follows.
    not_before = np.zeros((*due.shape, 4))
    not_before[..., 1] = due * starts_trip
    held = np.maximum.accumulate((not_before.reshape(unheld.shape) - unheld).clip(0), axis=1)
    return (unheld + held).astype(np.int32).reshape(not_before.shape)


def _fix_times(rng: np.random.Generator, start: int, end: int, interval_s: int) -> np.ndarray:
    time = np.arange(start - rng.integers(interval_s), end, interval_s)
    time += rng.integers(0, 1 + interval_s // 10, len(time))
    is_sent = rng.random(len(time)) >= LOST_FIX_SHARE
    for gap in rng.uniform(start, end, rng.poisson(GAPS_PER_HOUR * (end - start) / HOUR)):
        is_sent[slice(*time.searchsorted([gap, gap + rng.uniform(MINUTE, 5 * MINUTE)]))] = False
    return time[is_sent]


def _fix_errors(rng: np.random.Generator, fixes: int, noise_m: float) -> np.ndarray:
    spread_m = np.where(rng.random(fixes) < WILD_FIX_SHARE, 1500, noise_m)
    return spread_m * rng.standard_normal(2 * fixes).view(complex)
