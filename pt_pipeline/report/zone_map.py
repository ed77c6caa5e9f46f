"""A figure by zone, as coloured outlines or, for zones that have none, as discs over the network's stops.

The template draws it, since Vega would take seconds and megabytes for a few thousand outlines.
"""

import bisect
import math
from itertools import pairwise

import numpy as np
import shapely
from duckdb import DuckDBPyConnection

from pt_pipeline.report.map_frame import Frame
from pt_pipeline.report.style import Row, map_name, shortened, text_width

WIDTH, HEIGHT, MARGIN = 880, 760, 36
"""In half pixels, so that whole numbers are fine enough."""
BLUES = ("#d3e5f3", "#9cc7e4", "#5ba3d0", "#2678b2", "#0b4a80")
ORANGES = ("#fde5c3", "#fbc27f", "#f29640", "#d55e00", "#8f3a00")
LARGEST_RADIUS, SMALLEST_RADIUS = 30, 4
LABELS, LETTER_WIDTH, LINE_HEIGHT = 7, 13, 34
OUTLYING_SHARE = 0.005
"""A few far places, or wrong coordinates, must not shrink the city to a dot."""


def draw_zones(
    db: DuckDBPyConnection, zones: list[Row], value: str, size: str, unit: str, palette: tuple[str, ...]
) -> Row | None:
    """Colour shows each zone's `value`, and a disc's area its `size`, by which `zones` are in order."""
    centres = db.sql("select distinct zone, zone_lat, zone_lon from stop_zones where zone_lat is not null")
    places = {zone: (lat, lon) for zone, lat, lon in centres.fetchall()}
    zones = [zone for zone in zones if zone["zone"] in places and zone[value] is not None]
    if len(zones) < 2:
        return None
    outlines = {
        zone: shapely.from_geojson(geometry)
        for zone, geometry in db.sql("select zone, geometry from zones order by zone").fetchall()
    }
    frame = _frame([(places[zone["zone"]], outlines.get(zone["zone"]), zone[size]) for zone in zones])
    paths = dict(zip(outlines, _paths(frame, list(outlines.values())), strict=True))
    limits = _limits([round(zone[value]) for zone in zones], len(palette))
    colours = [palette[round(step)] for step in np.linspace(len(palette) - 1, 0, len(limits) + 1)][::-1]
    radius = min(LARGEST_RADIUS, WIDTH / 3 / math.sqrt(len(zones)))
    marks = [
        {
            "name": zone["zone_name"],
            "about": f"{shortened(zone['zone_name'], 60)}: {zone[value]:,.0f} {unit}",
            "colour": colours[bisect.bisect(limits, round(zone[value]))],
            "path": paths.pop(zone["zone"], None),
            "at": at,
            "radius": round(max(SMALLEST_RADIUS, radius * math.sqrt(zone[size] / (zones[0][size] or 1)))),
        }
        for zone in zones
        if frame.holds(at := frame.point(*places[zone["zone"]]))
    ]
    return {
        "frame": frame,
        "blank": "".join(paths.values()),
        "stops": "" if outlines else "".join(f"M{x} {y}h0" for x, y in frame.stops(db)),
        "marks": marks,
        "labels": _labels(marks),
        "key": list(zip(colours, _ranges(limits, unit), strict=True)),
        "outside": len(zones) - len(marks),
    }


def _frame(zones: list[tuple[tuple[float, float], shapely.Geometry | None, float]]) -> Frame:
    """Around the zones that have outlines or, if none has, around nearly all of the riders."""
    if outlines := [outline for _, outline, _ in zones if outline]:
        west, south, east, north = shapely.total_bounds(outlines)
        return Frame.around([south, north], [west, east], WIDTH, HEIGHT, MARGIN // 2)
    lats, lons = np.quantile(
        [place for place, _, _ in zones],
        [OUTLYING_SHARE, 1 - OUTLYING_SHARE],
        axis=0,
        weights=[size + 1 for _, _, size in zones],
        method="inverted_cdf",
    ).T
    return Frame.around(list(lats), list(lons), WIDTH, HEIGHT, MARGIN)


def _paths(frame: Frame, outlines: list[shapely.Geometry]) -> list[str]:
    """SVG paths with no more detail than can be seen."""

    def in_pixels(corners: np.ndarray) -> np.ndarray:
        points = frame.point(corners[:, 1], corners[:, 0])
        return np.column_stack([points.real, points.imag])

    def path(ring: shapely.Geometry) -> str:
        steps = np.diff(shapely.get_coordinates(ring).round().astype(int)[:-1], axis=0, prepend=0)
        moves = [f"{x} {y}" for x, y in steps[1:].tolist() if x or y]
        return f"M{steps[0, 0]} {steps[0, 1]}l{' '.join(moves)}z".replace(" -", "-") * (len(moves) > 1)

    shapes = shapely.simplify(shapely.transform(np.array(outlines, object), in_pixels), 1)
    is_seen = shapely.intersects(shapely.envelope(shapes), shapely.box(0, 0, WIDTH, HEIGHT))
    return [
        "".join(map(path, shapely.get_rings(shapely.get_parts(shape)))) if seen else ""
        for shape, seen in zip(shapes, is_seen, strict=True)
    ]


def _limits(values: list[int], classes: int) -> list[int]:
    """Round numbers at which a new colour begins, with about as many zones in each."""
    quantiles = np.quantile(values, np.arange(1, classes) / classes)
    limits = {round(float(f"{limit:.2g}")) for limit in quantiles}
    return sorted(limit for limit in limits if min(values) < limit <= max(values))


def _ranges(limits: list[int], unit: str) -> list[str]:
    if not limits:
        return [f"About the same number of {unit}"]
    between = (f"{low:,}" + f"–{high - 1:,}" * (high - 1 > low) for low, high in pairwise(limits))
    return [f"Under {limits[0]:,}", *between, f"{limits[-1]:,} or more"]


def _labels(marks: list[Row]) -> list[Row]:
    """The names of the largest zones, as far as they fit without touching."""
    labels: list[Row] = []
    for mark in marks[: 3 * LABELS]:
        text = map_name(mark["name"], 26)
        half = LETTER_WIDTH * text_width(text) / 2
        x = min(max(mark["at"].real, half), WIDTH - half)
        y = max(mark["at"].imag + (8 if mark["path"] else -mark["radius"] - 6), LINE_HEIGHT)
        if all(abs(x - one["x"]) > half + one["half"] or abs(y - one["y"]) > LINE_HEIGHT for one in labels):
            labels.append({"text": text, "x": round(x), "y": round(y), "half": half})
    return labels[:LABELS]
