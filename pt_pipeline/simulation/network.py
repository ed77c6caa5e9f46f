"""Streets, stops and routes. A city is a grid of districts, each with its own buses, joined by the metro."""

import math
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from pt_pipeline.simulation.scenario import Scenario

RIDERS_PER_DISTRICT = 16_000
SIDE = 15  # junctions along a district's side
BLOCK_M = 480
KERB_M, LANE_M = 15, 12  # from the middle of the street
MIDDLE = SIDE // 2
STATIONS_AT = range(1, SIDE, 3)
INNER_STATIONS = [(MIDDLE + x, MIDDLE + y) for x, y in [(0, 0), (3, 0), (0, 3), (-3, 0), (0, -3)]]
CENTRE_LAT, CENTRE_LON = 39.9, 116.4

Junction = tuple[int, int]
Block = tuple[Junction, Junction]  # one side of a street, in the direction of its traffic


@dataclass(frozen=True)
class Stop:
    name: str
    position: complex
    site: int


@dataclass(frozen=True)
class Site:
    """Where a journey can begin or end: a station, or the stops that face each other on one block."""

    position: complex
    district: int
    station: int | None = None


@dataclass(frozen=True)
class Route:
    """A bus's lap, out and back or once round a loop. The arrays have an entry for each call at a stop."""

    district: int
    first_call: int  # calls are also numbered across all routes
    buses: int
    stop: np.ndarray
    direction: np.ndarray
    stand: np.ndarray  # where the bus stands
    junction: np.ndarray  # where it passes the junction on its way to the next call

    @property
    def legs_m(self) -> np.ndarray:
        """For each call, the metres to the junction, and from there to the next call."""
        return np.abs([self.junction - self.stand, np.roll(self.stand, -1) - self.junction]).T


class Network:
    """The stops, sites, bus routes and metro lines of a scenario."""

    def __init__(self, scenario: Scenario) -> None:
        districts = math.ceil(scenario.riders / RIDERS_PER_DISTRICT)
        self.columns = math.ceil(math.sqrt(districts))
        self.rows = round(districts / self.columns)
        self.stops: list[Stop] = []
        self.sites: list[Site] = []  # those of a district are consecutive
        self.routes: list[Route] = []
        self._rng = scenario.random("network")
        self._junctions = _street_grid(self._rng, self.columns * SIDE, self.rows * SIDE)
        self._stations: dict[Junction, int] = {}
        self._kerbs: dict[Block, int] = {}
        for district in range(self.columns * self.rows):
            self._add_district(district)
        self.lines = self._metro_lines()

        self.stop_position = np.array([stop.position for stop in self.stops])
        self.site_position = np.array([site.position for site in self.sites])
        self.site_district = np.array([site.district for site in self.sites])
        self.first_site = np.searchsorted(self.site_district, np.arange(self.columns * self.rows + 1))
        self.call_stop = np.concatenate([route.stop for route in self.routes])
        self.call_direction = np.concatenate([route.direction for route in self.routes])
        self.call_route = np.repeat(np.arange(len(self.routes)), [len(route.stop) for route in self.routes])
        self.call_m = np.cumsum(np.concatenate([[0], *(route.legs_m.sum(axis=1) for route in self.routes)]))
        self.station_line = np.zeros(len(self.stops), int)
        for line, stations in enumerate(self.lines, start=len(self.routes)):
            self.station_line[stations] = line

    def _add_district(self, district: int) -> None:
        west, south = district % self.columns * SIDE, district // self.columns * SIDE
        for x, y in sorted({*product(STATIONS_AT, [MIDDLE]), *product([MIDDLE], STATIONS_AT)}):
            self._add_station(district, (west + x, south + y))
        for path in _bus_paths(self._rng):
            self._add_route(district, [(west + x, south + y) for x, y in path])

    def _add_station(self, district: int, junction: Junction) -> None:
        position = self._junctions[junction] + 30 + 30j
        self._stations[junction] = len(self.stops)
        self.sites.append(Site(position, district, station=len(self.stops)))
        self.stops.append(Stop(f"{_name(junction)} Station", position, len(self.sites) - 1))

    def _add_route(self, district: int, path: list[Junction]) -> None:
        is_loop = path[0] == path[-1]
        out = list(pairwise(path))
        blocks = [*out, out[0]] if is_loop else [*out, *pairwise(reversed(path))]
        stops = [self._kerb_stop(district, block) for block in blocks]
        right = np.array([self._right_of(block) for block in blocks])
        stand = np.array([self.stops[stop].position for stop in stops]) - (KERB_M - LANE_M) * right
        junction = np.array([self._junctions[end] for _, end in blocks])
        junction += LANE_M * (right + np.roll(right, -1)) / 2
        if is_loop:
            junction[-1] = stand[-1]  # the next lap begins where this one ends
        self.routes.append(
            Route(
                district,
                first_call=self.routes[-1].first_call + len(self.routes[-1].stop) if self.routes else 0,
                buses=3 if is_loop else int(self._rng.integers(4, 6)),
                stop=np.array(stops),
                direction=np.zeros(len(blocks), int) if is_loop else np.repeat([0, 1], len(out)),
                stand=stand,
                junction=junction,
            )
        )

    def _kerb_stop(self, district: int, block: Block) -> int:
        """The stop on this side of the block, which every route that passes shares."""
        if block not in self._kerbs:
            start, end = block
            if (end, start) in self._kerbs:
                site = self.stops[self._kerbs[end, start]].site
            else:
                site, along = len(self.sites), self._rng.uniform(0.2, 0.8)
                middle = (1 - along) * self._junctions[start] + along * self._junctions[end]
                self.sites.append(Site(middle, district))
            offset = self._right_of(block) * complex(KERB_M, self._rng.uniform(-8, 8))
            name = f"{_name(min(block))} {'East' if start[1] == end[1] else 'North'}"
            self._kerbs[block] = len(self.stops)
            self.stops.append(Stop(name, self.sites[site].position + offset, site))
        return self._kerbs[block]

    def _right_of(self, block: Block) -> complex:
        heading = self._junctions[block[1]] - self._junctions[block[0]]
        return -1j * heading / abs(heading)

    def _metro_lines(self) -> list[list[int]]:
        """The stations of a line through each row of districts, then through each column."""
        stations = sorted(self._stations.items())
        return [
            [stop for junction, stop in stations if junction[axis] == district * SIDE + MIDDLE]
            for axis, districts in [(1, self.rows), (0, self.columns)]
            for district in range(districts)
        ]


def degrees(position: np.ndarray) -> dict[str, np.ndarray]:
    """Latitude and longitude, to the six decimals that receivers give."""
    lat = CENTRE_LAT + position.imag / 111_195
    lon = CENTRE_LON + position.real / (111_195 * math.cos(math.radians(CENTRE_LAT)))
    return {"lat": lat.round(6), "lon": lon.round(6)}


def _name(junction: Junction) -> str:
    return f"Avenue {junction[0] + 1} & Street {junction[1] + 1}"


def _street_grid(rng: np.random.Generator, width: int, height: int) -> np.ndarray:
    """Junctions of a grid that is bent, jittered and turned, so that no street is straight."""
    x, y = np.indices((width, height))
    bend = np.sin(y / 2.5 + rng.uniform(0, 7)) + 1j * np.sin(x / 3 + rng.uniform(0, 7))
    jitter = rng.uniform(-1, 1, x.shape) + 1j * rng.uniform(-1, 1, x.shape)
    grid = BLOCK_M * (x + 1j * y) + 220 * bend + 50 * jitter
    return (grid - grid.mean()) * np.exp(1j * rng.uniform(-0.4, 0.4))


def _bus_paths(rng: np.random.Generator) -> list[list[Junction]]:
    """A district's routes: five across it through a station, a branch of the first, and two loops."""
    bearings = (np.arange(5) + rng.uniform(0, 0.8, 5)) * np.pi / 5
    hubs = [INNER_STATIONS[0], *(INNER_STATIONS[i] for i in rng.permutation(range(1, 5)))]
    arms = [
        (_arm(rng, hub, bearing), _arm(rng, hub, bearing + np.pi))
        for hub, bearing in zip(hubs, bearings, strict=True)
    ]
    trunk = arms[0][0]
    arms.append((trunk, _arm(rng, hubs[0], np.pi * 1.3)))
    return [*(one[::-1] + other[1:] for one, other in arms), *(_loop(rng, hub) for hub in hubs[1:3])]


def _arm(rng: np.random.Generator, hub: Junction, bearing: float) -> list[Junction]:
    """From a station towards the district's edge, with a turn or two."""
    reach = rng.uniform(5.5, 7.5) * np.array([np.cos(bearing), np.sin(bearing)])
    x, y = np.clip(np.rint(hub + reach), 0, SIDE - 1).astype(int).tolist()
    turn = round(hub[0] + rng.random() * (x - hub[0]))
    return _through([hub, (turn, hub[1]), (turn, y), (x, y)])


def _loop(rng: np.random.Generator, hub: Junction) -> list[Junction]:
    x, y = (hub + rng.choice([-4, -3, 3, 4], 2)).tolist()
    return _through([hub, (x, hub[1]), (x, y), (hub[0], y), hub])


def _through(corners: list[Junction]) -> list[Junction]:
    path = corners[:1]
    for corner in corners[1:]:
        while path[-1] != corner:
            x, y = path[-1]
            path.append((x + (corner[0] > x) - (corner[0] < x), y + (corner[1] > y) - (corner[1] < y)))
    return path
