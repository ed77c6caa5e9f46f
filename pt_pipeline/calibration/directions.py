"""The direction of a ride that could not be followed from one end to the other."""

import numpy as np

from pt_pipeline.arrays import UNKNOWN
from pt_pipeline.calibration.network import Network
from pt_pipeline.kernels import kernel


@kernel
def direct_by_one_end(
    rides: np.ndarray, ends: np.ndarray, way: int, visits: np.ndarray, network: Network
) -> None:
    """Give a ride with no direction yet that of its visit, or the only one in which its stop is served.

    A terminus says nothing: its visit may belong to the trip before, and no ride leads on from it.
    """
    slots = network.slots
    for ride, end in zip(rides, ends):  # noqa: B905 (Numba's zip takes no `strict`)
        if ride.direction != UNKNOWN or end.stop == UNKNOWN or ride.is_gated:
            continue
        slot = UNKNOWN if end.visit == UNKNOWN else visits[end.visit].slot
        if slot != UNKNOWN and _leads_on(slots, slot, way):
            ride.direction = slots[slot].direction
        elif ride.route != UNKNOWN and end.other_kerb == UNKNOWN:
            route = network.routes[ride.route]
            for slot in network.stop_slots[network.stop_starts[end.stop] : network.stop_starts[end.stop + 1]]:
                if route.first <= slot <= route.last and _leads_on(slots, slot, way):
                    if ride.direction != UNKNOWN and ride.direction != slots[slot].direction:
                        ride.direction = UNKNOWN
                        break
                    ride.direction = slots[slot].direction


@kernel
def _leads_on(slots: np.ndarray, slot: int, way: int) -> bool:
    return slots[slot].first <= slot + way <= slots[slot].last
