"""Following a vehicle along the network's stop orders.

A fix may lie on any link near it, a link being the straight line from one slot to the next. Each way of
explaining the day's fixes as trips earns a score: points for every stretch driven along a link, less
penalties for moving unlike the pattern and for beginning or ending a trip. Dynamic programming finds the
best. Leaving a fix out earns and costs nothing, which is what becomes of strays, diversions and depot runs.
"""

import math

import numpy as np

from pt_pipeline.arrays import UNKNOWN, Record, layout
from pt_pipeline.calibration.grid import Grid, index_segments, items_near
from pt_pipeline.calibration.network import has_order
from pt_pipeline.calibration.records import TOP_SPEED_M_S, metres
from pt_pipeline.kernels import kernel

PLACING = layout(
    score="f8",
    along="f8",
    furthest="f8",  # so that a slow drift against the pattern adds up
    time="f4",
    x="f4",
    y="f4",
    fix="i4",
    link="i4",
    parent="i4",
    begins_trip="?",
)
"""A fix placed on a link, at the end of the best explanation that puts it there."""

POINT_M = 100.0
"""The distance driven for one point."""
NOISE_M = 40.0
WALKING_M_S = 1.2
TRIP_PENALTY = 1.0
MID_ROUTE_PENALTY = 2.0
"""For beginning or ending a trip away from the terminus, as a short turn does."""
TERMINUS_M = 400.0
MAX_SILENCE_S = 1800.0
"""A trip does not outlast this long without a fix on it."""
MAX_LINK_M = 100_000.0
"""A longer link comes of a misplaced stop."""
LINKS_BACK = 4
"""A placing may follow the best on each of this many links up to its own, or the best on its pattern."""
SPEED_OVER_S = 20.0
"""Over less time than this, noise passes for speed."""


def index_links(slots: np.ndarray) -> Grid:
    lengths = np.diff(slots["along"], append=np.inf)
    [links] = np.nonzero(
        (slots["lap"] == 0) & (np.arange(len(slots)) < slots["last"]) & (lengths < MAX_LINK_M)
    )
    return index_segments(links, slots[links], slots[links + 1], _reach.py_func(lengths[links]))


@kernel
def _reach(length: float) -> float:
    """How far the road may stray from a link, since it bends between stops."""
    return np.minimum(60 + 0.4 * length, 1500.0)


@kernel
def borrow_routes(fixes: np.ndarray, taps: np.ndarray, margin: float) -> None:
    """Give a fix with no route that of the taps around it, if they agree for `margin` seconds either side."""
    i = first = 0
    for last in range(len(taps)):
        if (
            taps[last].route != taps[first].route
            or taps[last].time - taps[max(last - 1, 0)].time > MAX_SILENCE_S
        ):
            first = last
        while i < len(fixes) and fixes[i].time <= taps[last].time - margin:
            if fixes[i].route == UNKNOWN and fixes[i].time >= taps[first].time + margin:
                fixes[i].route = taps[first].route
            i += 1


@kernel
def follow(fixes: np.ndarray, slots: np.ndarray, routes: np.ndarray, links: Grid) -> np.ndarray:
    """The placings, in time order, of the fixes that lie on trips."""
    placings = _candidates(fixes, slots, routes, links)
    best_on_link = np.full(len(slots), UNKNOWN, np.int32)
    best_on_pattern = np.full(len(slots), UNKNOWN, np.int32)
    best, best_score, settled = UNKNOWN, 0.0, 0

    for i, placing in enumerate(placings):
        link, first = placing.link, slots[placing.link].first
        score = best_score - TRIP_PENALTY - _mid_route_penalty(placing.along - slots[first].along)
        placing.parent, placing.furthest, placing.begins_trip = best, placing.along, True
        for back in range(-1, min(LINKS_BACK, link - first + 1)):
            before = best_on_pattern[first] if back < 0 else best_on_link[link - back]
            if before != UNKNOWN and placings[before].score > score and placings[before].link <= link:
                carried_on = placings[before].score - _move_penalty(placings[before], placing)
                if carried_on > score:
                    score, placing.parent, placing.begins_trip = carried_on, before, False
                    placing.furthest = max(placing.along, placings[before].furthest)
        placing.score += score

        # A fix's placings become parents only once all of them are scored.
        while settled <= i and (i + 1 == len(placings) or placings[i + 1].fix != placing.fix):
            new, slot = placings[settled], slots[placings[settled].link]
            if best_on_link[new.link] == UNKNOWN or _outranks(new, placings[best_on_link[new.link]]):
                best_on_link[new.link] = settled
            if best_on_pattern[slot.first] == UNKNOWN or _outranks(
                new, placings[best_on_pattern[slot.first]]
            ):
                best_on_pattern[slot.first] = settled
            ended = new.score - _mid_route_penalty(slots[slot.last].along - new.along)
            if ended > best_score:
                best, best_score = settled, ended
            settled += 1
    return _trace_back(placings, best, len(fixes))


@kernel
def _candidates(fixes: np.ndarray, slots: np.ndarray, routes: np.ndarray, links: Grid) -> np.ndarray:
    """Each fix on each link in reach, with the points that it earns. A known route narrows the search."""
    starts, items = links
    capacity = 0
    for fix in fixes:
        low, high = items_near(starts, fix)
        capacity += high - low
    placings, count, earlier = np.empty(capacity, PLACING), 0, 0

    for i, fix in enumerate(fixes):
        while earlier + 1 < i and fix.time - fixes[earlier + 1].time >= SPEED_OVER_S:
            earlier += 1
        points = _points_at_stake(fixes[earlier], fixes[max(i - 1, 0)], fix)
        route = routes[fix.route] if has_order(routes[fix.route]) else routes[UNKNOWN]
        low, high = items_near(starts, fix)
        for item in range(low, high):
            link = items[item]
            if route.first <= link <= route.last:
                along, fit = _project(fix, slots[link], slots[link + 1])
                placing = placings[count]
                placing.fix, placing.time, placing.x, placing.y = i, fix.time, fix.x, fix.y
                placing.link, placing.along, placing.score = link, along, points * fit
                count += fit > 0
    return placings[:count]


@kernel
def _trace_back(placings: np.ndarray, last: int, fixes: int) -> np.ndarray:
    path, start = np.empty(fixes, PLACING), fixes
    while last != UNKNOWN:
        start -= 1
        path[start], last = placings[last], placings[last].parent
    return path[start:]


@kernel
def _outranks(placing: Record, rival: Record) -> bool:
    return placing.score > rival.score or placing.time - rival.time > MAX_SILENCE_S


@kernel
def _points_at_stake(earlier: Record, previous: Record, fix: Record) -> float:
    """Points for the drive since the previous fix. Standing earns a trifle: enough to stay in a trip."""
    speed = metres(earlier, fix) / max(fix.time - earlier.time, 1.0)
    return max(min(speed, 15.0) - WALKING_M_S, 0.05) * min(fix.time - previous.time + 0.1, 60.0) / POINT_M


@kernel
def _project(fix: Record, start: Record, end: Record) -> tuple[float, float]:
    """How far along the patterns a link puts a fix, and how well it fits there: 0 if out of reach."""
    length = end.along - start.along
    east, north = end.x - start.x, end.y - start.y
    share = min(max(((fix.x - start.x) * east + (fix.y - start.y) * north) / max(length**2, 1.0), 0.0), 1.0)
    aside = math.sqrt((fix.x - start.x - share * east) ** 2 + (fix.y - start.y - share * north) ** 2)
    if aside > _reach(length):
        return 0.0, 0.0
    # Where an express and a stopping route share a street, being at the stops speaks for the stopping one.
    at_stop = min(share, 1 - share) * length + aside < NOISE_M
    return start.along + share * length, 0.3 + 0.7 / (1 + (aside / NOISE_M) ** 2) + 0.2 * at_stop


@kernel
def _move_penalty(previous: Record, placing: Record) -> float:
    """For going backwards along the pattern, or further or less far along it than over the ground."""
    elapsed, progress = placing.time - previous.time, placing.along - previous.along
    if elapsed > MAX_SILENCE_S or progress > TOP_SPEED_M_S * elapsed + POINT_M:
        return np.inf
    backwards = max(previous.furthest - placing.along - NOISE_M, 0.0)
    mismatch = max(abs(progress - metres(previous, placing)) - NOISE_M, 0.0)
    return backwards / POINT_M + mismatch / (POINT_M + 5 * elapsed)


@kernel
def _mid_route_penalty(metres_from_terminus: float) -> float:
    return MID_ROUTE_PENALTY * min(metres_from_terminus / TERMINUS_M, 1.0)
