"""The stops that a batch of rides or chains uses, numbered in order of their ids."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection
from numba import njit

from pt_pipeline.chains.arrays import UNKNOWN, Flags, Floats, Ints, floats, pick, positions_in, take

EARTH_RADIUS_M = 6_371_000


@dataclass(frozen=True)
class Stops:
    """Methods take stops by number. A stop that the network lacks has a number, but no position."""

    id: pa.Array
    station: Ints
    lat: Floats
    lon: Floats

    @classmethod
    def number(cls, network: pa.Table, *columns: pa.ChunkedArray) -> tuple[Self, list[Ints]]:
        """The stops named in `columns`, and each column as their numbers."""
        named = pa.concat_arrays([column.combine_chunks() for column in columns]).dictionary_encode()
        order = pc.sort_indices(named.dictionary)
        ids = named.dictionary.take(order)
        numbers = pick(np.argsort(order), named.indices.fill_null(UNKNOWN).to_numpy(), UNKNOWN)
        listed = take(network, positions_in(network["stop_id"], ids))
        stations = pc.coalesce(listed["parent_station"], ids)
        stops = cls(ids, positions_in(stations, stations), floats(listed["lat"]), floats(listed["lon"]))
        return stops, np.split(numbers, len(columns))

    @cached_property
    def points(self) -> Floats:
        """Positions in space, in metres. Across a city, straight lines are as long as those on the ground."""
        lat, lon = np.radians(self.lat), np.radians(self.lon)
        axes = [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]
        return EARTH_RADIUS_M * np.column_stack(axes)

    def is_one_station(self, a: Ints, b: Ints) -> Flags:
        return (a != UNKNOWN) & (pick(self.station, a, UNKNOWN) == pick(self.station, b, UNKNOWN))

    def metres_between(self, a: Ints, b: Ints) -> Floats:
        return _all_metres(self.station, self.points, a, b, np.empty(len(a)))

    def bearing_deg(self, a: Ints, b: Ints) -> Floats:
        """Whole degrees clockwise from north; unknown from a stop to itself."""
        north = pick(self.lat, b) - pick(self.lat, a)
        east = (pick(self.lon, b) - pick(self.lon, a)) * pick(np.cos(np.radians(self.lat)), a)
        degrees = np.rint(np.degrees(np.arctan2(east, north)))
        return np.where(a == b, np.nan, degrees + 360 * (degrees < 0))


def read_network(db: DuckDBPyConnection) -> pa.Table:
    return db.sql("select stop_id, parent_station, lat, lon from stops").to_arrow_table()


@njit(cache=True, nogil=True, inline="always")
def distance(points: Floats, a: int, b: int) -> float:
    squares = 0.0
    for axis in range(points.shape[1]):
        squares += (points[a, axis] - points[b, axis]) ** 2
    return np.sqrt(squares)


@njit(cache=True, nogil=True, inline="always")
def metres(station: Ints, points: Floats, a: int, b: int) -> float:
    """From stop to stop. Zero within a station, with or without coordinates."""
    if a == UNKNOWN or b == UNKNOWN:
        return np.nan
    return 0.0 if station[a] == station[b] else distance(points, a, b)


@njit(cache=True, nogil=True)
def _all_metres(station: Ints, points: Floats, a: Ints, b: Ints, out: Floats) -> Floats:
    for row in range(len(a)):
        out[row] = metres(station, points, a[row], b[row])
    return out
