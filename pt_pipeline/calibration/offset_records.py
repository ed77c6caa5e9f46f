"""Offsets' way in and out of DuckDB: what they are looked for in, and the table that reports them."""

from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import fetch
from pt_pipeline.calibration import SQL
from pt_pipeline.calibration.fixes import FIX
from pt_pipeline.calibration.network import Network
from pt_pipeline.calibration.offsets import NO_OFFSET, Offset, OffsetFinder
from pt_pipeline.calibration.positions import index_stops
from pt_pipeline.database import run_sql, scalar
from pt_pipeline.settings.calibration import CalibrationSettings

ROAD_WIDTH_M = 15.0
"""Added to the stop radius where it is measured over the ground, and not along a route."""


def offset_finder(db: DuckDBPyConnection, network: Network, settings: CalibrationSettings) -> OffsetFinder:
    radius, centre = settings.stop_radius_m + ROAD_WIDTH_M, scalar(db, "select getvariable('centre')")
    nearby = index_stops(network.stops, radius)
    return OffsetFinder(network, nearby, radius, complex(centre["lon"] or 0, centre["lat"] or 0))


def find_tap_offset(db: DuckDBPyConnection, finder: OffsetFinder) -> Offset:
    """Find and report the offset of the taps' own coordinates, which need not be that of the fixes."""
    offset = finder.find([fetch(run_sql(db, SQL / "tap_places.sql"), FIX)])[0]
    report_offset(db, "afc", offset)
    return offset


def report_offset(db: DuckDBPyConnection, source: str, offset: Offset, vehicles: int | None = None) -> None:
    if offset != NO_OFFSET:
        row = [source, offset.metres.real, offset.metres.imag, *(offset.systems or (None, None)), vehicles]
        columns = "source, east_m, north_m, source_system, stops_system, vehicles"
        db.execute(f"insert into found_offsets ({columns}) values (?, ?, ?, ?, ?, ?)", row)
