"""Splitting a chain that comes back to where it began: an errand is two journeys, not one to nowhere."""

import numpy as np

from pt_pipeline.arrays import Flags, Floats, Ints
from pt_pipeline.chains.stops import metres
from pt_pipeline.chains.transfers import Stages
from pt_pipeline.kernels import kernel


def turning_points(rides: Stages, begins_chain: Flags, radius_m: float) -> Flags:
    """The rides that begin a way back: in a chain that returns, the one boarded furthest from its start."""
    turns = np.zeros_like(begins_chain)
    if radius_m > 0:
        stops = rides.stops
        ends = rides.board_stop, rides.alight_stop
        _mark_turns(
            turns, begins_chain, rides.is_simultaneous, *ends, stops.station, stops.points, float(radius_m)
        )
    return turns


@kernel
def _mark_turns(
    turns: Flags,
    begins: Flags,
    is_tied: Flags,
    board: Ints,
    alight: Ints,
    station: Ints,
    points: Floats,
    radius_m: float,
) -> None:
    ride = first = furthest = 0
    furthest_m = 0.0
    while ride < len(begins):
        if begins[ride] or turns[ride]:
            first, furthest_m = ride, 0.0
        elif not is_tied[ride]:
            out_m = metres(station, points, board[first], board[ride])
            if furthest_m == 0 or out_m >= furthest_m:  # with no distance known, the latest ride
                furthest, furthest_m = ride, out_m if out_m > 0 else 0.0
            if metres(station, points, board[first], alight[ride]) <= radius_m:
                turns[furthest] = True
                ride = furthest  # the way back is a chain of its own, and may come back in turn
                continue
        ride += 1
