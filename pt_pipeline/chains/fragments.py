"""Faults that a day shows by itself, however many other days share them."""

from collections.abc import Iterator

import numpy as np

from pt_pipeline.chains.calendar import WORKING_DAY
from pt_pipeline.chains.volumes import Fault, Volumes
from pt_pipeline.settings.chains import CalendarSettings

ENOUGH_TAPS, ENOUGH_RIDES = 50, 300
EARLIEST_END, LATEST_START = 16, 11
"""No network that runs all day has ended by the first hour, or on a working day not begun by the second."""
STEADY_HOURS, STEADY_SHARE = 5, 0.01
"""Running all day shows as this many hours in a row, each with this share of the day's rides."""
LARGE_DAY_RIDES = 10_000
"""A network this large is taken to run all day."""


def fragment_faults(volumes: Volumes, settings: CalendarSettings) -> Iterator[Fault]:
    # Where only some stations have exit gates, the exits still find their entries. In a fragment they do not.
    for mode, paired in volumes.paired.items():
        possible = np.minimum(volumes.entries[mode], volumes.exits[mode])
        is_major = volumes.by_mode[mode] >= settings.minor_share * volumes.total
        for day in paired.index[
            is_major & (possible >= ENOUGH_TAPS) & (paired < settings.min_volume_share * possible)
        ]:
            share = paired[day] / volumes.by_mode[mode][day]
            yield Fault(
                day, "taps_unpaired", f"Only {share:.0%} of {mode} rides have both an entry and an exit."
            )

    shares = volumes.by_hour.div(volumes.total, axis=0)[volumes.total >= ENOUGH_RIDES]
    for day, hours in zip(shares.index, shares.to_numpy(), strict=True):
        is_steady = hours >= STEADY_SHARE
        has_long_run = np.convolve(is_steady, np.ones(STEADY_HOURS)).max() == STEADY_HOURS
        if settings.min_hours_share and (has_long_run or volumes.total[day] >= LARGE_DAY_RIDES):
            first, last = np.flatnonzero(is_steady)[[0, -1]]
            if hours[EARLIEST_END:].sum() < STEADY_SHARE:
                yield Fault(day, "hours_short", f"Its rides stop by {last + 1:02}:00.")
            elif hours[:LATEST_START].sum() < STEADY_SHARE and volumes.kind[day] == WORKING_DAY:
                yield Fault(day, "hours_short", f"Its rides do not begin until {first:02}:00.")
