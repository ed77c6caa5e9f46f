"""The passes that restore a batch of rides, in order."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import UNKNOWN
from pt_pipeline.calibration import SQL
from pt_pipeline.calibration.directions import direct_by_one_end
from pt_pipeline.calibration.fleet import Fleet, observe_fleet
from pt_pipeline.calibration.grid import Grid
from pt_pipeline.calibration.inference import SEARCH, Limits, ride_on
from pt_pipeline.calibration.lines import Lines, load_lines
from pt_pipeline.calibration.matching import match_to_visits, snap_to_stops
from pt_pipeline.calibration.neighbours import NEIGHBOUR, find_neighbours
from pt_pipeline.calibration.network import Network, are_within, load_network
from pt_pipeline.calibration.offset_records import find_tap_offset, offset_finder
from pt_pipeline.calibration.offsets import NO_OFFSET, Offset
from pt_pipeline.calibration.positions import index_stops
from pt_pipeline.calibration.rides import BACKWARDS, FORWARDS, HOLDER, MISSING, Rides
from pt_pipeline.database import run_sql, scalar
from pt_pipeline.settings.calibration import CalibrationSettings
from pt_pipeline.ties import order_ties

NO_ORDER = np.empty(0, np.int64), np.empty(0, bool)
TAP_CELL_M = 100.0
"""No tap is further than this from the stop that was made from its own position."""


@dataclass(frozen=True)
class Restorer:
    """What a day knows of its network and vehicles. `lines` has those for riding forwards and backwards."""

    network: Network
    nearby: Grid
    tap_radius_m: float
    fleet: Fleet
    lines: dict[int, Lines]
    settings: CalibrationSettings

    def restore(self, batch: Rides) -> None:
        """Fill in and correct the rides' stops, times, directions and distances, in place."""
        rides, boardings, alightings = batch
        network, settings = self.network, self.settings
        ways = ((boardings, alightings, FORWARDS), (alightings, boardings, BACKWARDS))
        for ends, _, way in ways:
            if (~np.isnan(ends["x"]) & (ends["stop"] == UNKNOWN)).any():
                snap_to_stops(rides, ends, network, self.nearby, self.tap_radius_m)
            if len(self.fleet.visits):
                limits = settings.max_interpolation_seconds, settings.overrule_distance_m
                match_to_visits(rides, ends, way, self.fleet, network.stops, *limits)

        rides["distance"], rides["direction"] = np.nan, UNKNOWN
        has_missing_ends = any((ends["source"] == MISSING).any() for ends in (boardings, alightings))
        order, is_in_doubt = self._holders_order(batch) if has_missing_ends else NO_ORDER
        for known, other, way in ways:
            self._ride_on(rides, known, other, known, find_neighbours(rides, order, is_in_doubt, way), way)
        for ends, _, way in ways:
            direct_by_one_end(rides, ends, way, self.fleet.visits, network)

    def _holders_order(self, batch: Rides) -> tuple[np.ndarray, np.ndarray]:
        """The card holders' rows in the order in which they were made, and which places are in doubt."""
        rides, boardings, alightings = batch
        rows = np.flatnonzero(rides["traveller"] == HOLDER)
        rider, time = rides["rider_id"][rows], rides["tap_time"][rows]
        is_tied = np.zeros(len(rows), bool)
        is_tied[1:] = (rider[1:] == rider[:-1]) & (time[1:] == time[:-1])

        def leads_to(a: np.ndarray, b: np.ndarray) -> np.ndarray:
            """Try it: complete copies of the rides as if those of `b` came next."""
            ends, neighbours = alightings[rows[a]], np.zeros(len(a), NEIGHBOUR)
            neighbours["ride"] = rows[b]
            self._ride_on(rides[rows[a]], boardings[rows[a]], ends, boardings, neighbours, FORWARDS)
            walk_m = self.settings.max_walk_m
            return are_within(self.network.stops, ends["stop"], boardings["stop"][rows[b]], walk_m)

        order, is_in_doubt = order_ties(
            is_tied, alightings["time"][rows], rides["is_transfer"][rows], leads_to
        )
        return rows[order], is_in_doubt

    def _ride_on(
        self,
        rides: np.ndarray,
        known: np.ndarray,
        other: np.ndarray,
        seen: np.ndarray,
        neighbours: np.ndarray,
        way: int,
    ) -> None:
        settings, visits = self.settings, self.fleet.visits
        ride_s, from_fix_s = 60.0 * settings.max_ride_minutes, float(settings.max_interpolation_seconds)
        limits = Limits(float(settings.max_walk_m), ride_s, from_fix_s)
        lines, search = self.lines[way], np.empty(1, SEARCH)[0]
        ride_on(rides, known, other, seen, neighbours, way, visits, self.network, lines, limits, search)


def prepare_restorer(
    db: DuckDBPyConnection, day: date, settings: CalibrationSettings
) -> tuple[Restorer, Offset]:
    """Read the day's network and follow its vehicles. Also gives the offset of the taps' own positions."""
    has_stop_list = scalar(db, "select exists (from stops where lat is not null)")
    if has_stop_list:
        db.execute("create or replace temp table placed_stops as from stops")
    else:
        run_sql(db, SQL / "tap_stops.sql")
    network = load_network(db, day)
    finder = offset_finder(db, network, settings)
    fleet = observe_fleet(db, network, finder, settings)
    offset = find_tap_offset(db, finder) if has_stop_list else NO_OFFSET
    radius = settings.tap_radius_m if has_stop_list else TAP_CELL_M
    nearby = index_stops(network.stops, radius)
    lines = {
        way: load_lines(db, side, network, nearby, radius, offset)
        for side, way in (("board", FORWARDS), ("alight", BACKWARDS))
    }
    return Restorer(network, nearby, radius, fleet, lines, settings), offset
