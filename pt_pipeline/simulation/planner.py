"""Which way a rider goes between two sites: by one or two buses, or by metro with a bus at either end."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from pt_pipeline.simulation.fleet import running_s, timetabled_s
from pt_pipeline.simulation.network import Network, Route
from pt_pipeline.simulation.scenario import MINUTE, NONE, concatenate

MAX_WALK_M = 500  # to, from or between stops
WALK_S_PER_M = 1.0  # of straight line, so it allows for the detour
WALK_WEIGHT, TRANSFER_PENALTY_S = 2, 4 * MINUTE  # riders mind these more than time on board
METRO_M_S, METRO_ACCESS_S = 10, 6 * MINUTE


class Itineraries(NamedTuple):
    """Each part is a row per journey of where it gets on and off, or none. Buses go by call."""

    first_bus: np.ndarray
    metro: np.ndarray
    second_bus: np.ndarray


class Planner:
    """The cheapest ways, in weighted seconds, worked out once for each district."""

    def __init__(self, network: Network) -> None:
        self._network = network
        width = np.diff(network.first_site).max()
        self._ways = concatenate(
            [
                _district_ways(network, district, list(routes), width)
                for district, routes in groupby(network.routes, lambda route: route.district)
            ]
        )

    def plan(self, rng: np.random.Generator, origin: np.ndarray, destination: np.ndarray) -> Itineraries:
        """Bus or metro, whichever seems cheaper on the day. A journey that neither serves has no parts."""
        network, ways = self._network, self._ways
        district = network.site_district[destination]
        pair = origin, destination - network.first_site[district]
        bus_cost = np.where(network.site_district[origin] == district, ways["bus_cost"][pair], np.inf)

        entry, exit_ = ways["entry"][origin], ways["exit"][destination]
        on_metro = METRO_ACCESS_S + metro_m(network, entry, exit_) / METRO_M_S
        metro_cost = ways["entry_cost"][origin] + on_metro + ways["exit_cost"][destination]
        by_metro = ((entry != exit_) & (metro_cost * rng.lognormal(0, 0.1, len(origin)) < bus_cost))[:, None]
        buses = np.where(np.isfinite(bus_cost)[:, None], ways["buses"][pair], NONE)
        return Itineraries(
            np.where(by_metro, ways["entry_bus"][origin], buses[:, :2]),
            np.where(by_metro, np.column_stack([entry, exit_]), NONE),
            np.where(by_metro, ways["exit_bus"][destination], buses[:, 2:]),
        )

    def next_site(self, site: np.ndarray) -> np.ndarray:
        """The nearest other site, to which a rider sometimes walks instead."""
        return self._ways["next_site"][site]


def metro_m(network: Network, entry: np.ndarray, exit_: np.ndarray) -> np.ndarray:
    """Track between two stations, taken as a fixed detour on the straight line."""
    return 1.2 * np.abs(network.stop_position[entry] - network.stop_position[exit_])


def _district_ways(network: Network, district: int, routes: list[Route], width: int) -> dict[str, np.ndarray]:
    """A row for each site. The ways by bus have a column for each site of the district, padded to `width`."""
    first, end = network.first_site[district : district + 2]
    position, here = network.site_position[first:end], np.arange(end - first)
    apart_m = np.abs(position[:, None] - position)
    walk = np.where(apart_m <= MAX_WALK_M, apart_m * WALK_S_PER_M * WALK_WEIGHT, np.inf).astype(np.float32)
    ride, calls = _rides(network, routes, first, len(here))

    walk_ride, boards_at = _cheapest_via(walk, ride)
    walk_ride_calls = calls[boards_at, here]
    one, alights_at = _cheapest_via(walk_ride, walk)
    one_calls = walk_ride_calls[here[:, None], alights_at]
    two, changes_at = _cheapest_via(walk_ride + TRANSFER_PENALTY_S, one)
    buses = np.where(
        (two < one)[..., None],
        np.dstack([walk_ride_calls[here[:, None], changes_at], one_calls[changes_at, here]]),
        np.dstack([one_calls, np.full_like(one_calls, NONE)]),
    )

    station = np.array([NONE if site.station is None else site.station for site in network.sites[first:end]])
    feeder = np.minimum(walk, one + TRANSFER_PENALTY_S)
    feeder_calls = np.where(np.isfinite(walk)[..., None], NONE, one_calls)
    entry = np.where(station != NONE, feeder, np.inf).argmin(axis=1)
    exit_ = np.where(station != NONE, feeder.T, np.inf).argmin(axis=1)
    padding = (0, width - len(here))
    return {
        "bus_cost": np.pad(np.minimum(one, two), [(0, 0), padding]),
        "buses": np.pad(buses, [(0, 0), padding, (0, 0)]),
        "entry": station[entry],
        "entry_cost": feeder[here, entry],
        "entry_bus": feeder_calls[here, entry],
        "exit": station[exit_],
        "exit_cost": feeder[exit_, here],
        "exit_bus": feeder_calls[exit_, here],
        "next_site": first + apart_m.argsort(axis=1)[:, 1],
    }


def _rides(network: Network, routes: list[Route], first_site: int, sites: int) -> tuple[np.ndarray, ...]:
    """Between each two sites, the cost of the best single bus with its wait, and that bus's two calls."""
    cost, calls = np.full((sites, sites), np.inf, np.float32), np.full((sites, sites, 2), NONE, np.int32)
    for route in routes:
        site = np.array([network.stops[stop].site for stop in route.stop]) - first_site
        reached_s = np.cumsum(running_s(route)) - running_s(route)
        on, off = np.nonzero(np.triu(route.direction[:, None] == route.direction, k=1))
        offer = timetabled_s(route).sum() / route.buses / 2 + reached_s[off] - reached_s[on]
        is_better = (offer < cost[site[on], site[off]]) & (site[on] != site[off])
        on, off = on[is_better], off[is_better]
        cost[site[on], site[off]] = offer[is_better]
        calls[site[on], site[off]] = route.first_call + np.column_stack([on, off])
    return cost, calls


def _cheapest_via(first: np.ndarray, then: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Between each two sites, the least cost of one step and then another, and the site between them."""
    total = first[:, None, :] + then.T
    return total.min(axis=2), total.argmin(axis=2)
