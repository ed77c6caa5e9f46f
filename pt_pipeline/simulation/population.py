"""The kinds of rider, and each rider's places and habits."""

from dataclasses import dataclass, replace

import numpy as np

from pt_pipeline.simulation.network import Network
from pt_pipeline.simulation.scenario import HOUR, Scenario

MIN_JOURNEY_M = 1200  # nobody's regular place is nearer to home
HAUNTS = 3
LEAVE_CYCLE_DAYS = 126


@dataclass(frozen=True)
class Kind:
    """A way of life. Its anchor is the place that it rides to regularly: work, school or the park."""

    name: str
    weight: float  # per 70 cards that are not rarely used
    card_type: str = "adult"
    is_commuter: bool = False
    anchor: str = "work"
    days: tuple[int, int] = (0, 0)  # the fewest and most at the anchor in a usual week
    keeps_working_days: bool = True  # otherwise weekends and holidays are like other days
    leaves_h: tuple[float, float] = (7.6, 0.7)  # the mean, and the spread between riders
    stays_h: tuple[float, float] = (9.0, 0.8)
    rotates_h: float = 0  # how much later every second week's shift is
    outings: tuple[float, float] = (0.05, 0.3)  # per working day, and per other day
    age: int = 36


_WORKER = Kind("regular", 20, is_commuter=True, days=(5, 5))
_ROTA = replace(_WORKER, days=(4, 5), keeps_working_days=False, stays_h=(8.4, 0.3), outings=(0.15, 0.2))
_PARK = Kind(
    "park_retiree",
    3,
    anchor="park",
    days=(5, 7),
    keeps_working_days=False,
    leaves_h=(7.0, 0.8),
    stays_h=(2.5, 0.8),
    outings=(0.2, 0.2),
    age=60,
)
KINDS = (
    _WORKER,
    replace(_WORKER, name="hybrid", weight=6, days=(2, 3), leaves_h=(8.1, 0.7), stays_h=(8.5, 0.9)),
    replace(_WORKER, name="part_time", weight=3, days=(3, 5), leaves_h=(10, 2), stays_h=(4.8, 0.7)),
    replace(_ROTA, name="shift", weight=3.5, leaves_h=(5.8, 0.3), rotates_h=7.5),
    replace(_ROTA, name="night", weight=1, leaves_h=(21, 0.5)),
    Kind("weekly_driver", 6, days=(1, 1), outings=(0.02, 0.1), age=42),
    _PARK,
    Kind("errands", 7.5, outings=(0.4, 0.35), age=45),
    Kind("leisure", 4, outings=(0.04, 0.45)),
    Kind(
        "student", 6, "student", anchor="school", days=(5, 5), leaves_h=(6.8, 0.3), stays_h=(8.5, 1), age=16
    ),
    replace(_PARK, name="senior_park", weight=3.5, card_type="senior", age=70),
    Kind("senior_errands", 4.5, "senior", outings=(0.35, 0.25), age=72),
    replace(_ROTA, name="staff", weight=1, card_type="staff", leaves_h=(6.3, 0.6), rotates_h=6),
    Kind("concession", 1, "other", outings=(0.25, 0.2), age=48),
    Kind("rare", 0, outings=(0.03, 0.06), age=40),  # last: its share is the scenario's
)


def trait(name: str) -> np.ndarray:
    """One field of every kind, to be indexed by the riders' kinds."""
    return np.array([getattr(kind, name) for kind in KINDS])


class Places:
    """Draws sites. Homes are spread out, while jobs and shops crowd round stations and district centres."""

    def __init__(self, scenario: Scenario, network: Network) -> None:
        self._network = network
        rng, district = scenario.random("places"), network.site_district
        is_station = np.array([site.station is not None for site in network.sites])
        centres = np.add.reduceat(network.site_position, network.first_site[:-1]) / np.bincount(district)
        centrality = np.exp(-np.abs(network.site_position - centres[district]) / 2000)
        weights = {
            "home": rng.lognormal(0, 0.5, len(district)) * (1 + 3 * is_station),
            "busy": rng.lognormal(0, 0.9, len(district)) * (1 + 5 * is_station) * centrality,
            "park": rng.lognormal(0, 2.5, len(district)),
        }
        # A district's shares add up to 1, so its sites lie between its number and the next.
        self._cumulative = {
            use: np.cumsum(weight / np.bincount(district, weight)[district])
            for use, weight in weights.items()
        }

    def within(self, rng: np.random.Generator, use: str, district: np.ndarray) -> np.ndarray:
        return self._cumulative[use][:-1].searchsorted(district + rng.random(len(district))).astype(np.int32)

    def away_from(self, rng: np.random.Generator, use: str, home: np.ndarray, reach: float) -> np.ndarray:
        """Sites too far from home to walk to, typically up to `reach` districts away."""
        network, site, pending = self._network, home.copy(), np.arange(len(home))
        while len(pending):
            cell = np.array(np.divmod(network.site_district[home[pending]], network.columns))
            row, column = np.rint(rng.normal(cell, reach)).astype(int)
            district = row.clip(0, network.rows - 1) * network.columns + column.clip(0, network.columns - 1)
            site[pending] = self.within(rng, use, district)
            apart_m = np.abs(network.site_position[site[pending]] - network.site_position[home[pending]])
            pending = pending[apart_m < MIN_JOURNEY_M]
        return site


@dataclass(frozen=True)
class Riders:
    """An array per habit, with an entry for each rider."""

    number: np.ndarray
    kind: np.ndarray
    home: np.ndarray
    anchor: np.ndarray
    haunts: np.ndarray  # favourite places for outings
    usual_days: np.ndarray  # by weekday
    leaves_s: np.ndarray
    stays_s: np.ndarray
    spread_s: np.ndarray  # of those two, from day to day
    lift_share: np.ndarray  # of trips to the anchor that are made some other way
    appetite: np.ndarray  # for outings, against the kind's
    phase: np.ndarray  # days into the cycles of shifts and leave
    leave_days: np.ndarray


def draw_riders(scenario: Scenario, network: Network, places: Places, numbers: range) -> Riders:
    """The riders with these numbers. Neighbours in number are neighbours in the city."""
    rng, number, size = scenario.random("riders", numbers.start), np.array(numbers), len(numbers)
    shares = trait("weight") / trait("weight").sum() * (1 - scenario.rare_share)
    shares[-1] = scenario.rare_share
    kind = rng.choice(len(KINDS), size, p=shares).astype(np.int8)

    home = places.within(rng, "home", number * network.rows * network.columns // scenario.riders)
    anchor = home.copy()
    for name, use, reach in [("work", "busy", 0.9), ("school", "home", 0.3), ("park", "park", 0.2)]:
        goes = (trait("anchor") == name)[kind]
        anchor[goes] = places.away_from(rng, use, home[goes], reach)

    fewest, most = trait("days")[kind].T
    preference = rng.random((size, 7))
    preference[trait("keeps_working_days")[kind], 5:] += 1
    return Riders(
        number,
        kind,
        home,
        anchor,
        haunts=np.column_stack([places.away_from(rng, "busy", home, 0.4) for _ in range(HAUNTS)]),
        usual_days=preference.argsort().argsort() < rng.integers(fewest, most + 1)[:, None],
        leaves_s=(HOUR * rng.normal(*trait("leaves_h")[kind].T).clip(5, 22)).astype(np.int32),
        stays_s=(HOUR * rng.normal(*trait("stays_h")[kind].T).clip(1)).astype(np.int32),
        spread_s=rng.lognormal(np.log(600), 0.6, size).astype(np.int32),
        lift_share=np.where(rng.random(size) < 0.05, 0.8, 0.04).astype(np.float32),
        appetite=rng.gamma(2.5, 1 / 2.5, size).astype(np.float32),
        phase=rng.integers(0, LEAVE_CYCLE_DAYS, size, np.int32),
        leave_days=rng.integers(0, 11, size, np.int8),
    )
