"""When a vehicle reached and left each stop of the trips that it was followed along."""

import numpy as np

from pt_pipeline.arrays import Record, layout
from pt_pipeline.calibration.records import CALL, metres, seconds_from
from pt_pipeline.calibration.tracking import MAX_SILENCE_S
from pt_pipeline.kernels import kernel

PROGRESS = layout(time="f8", along="f8")
"""How far along its pattern a vehicle was at a time."""

MIN_TRIP_M = 200.0
MAX_STRAY_FIXES = 2
MISSED_S = 20.0
"""A stop that a diverted vehicle would have reached this long off its route was not served."""
WAITING_M = 150.0
"""A vehicle waits for its next trip up to this far from the first stop."""
TURN_M = 100.0
"""A vehicle that turns short this near a stop has served it."""


@kernel
def time_trips(
    fixes: np.ndarray, path: np.ndarray, slots: np.ndarray, calls: np.ndarray, speed: float, radius: float
) -> np.ndarray:
    """A visit to every stop that the path's trips pass, in order, and none overlapping another."""
    capacity = 0
    for placing in path:
        capacity += placing.begins_trip * (slots[placing.link].last - slots[placing.link].first + 1)
    visits, count = np.empty(capacity, CALL), 0

    start = 0
    for end in range(1, len(path) + 1):
        if end < len(path) and not path[end].begins_trip:
            continue
        trip, start = path[start:end], end
        if _metres_followed(trip) < MIN_TRIP_M:
            continue
        progress = _progress(fixes, trip, slots, speed, radius)
        slot, last = slots[trip[0].link].first, slots[trip[0].link].last
        while slot <= last and slots[slot].along < progress[0].along:
            slot += 1
        first_visit = count
        while slot <= last and slots[slot].along <= progress[-1].along:
            visits[count] = calls[slot]
            count, slot = count + 1, slot + 1
        if count > first_visit:
            _time_visits(visits[first_visit:count], progress, slots, speed)
            _measure_from_fixes(visits[first_visit:count], trip)
            _add_wait(visits[first_visit], slots[visits[first_visit].slot], fixes)
            if first_visit == 0 or not _runs_on(visits[first_visit - 1], visits[first_visit], slots):
                visits[first_visit].hop = np.nan

    for i in range(1, count):
        visits[i].arrival = max(visits[i].arrival, visits[i - 1].departure)
        visits[i].departure = max(visits[i].departure, visits[i].arrival)
    return visits[:count]


@kernel
def _progress(
    fixes: np.ndarray, trip: np.ndarray, slots: np.ndarray, speed: float, radius: float
) -> np.ndarray:
    """A trip's progress: never backwards, exactly at the stops that it was near, and out to its two ends."""
    progress = np.empty(len(trip) + 2, PROGRESS)
    highest, lowest = -np.inf, np.inf
    for i, placing in enumerate(trip):
        highest = max(highest, placing.along)
        progress[i + 1].time, progress[i + 1].along = placing.time, highest
    for i in range(len(trip) - 1, -1, -1):
        # Midway between the furthest so far and the least far from now on, which evens out noise.
        lowest = min(lowest, trip[i].along)
        along = (progress[i + 1].along + lowest) / 2
        behind, ahead = slots[trip[i].link].along, slots[trip[i].link + 1].along
        nearest = behind if along - behind < ahead - along else ahead
        progress[i + 1].along = nearest if abs(along - nearest) <= radius else along

    pace = (progress[-2].time - progress[1].time) / max(progress[-2].along - progress[1].along, 1.0)
    first, last = trip[0], trip[-1]
    progress[0], progress[-1] = progress[1], progress[-2]
    if first.fix > 0:
        terminus, turn = slots[slots[first.link].first], slots[first.link]
        _extend_to_turn(progress[0], fixes[first.fix - 1], terminus, turn, speed, pace)
    if last.fix + 1 < len(fixes):
        terminus, turn = slots[slots[last.link].last], slots[last.link + 1]
        _extend_to_turn(progress[-1], fixes[last.fix + 1], terminus, turn, speed, pace)
    return progress


@kernel
def _extend_to_turn(
    point: Record, outside: Record, terminus: Record, turn: Record, speed: float, pace: float
) -> None:
    """Move a trip's first or last point to the stop where it turned, if the fix outside the trip allows."""
    elapsed = outside.time - point.time
    to_terminus = abs(terminus.along - point.along) + metres(terminus, outside)
    if abs(elapsed) < MAX_SILENCE_S and to_terminus <= speed * abs(elapsed) + TURN_M:
        end = terminus
    elif metres(turn, outside) <= TURN_M and abs(turn.along - point.along) <= speed * abs(elapsed) + TURN_M:
        end = turn
    else:
        return
    rest = abs(end.along - point.along)
    point.time += elapsed * min(rest / max(rest + metres(end, outside), 1.0), rest * pace / abs(elapsed))
    point.along = end.along


@kernel
def _time_visits(visits: np.ndarray, progress: np.ndarray, slots: np.ndarray, speed: float) -> None:
    """Between two points of its progress the vehicle drives at `speed`, and spends spare time at stops."""
    low = high = 0
    for i in range(len(progress) - 1):
        here, there = progress[i], progress[i + 1]
        while low < len(visits) and slots[visits[low].slot].along < here.along:
            low += 1
        reached = high
        while high < len(visits) and slots[visits[high].slot].along <= there.along:
            high += 1
        distance, elapsed = max(there.along - here.along, 1e-3), there.time - here.time
        driving = min(distance / speed, elapsed)
        dwell = (elapsed - driving) / max(high - low, 1)
        for j in range(low, high):
            share = (slots[visits[j].slot].along - here.along) / distance
            arrival = here.time + driving * share + dwell * (j - low)
            if j >= reached:
                visits[j].arrival = arrival
            visits[j].departure = arrival + dwell


@kernel
def _measure_from_fixes(visits: np.ndarray, trip: np.ndarray) -> None:
    """How far each visit is from a fix on the trip: infinitely, for a stop that a diversion missed."""
    i = 0
    for visit in visits:
        while i + 1 < len(trip) and trip[i + 1].time <= visit.departure:
            i += 1
        before, after = trip[i], trip[min(i + 1, len(trip) - 1)]
        visit.from_fix_s = min(seconds_from(visit, before.time), seconds_from(visit, after.time))
        if visit.from_fix_s > MISSED_S and _is_diversion(before, after):
            visit.from_fix_s = np.inf


@kernel
def _metres_followed(trip: np.ndarray) -> float:
    followed = 0.0
    for i in range(1, len(trip)):
        followed += 0 if _is_diversion(trip[i - 1], trip[i]) else trip[i].furthest - trip[i - 1].furthest
    return followed


@kernel
def _is_diversion(before: Record, after: Record) -> bool:
    """Whether the vehicle was seen elsewhere between two placings, rather than not seen at all."""
    return after.fix - before.fix > MAX_STRAY_FIXES + 1


@kernel
def _add_wait(visit: Record, stop: Record, fixes: np.ndarray) -> None:
    """Begin the visit to a terminus when the vehicle came to wait there."""
    if visit.slot == stop.first:
        for fix in fixes[::-1]:
            if fix.time < visit.arrival:
                if metres(fix, stop) > WAITING_M or visit.arrival - fix.time > MAX_SILENCE_S:
                    return
                visit.arrival = fix.time


@kernel
def _runs_on(last: Record, first: Record, slots: np.ndarray) -> bool:
    """Whether one trip round a loop runs into the next, so that riders may stay on board."""
    is_next_lap = slots[last.slot].first == first.slot and last.stop == first.stop
    return is_next_lap and first.arrival - last.departure < MAX_SILENCE_S
