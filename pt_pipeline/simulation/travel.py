"""Carrying riders from site to site on the day's buses and trains, and logging the rides that they take."""

import numpy as np

from pt_pipeline.simulation.fleet import Service
from pt_pipeline.simulation.network import Network
from pt_pipeline.simulation.planner import METRO_M_S, WALK_S_PER_M, Planner, metro_m
from pt_pipeline.simulation.population import Riders
from pt_pipeline.simulation.scenario import HOUR, MINUTE, NONE, Columns, concatenate

PURPOSES = ("home", "anchor", "outing")
WALKED_M = 700  # a shorter trip takes no ride
GATES_OPEN, GATES_CLOSE = 5 * HOUR, 23.75 * HOUR
DOORS_OPEN_S = 90  # before a bus leaves its layover
CAR_M_S = 6


class Travellers:
    """Riders in the course of a day. Each is at one `site`, and can set off again from the time `free_at`."""

    def __init__(
        self,
        rng: np.random.Generator,
        network: Network,
        planner: Planner,
        service: Service,
        riders: Riders,
        next_stop_share: float,
    ) -> None:
        self._rng, self._network, self._planner, self._service = rng, network, planner, service
        self._number, self._next_stop_share = riders.number, next_stop_share
        self.site = riders.home.copy()
        self.free_at = np.zeros(len(riders.home), int)
        self._position = network.site_position[self.site]
        self._log: list[Columns] = []
        self._trips = 0

    def go(
        self,
        who: np.ndarray,
        destination: np.ndarray,
        time: np.ndarray,
        purpose: str,
        other_means: float | np.ndarray,
    ) -> None:
        """Move `who`, from `time` or once free. The share `other_means` take a lift, a taxi or a bicycle."""
        rng, position = self._rng, self._network.site_position
        origin = self.site[who]
        self.free_at[who] = np.maximum(time, self.free_at[who] + 5 * MINUTE)
        self._position[who] = position[origin]
        is_far = np.abs(position[origin] - position[destination]) > WALKED_M
        rides = is_far & (rng.random(len(who)) >= other_means)
        self._ride(who[rides], self._or_next(origin[rides]), self._or_next(destination[rides]), purpose)

        # Whoever missed the last bus, or never meant to take one, still gets there.
        left_m = np.abs(position[destination] - self._position[who])
        self.free_at[who] += np.minimum(left_m * WALK_S_PER_M, 10 * MINUTE + left_m / CAR_M_S).astype(int)
        self.site[who] = destination

    def rides(self) -> Columns:
        """Every ride so far, by rider and then in the order taken."""
        rides = concatenate(self._log)
        order = np.argsort(rides["rider"], kind="stable")
        rides = {name: column[order] for name, column in rides.items()}
        starts_day = np.diff(rides["rider"], prepend=NONE) != 0
        starts_chain = starts_day | (np.diff(rides.pop("trip"), prepend=NONE) != 0)
        chain, ride = np.cumsum(starts_chain), np.arange(len(order))
        rides["chain"] = 1 + chain - np.maximum.accumulate(chain * starts_day)
        rides["stage"] = 1 + ride - np.maximum.accumulate(ride * starts_chain)
        return rides

    def _or_next(self, site: np.ndarray) -> np.ndarray:
        return np.where(
            self._rng.random(len(site)) < self._next_stop_share, self._planner.next_site(site), site
        )

    def _ride(self, who: np.ndarray, origin: np.ndarray, destination: np.ndarray, purpose: str) -> None:
        self._trips += 1
        is_stranded = np.zeros(len(who), bool)
        itineraries = self._planner.plan(self._rng, origin, destination)
        for take, part in zip([self._bus, self._metro, self._bus], itineraries, strict=True):
            taking = np.flatnonzero((part[:, 0] != NONE) & ~is_stranded)
            is_caught, ride = take(who[taking], *part[taking].T.astype(int))
            is_stranded[taking] = ~is_caught
            aboard = who[taking[is_caught]]
            ride |= {"rider": self._number[who[taking]]}
            ride |= {"trip": np.full(len(taking), self._trips)}
            ride |= {"purpose": np.full(len(taking), PURPOSES.index(purpose))}
            ride = {name: column[is_caught].astype(np.int32) for name, column in ride.items()}
            self.free_at[aboard] = ride["alight"]
            self._position[aboard] = self._network.stop_position[ride["alight_stop"]]
            self._log.append(ride)

    def _walk_to(self, who: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """When each rider reaches the stop."""
        walk_s = np.abs(self._network.stop_position[stop] - self._position[who]) * WALK_S_PER_M
        return self.free_at[who] + (15 + walk_s * self._rng.uniform(0.8, 1.3, len(who))).astype(int)

    def _bus(self, who: np.ndarray, on: np.ndarray, off: np.ndarray) -> tuple[np.ndarray, Columns]:
        rng, network, service = self._rng, self._network, self._service
        at_stop = self._walk_to(who, network.call_stop[on])
        boards = service.next_visit(on, at_stop)
        is_caught = boards != NONE
        alights = np.where(is_caught, boards + off - on, NONE)
        leaves = service.departure[boards]
        doors_open = np.maximum.reduce([at_stop, service.arrival[boards], leaves - DOORS_OPEN_S])
        return is_caught, {
            "route": network.call_route[on],
            "direction": network.call_direction[on],
            "vehicle": service.vehicle[boards],
            "board_stop": network.call_stop[on],
            "alight_stop": network.call_stop[off],
            "board": doors_open + rng.random(len(who)) * (leaves - doors_open),
            "alight": service.arrival[alights] + rng.integers(1, 6, len(who)),
            "distance_m": network.call_m[off] - network.call_m[on],
        }

    def _metro(self, who: np.ndarray, entry: np.ndarray, exit_: np.ndarray) -> tuple[np.ndarray, Columns]:
        network, none = self._network, np.full(len(who), NONE)
        enters = np.maximum(self._walk_to(who, entry) + MINUTE, GATES_OPEN)
        distance_m = metro_m(network, entry, exit_)
        trains = 1 + (network.station_line[entry] != network.station_line[exit_])
        off_train_s = trains * self._rng.uniform(2 * MINUTE, 6 * MINUTE, len(who))
        return enters < GATES_CLOSE, {
            "route": network.station_line[entry],
            "direction": none,
            "vehicle": none,
            "board_stop": entry,
            "alight_stop": exit_,
            "board": enters,
            "alight": enters + off_train_s + distance_m / METRO_M_S,
            "distance_m": distance_m,
        }
