"""Where a rider is next seen after a ride, or last seen before it. The day comes full circle."""

import numpy as np

from pt_pipeline.arrays import UNKNOWN, layout
from pt_pipeline.calibration.rides import COMPANION, HOLDER
from pt_pipeline.kernels import kernel

SOON, LATER, WAY_BACK, UNBROKEN = LINKS = range(4)
"""How a ride is linked to its neighbour. That follows it within an hour, or later, or is the day's first.

The day's last ride is a way back to its first if the rider has stayed somewhere, or is on that ride's route.
Otherwise the day may be one unbroken journey.
"""
STAY_S = 3600.0

NEIGHBOUR = layout(ride="i4", link="i1")


@kernel
def find_neighbours(rides: np.ndarray, order: np.ndarray, is_in_doubt: np.ndarray, way: int) -> np.ndarray:
    """For each ride, the card holder's next or previous ride.

    `order` has the card holders' rows in the order in which they were made, and `is_in_doubt` its places that
    the data does not settle. A companion goes where the holder goes. A stranger has no other ride.
    """
    neighbours = np.empty(len(rides), NEIGHBOUR)
    neighbours["ride"][:] = UNKNOWN
    first = 0
    while first < len(order):
        end, has_stay = first + 1, False
        while end < len(order) and rides[order[end]].rider_id == rides[order[first]].rider_id:
            has_stay |= rides[order[end]].tap_time - rides[order[end - 1]].tap_time > STAY_S
            end += 1
        for place in range(first, end):
            is_last = not first <= place + way < end
            other = first + (place + way - first) % (end - first)
            if other == place or is_in_doubt[place] or is_in_doubt[other]:
                continue
            ride, next_ride, found = rides[order[place]], rides[order[other]], neighbours[order[place]]
            found.ride = order[other]
            if is_last:
                is_same_route = ride.route == next_ride.route and ride.mode == next_ride.mode
                found.link = WAY_BACK if has_stay or is_same_route else UNBROKEN
            else:
                found.link = LATER if abs(next_ride.tap_time - ride.tap_time) > STAY_S else SOON
        first = end

    for i, ride in enumerate(rides):
        if ride.traveller == COMPANION:
            neighbours[i] = neighbours[_holder_of(rides, i)]
    return neighbours


@kernel
def _holder_of(rides: np.ndarray, companion: int) -> int:
    """The card holder's ride that is nearest in time, on the same route."""
    ride, holder, nearest = rides[companion], companion, np.inf
    for step in (-1, 1):
        i = companion + step
        while 0 <= i < len(rides) and rides[i].rider_id == ride.rider_id:
            apart = abs(rides[i].tap_time - ride.tap_time)
            if apart >= nearest:
                break
            if rides[i].traveller == HOLDER and rides[i].route == ride.route:
                holder, nearest = i, apart
            i += step
    return holder
