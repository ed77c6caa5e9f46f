"""A small town whose stops lie at round distances, and rides through it written as `"A 08:00"`."""

from datetime import datetime, timedelta

from pt_pipeline.geometry import METRES_PER_DEGREE
from pt_pipeline_tests.support import DAY

# Metres east and north. A2 is across the street from A, and B2 a short walk from B.
POSITIONS = {
    "A": (0, 0),
    "A2": (100, 0),
    "B": (0, 3000),
    "B2": (300, 3000),
    "B3": (900, 3000),
    "C": (4000, 3000),
    "D": (4000, 0),
    "E": (9000, 9000),
}


def stop(stop_id, east, north, **more):
    """On the equator, where a degree is as long in both directions."""
    return {"stop_id": stop_id, "lat": north / METRES_PER_DEGREE, "lon": east / METRES_PER_DEGREE, **more}


STOP_ROWS = [
    *(stop(name, *position) for name, position in POSITIONS.items()),
    stop("C-north", 4000, 3050, parent_station="C"),
]


def when_and_where(text, day=DAY):
    """`"A 08:00"`, `"A"`, `"? 08:00"` or `""`. Hours past 24 run into the next date."""
    name, _, clock = text.partition(" ")
    hours, _, minutes = clock.partition(":")
    midnight = datetime.combine(day, datetime.min.time())
    time = midnight + timedelta(hours=int(hours), minutes=int(minutes)) if clock else None
    return time, None if name in ("", "?") else name


def bus(route, board, alight="", **more):
    board_time, board_stop = when_and_where(board)
    alight_time, alight_stop = when_and_where(alight)
    return {
        "rider_id": 1,
        "card_type": "adult",
        "mode": "bus",
        "route_id": route,
        "tap_time": board_time or alight_time,
        "board_time": board_time,
        "board_stop": board_stop,
        "alight_time": alight_time,
        "alight_stop": alight_stop,
        "alight_source": "recorded" if alight_stop else "missing",
        **more,
    }


def metro(board, alight="", **more):
    return bus(None, board, alight, mode="metro", **more)
