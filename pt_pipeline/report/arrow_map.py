"""Arrows between zones over the network's stops, drawn in the page's own pixels so that no tiles are needed.

Points are complex numbers, x + yj, with y growing down the page.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.report.style import BLUE, GREY, INK, SHADE, Row, shortened, text_width
from pt_pipeline.report.theme import WIDE, plot

WIDTH, HEIGHT, MARGIN = WIDE - 8, 560, 60
KM_PER_DEGREE = 111.195
MIN_SPAN_KM = 4
STOP_SPACING = 6
"""Pixels. Stops are thinned to this, so that the map's size does not grow with the network's."""
WIDEST_ARROW = 11
LABELS_SHOWN = 16


@dataclass(frozen=True)
class Frame:
    lat: float
    lon: float
    pixels_per_km: float

    @classmethod
    def around(cls, lats: list[float], lons: list[float]) -> Self:
        lat, lon = (min(lats) + max(lats)) / 2, (min(lons) + max(lons)) / 2
        tall = max((max(lats) - min(lats)) * KM_PER_DEGREE, MIN_SPAN_KM)
        broad = max((max(lons) - min(lons)) * KM_PER_DEGREE * math.cos(math.radians(lat)), MIN_SPAN_KM)
        return cls(lat, lon, min((WIDTH - 2 * MARGIN) / broad, (HEIGHT - 2 * MARGIN) / tall))

    def point(self, lat: float, lon: float) -> complex:
        degrees = complex((lon - self.lon) * math.cos(math.radians(self.lat)), self.lat - lat)
        return complex(WIDTH, HEIGHT) / 2 + degrees * KM_PER_DEGREE * self.pixels_per_km


def draw_flows(db: DuckDBPyConnection, flows: list[Row]) -> alt.LayerChart:
    """`flows` have coordinates and names, and the largest is first."""
    ends = [
        (flow[f"{end}_lat"], flow[f"{end}_lon"], flow[f"{end}_name"])
        for flow in flows
        for end in ("work", "home")
    ]
    frame = Frame.around([lat for lat, _, _ in ends], [lon for _, lon, _ in ends])
    zones = {frame.point(lat, lon): name for lat, lon, name in ends}
    arrows = [_arrow(frame, flow, flows[0]["commuters"]) for flow in reversed(flows)]
    labels = _labels(zones)
    return alt.LayerChart(
        layer=[
            _shapes([_stops(db, frame)], color=GREY, aria=False),
            _shapes(arrows, color=BLUE, opacity=0.72, stroke="white", strokeWidth=0.6).encode(
                description="properties.about:N"
            ),
            _at(labels).mark_circle(color=INK, size=34, opacity=1, aria=False),
            _at(labels)
            .mark_text(dy=-13, fontWeight="bold", stroke=SHADE, strokeWidth=4, strokeJoin="round")
            .encode(text="name:N"),
            _at(labels).mark_text(dy=-13, fontWeight="bold").encode(text="name:N"),
            *_scale_bar(frame),
        ],
        projection=alt.Projection(type="identity", scale=1, translate=[0, 0], pointRadius=1.6),
        view=alt.ViewBackground(fill=SHADE, cornerRadius=8),
        width=WIDTH,
        height=HEIGHT,
    )


def _stops(db: DuckDBPyConnection, frame: Frame) -> Row:
    stops = db.sql(
        "select distinct lat, lon from stops where lat is not null and lon is not null order by all"
    )
    points = (frame.point(lat, lon) for lat, lon in stops.fetchall())
    thinned = {
        (point.real // STOP_SPACING, point.imag // STOP_SPACING): [round(point.real), round(point.imag)]
        for point in points
        if 2 < point.real < WIDTH - 2 and 2 < point.imag < HEIGHT - 2
    }
    return {"type": "Feature", "geometry": {"type": "MultiPoint", "coordinates": list(thinned.values())}}


def _arrow(frame: Frame, flow: Row, most_commuters: int) -> Row:
    home, work = (frame.point(flow[f"{end}_lat"], flow[f"{end}_lon"]) for end in ("home", "work"))
    outline = _arrow_outline(home, work, max(1.2, WIDEST_ARROW * flow["commuters"] / most_commuters))
    return {
        "type": "Feature",
        "geometry": {"type": "Polygon", "coordinates": [[[point.real, point.imag] for point in outline]]},
        "properties": {"about": "{home_name} to {work_name}: {commuters:,} commuters".format(**flow)},
    }


def _arrow_outline(start: complex, end: complex, width: float) -> list[complex]:
    """Bent to one side, so that the two directions between a pair of zones stay apart."""
    bend = (start + end) / 2 + (end - start) * 0.14j

    def along(t: float, aside: float) -> complex:
        heading = (1 - t) * (bend - start) + t * (end - bend)
        return (
            (1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end + aside * 1j * heading / abs(heading)
        )

    length = abs(end - start)
    tip = 1 - min(7 / length, 0.2)
    neck = tip - min((7 + width) / length, 0.4)
    shaft = [neck * step / 12 for step in range(13)]
    barb = width / 2 + 3.5
    return [
        *(along(t, width / 2) for t in shaft),
        along(neck, barb),
        along(tip, 0),
        along(neck, -barb),
        *(along(t, -width / 2) for t in reversed(shaft)),
        along(0, width / 2),
    ]


def _labels(zones: dict[complex, str]) -> list[Row]:
    """The names of the zones of the largest flows, as far as they fit without touching."""
    labels: list[Row] = []
    for point, full_name in zones.items():
        name = shortened(full_name, 22)
        reach = 3.6 * text_width(name) + 3
        if all(
            abs(point.imag - other["y"]) > 18 or abs(point.real - other["x"]) > reach + other["reach"]
            for other in labels
        ):
            labels.append({"x": point.real, "y": point.imag, "name": name, "reach": reach})
    return labels[:LABELS_SHOWN]


def _scale_bar(frame: Frame) -> list[alt.Chart]:
    km = max(km for km in (0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500) if km * frame.pixels_per_km < 130)
    ends = [{"x": 20, "y": HEIGHT - 20}, {"x": 20 + km * frame.pixels_per_km, "y": HEIGHT - 20}]
    return [
        _at(ends).mark_line(color=INK, strokeWidth=2, aria=False),
        _at(ends[:1]).mark_text(text=f"{km} km", align="left", dy=-10),
    ]


def _shapes(features: list[Row], **style: Any) -> alt.Chart:
    return plot(features).mark_geoshape(**style)


def _at(points: list[Row]) -> alt.Chart:
    return plot(points).encode(longitude="x:Q", latitude="y:Q")
