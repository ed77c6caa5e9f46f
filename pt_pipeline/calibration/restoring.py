"""The passes that restore a batch of rides, in order."""

import numpy as np

from pt_pipeline.calibration.arrays import NONE
from pt_pipeline.calibration.fleet import Fleet
from pt_pipeline.calibration.grid import Grid
from pt_pipeline.calibration.inference import direct_by_one_end, ride_on
from pt_pipeline.calibration.matching import match_to_visits, snap_to_stops
from pt_pipeline.calibration.network import Network
from pt_pipeline.calibration.rides import BACKWARDS, FORWARDS, Rides
from pt_pipeline.settings.calibration import CalibrationSettings


def restore(
    batch: Rides, network: Network, nearby: Grid, fleet: Fleet, settings: CalibrationSettings
) -> None:
    """Fill in and correct the rides' stops, times and distances, in place."""
    rides, boardings, alightings = batch
    max_blind, max_ride = settings.max_interpolation_seconds, 60.0 * settings.max_ride_minutes
    for ends, way in ((boardings, FORWARDS), (alightings, BACKWARDS)):
        if (~np.isnan(ends["x"]) & (ends["stop"] == NONE)).any():
            snap_to_stops(rides, ends, network, nearby, settings.tap_radius_m)
        if len(fleet.visits):
            match_to_visits(rides, ends, way, fleet, network.stops, max_blind, settings.overrule_distance_m)

    rides["distance"], rides["direction"] = np.nan, NONE
    for known, other, way in ((boardings, alightings, FORWARDS), (alightings, boardings, BACKWARDS)):
        ride_on(rides, known, other, way, fleet.visits, network, settings.max_walk_m, max_ride, max_blind)
    for ends, way in ((boardings, FORWARDS), (alightings, BACKWARDS)):
        direct_by_one_end(rides, ends, way, fleet.visits, network)
