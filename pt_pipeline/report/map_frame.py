"""Where a place falls on a map. Points are complex numbers, x + yj, with y growing down the page."""

import math
from dataclasses import dataclass
from typing import Any, Self

from duckdb import DuckDBPyConnection

KM_PER_DEGREE = 111.195
MIN_SPAN_KM = 4
STOPS_ACROSS = 95
"""Stops are thinned to this many across the map, so that its size does not grow with the network's."""


@dataclass(frozen=True)
class Frame:
    lat: float
    lon: float
    pixels_per_km: float
    width: int
    height: int

    @classmethod
    def around(cls, lats: list[float], lons: list[float], width: int, height: int, margin: int) -> Self:
        lat, lon = (min(lats) + max(lats)) / 2, (min(lons) + max(lons)) / 2
        tall = max((max(lats) - min(lats)) * KM_PER_DEGREE, MIN_SPAN_KM)
        broad = max((max(lons) - min(lons)) * KM_PER_DEGREE * math.cos(math.radians(lat)), MIN_SPAN_KM)
        return cls(lat, lon, min((width - 2 * margin) / broad, (height - 2 * margin) / tall), width, height)

    def point(self, lat: Any, lon: Any) -> Any:
        """Of numbers, or of arrays of them."""
        degrees = (lon - self.lon) * math.cos(math.radians(self.lat)) + (self.lat - lat) * 1j
        return complex(self.width, self.height) / 2 + degrees * KM_PER_DEGREE * self.pixels_per_km

    def holds(self, point: complex) -> bool:
        return 2 < point.real < self.width - 2 and 2 < point.imag < self.height - 2

    def stops(self, db: DuckDBPyConnection) -> list[list[int]]:
        stops = db.sql(
            "select distinct lat, lon from stops where lat is not null and lon is not null order by all"
        )
        spacing = self.width / STOPS_ACROSS
        thinned = {
            (point.real // spacing, point.imag // spacing): [round(point.real), round(point.imag)]
            for lat, lon in stops.fetchall()
            if self.holds(point := self.point(lat, lon))
        }
        return list(thinned.values())

    @property
    def scale_km(self) -> int:
        """A round length for the scale bar."""
        lengths = (km for power in range(4) for km in (10**power, 5 * 10**power))
        return max(km for km in lengths if km * self.pixels_per_km < 0.3 * self.width)
