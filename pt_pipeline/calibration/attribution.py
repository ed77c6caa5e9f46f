"""Which of the vehicles with one number each tap was made on: by its route, then by its stop and time."""

from typing import NamedTuple

import numpy as np

from pt_pipeline.arrays import UNKNOWN
from pt_pipeline.calibration.clocks import Alignment
from pt_pipeline.calibration.network import Network
from pt_pipeline.settings.calibration import CalibrationSettings

ELSEWHERE, POSSIBLE, ON_ROUTE = range(3)
NEAR_S = 600.0
"""A vehicle that is on a route this near a tap, after allowing for the clock, may have taken it."""
CLEAR_LEAD = 2.5
"""The log of the odds by which a tap must fit one vehicle better than any other."""
CLEAR_MISFIT = -3.0
"""Taps that fit a vehicle's visits this much worse than chance were made on another."""


class Unit(NamedTuple):
    """One of the vehicles that have a number. Most numbers have one."""

    fixes: np.ndarray
    visits: np.ndarray


def attribute_taps(
    taps: np.ndarray, units: list[Unit], network: Network, settings: CalibrationSettings
) -> np.ndarray:
    """Each tap's place in `units`, or UNKNOWN if the data does not say."""
    margin = NEAR_S + 60 * settings.max_clock_error_minutes
    if len(units) == 1:
        return _drop_other_vehicles_taps(taps, units[0].visits, network, settings)

    reported = np.concatenate([network.routes["spelling"][unit.fixes["route"]] for unit in units])
    claims = np.array([_claims(taps, unit, network, reported, margin) for unit in units])
    is_candidate = (claims == claims.max(axis=0)) & (claims != ELSEWHERE)
    rivals = is_candidate.sum(axis=0)
    fits = np.where(is_candidate, 0.0, -np.inf)
    for unit, own, fit in zip(units, is_candidate, fits, strict=True):
        if (rivals[own] > 1).any():
            fit[own] = Alignment(taps[own], unit.visits, network.stops, settings).fit_shared(1 / rivals[own])
    second, best = np.sort(fits, axis=0)[-2:]
    return np.where((rivals == 1) | (best > second + CLEAR_LEAD), fits.argmax(axis=0), UNKNOWN)


def _claims(
    taps: np.ndarray, unit: Unit, network: Network, reported: np.ndarray, margin: float
) -> np.ndarray:
    """Whether the vehicle was on each tap's route: by the stop order followed, or else the route reported."""
    claims, visits = np.full(len(taps), ELSEWHERE), unit.visits
    for code in np.unique(taps["route"]):
        route, own = network.routes[code], taps["route"] == code
        on_route, possible = np.empty(0), visits["arrival"]
        if code != UNKNOWN and route["first"] <= route["last"]:
            on_route = visits["arrival"][_is_on(route, visits)]
            possible = visits["arrival"][visits["slot"] == UNKNOWN]
        if code != UNKNOWN and len(possible) and route["spelling"] in reported:
            spellings = network.routes["spelling"][unit.fixes["route"]]
            on_route = np.sort(np.append(on_route, unit.fixes["time"][spellings == route["spelling"]]))
            possible = unit.fixes["time"][spellings == UNKNOWN]
        is_near = [_is_near(taps["time"][own], times, margin) for times in (on_route, possible)]
        claims[own] = np.select(is_near, [ON_ROUTE, POSSIBLE], ELSEWHERE)
    return claims


def _drop_other_vehicles_taps(
    taps: np.ndarray, visits: np.ndarray, network: Network, settings: CalibrationSettings
) -> np.ndarray:
    """A namesake may send no GPS. Its taps name a route that this vehicle never ran, and miss its stops."""
    owners, routes = np.zeros(len(taps), int), network.routes
    codes = set(taps["route"].tolist()) - {UNKNOWN}
    foreign = [code for code in codes if not _is_on(routes[code], visits).any()]
    if not foreign or not settings.max_clock_error_minutes or (visits["slot"] == UNKNOWN).all():
        return owners
    own = taps[~np.isin(taps["route"], foreign)]
    error = Alignment(own, visits, network.stops, settings).verified_error if len(own) else None
    for code in foreign:
        is_named = taps["route"] == code
        # With nothing else to go by, taps of an unknown route that miss the stops may be a conductor's.
        if error is not None or routes[code]["first"] <= routes[code]["last"]:
            fit = Alignment(taps[is_named], visits, network.stops, settings).fit_at(error)
            owners[is_named] = UNKNOWN if fit < CLEAR_MISFIT else 0
    return owners


def _is_on(route: np.void, visits: np.ndarray) -> np.ndarray:
    return (route["first"] <= visits["slot"]) & (visits["slot"] <= route["last"])


def _is_near(times: np.ndarray, sorted_times: np.ndarray, margin: float) -> np.ndarray:
    return np.searchsorted(sorted_times, times + margin) > np.searchsorted(sorted_times, times - margin)
