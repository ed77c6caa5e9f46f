"""Everything that is learnt from the fixes and taps of one vehicle number."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from pt_pipeline.arrays import UNKNOWN
from pt_pipeline.calibration.attribution import Unit, attribute_taps
from pt_pipeline.calibration.clocks import read_clocks
from pt_pipeline.calibration.fixes import clean_fixes, cruising_speed
from pt_pipeline.calibration.grid import Grid
from pt_pipeline.calibration.namesakes import split_namesakes
from pt_pipeline.calibration.network import Network
from pt_pipeline.calibration.offsets import NO_OFFSET, Offset, OffsetFinder, halts
from pt_pipeline.calibration.positions import visits_by_position
from pt_pipeline.calibration.records import CALL, in_time_order
from pt_pipeline.calibration.tracking import borrow_routes, follow
from pt_pipeline.calibration.trips import time_trips
from pt_pipeline.kernels import kernel
from pt_pipeline.settings.calibration import CalibrationSettings

NO_VISITS = np.empty(0, CALL)


class Observation(NamedTuple):
    visits: list[np.ndarray]
    """Those of each unit: each vehicle that has the number."""
    offsets: list[Offset]
    """What was taken off each unit's fixes."""
    clocks: np.ndarray
    """One for each spell of each unit's reader."""
    taps: np.ndarray
    tap_clocks: np.ndarray
    """Each tap's place in `clocks`, or UNKNOWN if its vehicle or its spell is in doubt."""


@dataclass(frozen=True)
class Observer:
    network: Network
    links: Grid
    finder: OffsetFinder
    settings: CalibrationSettings
    offsets: tuple[Offset, ...] = (NO_OFFSET,)
    """Those found in the fleet, the commonest first."""

    @property
    def _clock_margin(self) -> float:
        """How far a tap's time may be from the truth before its clock is read."""
        return 60.0 * self.settings.max_clock_error_minutes

    def with_offsets_of(self, sample: list[tuple[np.ndarray, np.ndarray]]) -> Self:
        """An observer that removes the offsets which these vehicles' fixes and taps show."""
        tracks = (track for fixes, taps in sample for track in self._tracks(fixes, in_time_order(taps)))
        return replace(self, offsets=tuple(self.finder.find([halts(track) for track in tracks])))

    def observe(self, fixes: np.ndarray, taps: np.ndarray) -> Observation:
        taps = in_time_order(taps)
        tracks = self._tracks(fixes, taps)
        offsets = [self.offsets[0]] * len(tracks)
        if len(self.offsets) > 1:
            offsets = [self.finder.choose(halts(track), list(self.offsets)) for track in tracks]
            tracks = [offset.removed_from(track) for offset, track in zip(offsets, tracks, strict=True)]
        if len(tracks) > 1 and (fixes["route"] == UNKNOWN).any():
            tracks = self._untangle(tracks)

        units = [Unit(track, self._visits(track, taps)) for track in tracks]
        owners = attribute_taps(taps, units, self.network, self.settings)
        clocks: list[np.ndarray] = []
        tap_clocks = np.full(len(taps), UNKNOWN)
        for number, unit in enumerate(units):
            [own] = np.nonzero(owners == number)
            spells, tap_spells = read_clocks(taps.take(own), unit.visits, self.network.stops, self.settings)
            spells["unit"] = number
            tap_clocks[own] = np.where(tap_spells == UNKNOWN, UNKNOWN, tap_spells + sum(map(len, clocks)))
            clocks.append(spells)
        all_clocks = np.concatenate(clocks, dtype=clocks[0].dtype) if len(clocks) > 1 else clocks[0]
        return Observation([unit.visits for unit in units], offsets, all_clocks, taps, tap_clocks)

    def _tracks(self, fixes: np.ndarray, taps: np.ndarray) -> list[np.ndarray]:
        """The clean fixes of each vehicle that has the number."""
        fixes = in_time_order(fixes)
        tracks = [clean_fixes(track) for track in split_namesakes(fixes, fixes["route"])]
        if len(tracks) == 1:
            borrow_routes(tracks[0], taps, self._clock_margin)
        return tracks

    def _untangle(self, tracks: list[np.ndarray]) -> list[np.ndarray]:
        """Assign the fixes again by the routes that they follow, as tracks may swap where vehicles meet."""
        labels = [np.full(len(track), UNKNOWN, np.int32) for track in tracks]
        for track, own in zip(tracks, labels, strict=True):
            path = follow(track, self.network.slots, self.network.routes, self.links)
            own[path["fix"]] = self.network.slots["route"][path["link"]]
        fixes = np.concatenate(tracks, dtype=tracks[0].dtype)
        order = np.argsort(fixes["time"], kind="stable")
        assigned = split_namesakes(fixes[order], np.concatenate(labels)[order])
        return [clean_fixes(track) for track in assigned] if len(assigned) == len(tracks) else tracks

    def _visits(self, fixes: np.ndarray, taps: np.ndarray) -> np.ndarray:
        network, speed = self.network, cruising_speed(fixes)
        path = follow(fixes, network.slots, network.routes, self.links)
        visits = time_trips(fixes, path, network.slots, network.calls, speed, self.settings.stop_radius_m)
        return self._fill_in(visits, fixes, taps) if len(visits) else self._by_position(fixes)

    def _fill_in(self, visits: np.ndarray, fixes: np.ndarray, taps: np.ndarray) -> np.ndarray:
        """Add visits by position wherever the vehicle took fares between trips, and so was in service."""
        for index, since, until in reversed(_breaks_with_fares(visits, taps, self._clock_margin)):
            between = fixes[(fixes["time"] > since) & (fixes["time"] < until)]
            visits = np.insert(visits, index, self._by_position(between))
        return visits

    def _by_position(self, fixes: np.ndarray) -> np.ndarray:
        if len(fixes) < 2:
            return NO_VISITS
        stops, max_from_fix_s = self.network.stops, self.settings.max_interpolation_seconds
        return visits_by_position(fixes, stops, self.finder.nearby, self.finder.radius, max_from_fix_s)


@kernel
def _breaks_with_fares(visits: np.ndarray, taps: np.ndarray, margin: float) -> list[tuple[int, float, float]]:
    """Breaks between trips that hold a tap, however wrong its clock: as (next visit, start, end)."""
    breaks, tap = [], 0
    for i in range(len(visits) + 1):
        if i == len(visits) or np.isnan(visits[i].hop):
            since = visits[i - 1].departure if i > 0 else -np.inf
            until = visits[i].arrival if i < len(visits) else np.inf
            while tap < len(taps) and taps[tap].time <= since + margin:
                tap += 1
            if tap < len(taps) and taps[tap].time < until - margin:
                breaks.append((i, since, until))
    return breaks
