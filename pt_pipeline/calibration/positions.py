"""Stops found by position alone: for a vehicle on no known stop order, and for a tap with coordinates."""

import numpy as np

from pt_pipeline.arrays import UNKNOWN
from pt_pipeline.calibration.grid import Grid, index_segments, items_near
from pt_pipeline.calibration.network import STOP
from pt_pipeline.calibration.records import CALL, KERB_M, TOP_SPEED_M_S, metres
from pt_pipeline.kernels import kernel

SAMPLE_S = 3.0


def index_stops(stops: np.ndarray, radius: float) -> Grid:
    """The stops that have a position, but not a station whose platforms have their own."""
    is_candidate = ~np.isnan(stops["x"])
    is_candidate[stops["parent"][is_candidate & (stops["parent"] != np.arange(len(stops)))]] = False
    [codes] = np.nonzero(is_candidate)
    return index_segments(codes, stops[codes], stops[codes], radius)


@kernel
def visits_by_position(
    fixes: np.ndarray, stops: np.ndarray, nearby: Grid, radius: float, max_from_fix_s: float
) -> np.ndarray:
    """A visit for each time that the line through the fixes comes near a stop."""
    starts, items = nearby
    visits = np.empty(int((fixes[-1].time - fixes[0].time) / SAMPLE_S) + len(fixes), CALL)
    point = np.empty(1, STOP)[0]
    count, lead = 0, 0.0
    for i in range(len(fixes) - 1):
        here, there = fixes[i], fixes[i + 1]
        elapsed = there.time - here.time
        # With no stop order, nothing says which way the vehicle went during a gap or a leap.
        if elapsed > max_from_fix_s or metres(here, there) > TOP_SPEED_M_S * elapsed:
            continue
        samples = max(int(elapsed / SAMPLE_S), 1)
        for sample in range(samples):
            share = sample / samples
            point.x, point.y = here.x + share * (there.x - here.x), here.y + share * (there.y - here.y)
            stop, distance = UNKNOWN, radius
            low, high = items_near(starts, point)
            for item in range(low, high):
                if metres(point, stops[items[item]]) < distance:
                    stop, distance = items[item], metres(point, stops[items[item]])
            if stop == UNKNOWN:
                continue

            time, from_fix_s = here.time + share * elapsed, min(share, 1 - share) * elapsed
            hop = metres(stops[visits[count - 1].stop], stops[stop]) if count else np.nan
            if not (hop <= KERB_M and time - visits[count - 1].departure <= max_from_fix_s):
                visit = visits[count]
                visit.stop, visit.slot, visit.hop, visit.arrival, visit.from_fix_s = (
                    stop,
                    UNKNOWN,
                    hop,
                    time,
                    from_fix_s,
                )
                count, lead = count + 1, 0.0
            # Of two kerbs, the visit goes to the one that the vehicle was nearer for longer.
            visit = visits[count - 1]
            lead += 1 if stop == visit.stop else -1
            if lead < 0:
                visit.stop, lead = stop, -lead
            visit.departure, visit.from_fix_s = time, min(visit.from_fix_s, from_fix_s)
    return visits[:count].copy()
