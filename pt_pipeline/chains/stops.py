"""The stops that some rides or chains use, numbered in order of their ids."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import UNKNOWN, Flags, Floats, Ints, Lookup, floats, pick
from pt_pipeline.geometry import EARTH_RADIUS_M
from pt_pipeline.kernels import inlined, kernel
from pt_pipeline.tables.schema import Table

POSITION = "^@(.+),(.+)$"
"""The id that calibration gives the place of a tap, where there is no stop list."""


@dataclass(frozen=True)
class Stops:
    """Methods take stops by number. A stop that the network lacks has a number, but no position."""

    id: pa.Array
    station: Ints
    lat: Floats
    lon: Floats

    @classmethod
    def number(cls, db: DuckDBPyConnection, table: Table, *columns: str) -> Self:
        """The stops named in a table's `columns`. Queries find their numbers in `stop_numbers`."""
        named = " union ".join(f"select distinct {column} as stop_id from {table.name}" for column in columns)
        db.execute(f"""
            create or replace temp table stop_numbers as
            select
                stop_id,
                ifnull(lat, try_cast(regexp_extract(stop_id, '{POSITION}', 1) as double)) as lat,
                ifnull(lon, try_cast(regexp_extract(stop_id, '{POSITION}', 2) as double)) as lon,
                row_number() over (order by stop_id)::integer - 1 as number,
                dense_rank() over (order by coalesce(parent_station, stop_id)) as station
            from ({named}) left join stops using (stop_id)
            where stop_id is not null
        """)
        stops = db.sql("from stop_numbers order by number").to_arrow_table()
        return cls(
            stops["stop_id"].combine_chunks(),
            stops["station"].to_numpy(),
            floats(stops["lat"]),
            floats(stops["lon"]),
        )

    @cached_property
    def number_of(self) -> Lookup:
        return Lookup.among(self.id)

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


@inlined
def distance(points: Floats, a: int, b: int) -> float:
    squares = 0.0
    for axis in range(points.shape[1]):
        squares += (points[a, axis] - points[b, axis]) ** 2
    return np.sqrt(squares)


@inlined
def metres(station: Ints, points: Floats, a: int, b: int) -> float:
    """From stop to stop. Zero within a station, with or without coordinates."""
    if a == UNKNOWN or b == UNKNOWN:
        return np.nan
    return 0.0 if station[a] == station[b] else distance(points, a, b)


@kernel
def _all_metres(station: Ints, points: Floats, a: Ints, b: Ints, out: Floats) -> Floats:
    for row in range(len(a)):
        out[row] = metres(station, points, a[row], b[row])
    return out
