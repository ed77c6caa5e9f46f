"""Arrows between zones over the network's stops, drawn in the page's own pixels."""

from typing import Any

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.report.map_frame import Frame
from pt_pipeline.report.style import BLUE, INK, MUTED, SHADE, Row, map_name
from pt_pipeline.report.theme import WIDE, plot

KEY_WIDTH = 250
WIDTH, HEIGHT, MARGIN = WIDE - KEY_WIDTH, 540, 45
WIDEST_ARROW = 10
BADGE_RADIUS = 10
LETTERS = "ABCDEFGHJKLMNPQRSTUV"


def draw_flows(db: DuckDBPyConnection, flows: list[Row]) -> alt.LayerChart:
    """`flows` have coordinates and names, and the largest is first."""
    ends = [
        (flow[f"{end}_lat"], flow[f"{end}_lon"], flow[f"{end}_zone_name"])
        for flow in flows
        for end in ("work", "home")
    ]
    frame = Frame.around([lat for lat, _, _ in ends], [lon for _, lon, _ in ends], WIDTH, HEIGHT, MARGIN)
    zones = {frame.point(lat, lon): name for lat, lon, name in ends}
    arrows = [_arrow(frame, flow, flows[0]["commuters"]) for flow in reversed(flows)]
    stops = {"type": "Feature", "geometry": {"type": "MultiPoint", "coordinates": frame.stops(db)}}
    badges = _badges(zones)
    key = [badge | {"x": WIDTH + 26, "y": 12 + 26 * line} for line, badge in enumerate(badges)]
    return alt.LayerChart(
        layer=[
            _shapes([_polygon([0, WIDTH, WIDTH + HEIGHT * 1j, HEIGHT * 1j])], color=SHADE, aria=False),
            _shapes([stops], color=MUTED, opacity=0.5, aria=False),
            _shapes(arrows, color=BLUE, opacity=0.72, stroke="white", strokeWidth=0.6).encode(
                description="properties.about:N"
            ),
            _at(badges + key)
            .mark_circle(color=INK, size=4 * BADGE_RADIUS**2, opacity=1)
            .encode(description="name:N"),
            _at(badges + key).mark_text(color="white", fontWeight="bold", dy=1).encode(text="letter:N"),
            _at(key).mark_text(align="left", dx=18, dy=1, fontSize=13).encode(text="name:N"),
            *_scale_bar(frame),
        ],
        projection=alt.Projection(type="identity", scale=1, translate=[0, 0], pointRadius=1.8),
        width=WIDE - 8,
        height=HEIGHT,
    )


def _arrow(frame: Frame, flow: Row, most_commuters: int) -> Row:
    home, work = (frame.point(flow[f"{end}_lat"], flow[f"{end}_lon"]) for end in ("home", "work"))
    outline = _arrow_outline(home, work, max(1.5, WIDEST_ARROW * flow["commuters"] / most_commuters))
    about = "{home_zone_name} to {work_zone_name}: about {commuters:,} commuters".format(**flow)
    return _polygon(outline) | {"properties": {"about": about}}


def _arrow_outline(start: complex, end: complex, width: float) -> list[complex]:
    """Bent to one side, so that the two directions between a pair of zones stay apart."""
    bend = (start + end) / 2 + (end - start) * 0.14j

    def along(t: float, aside: float) -> complex:
        heading = (1 - t) * (bend - start) + t * (end - bend)
        return (
            (1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end + aside * 1j * heading / abs(heading)
        )

    length = abs(end - start)
    tip = 1 - min((BADGE_RADIUS + 2) / length, 0.3)
    neck = tip - min((7 + width) / length, 0.4)
    shaft = [neck * step / 12 for step in range(13)]
    barb = width / 2 + 3.5
    return [
        *(along(t, width / 2) for t in shaft),
        along(neck, barb),
        along(tip, 0),
        along(neck, -barb),
        *(along(t, -width / 2) for t in reversed(shaft)),
    ]


def _badges(zones: dict[complex, str]) -> list[Row]:
    """A letter for each zone of the largest flows, as far as they fit without touching."""
    apart: list[complex] = []
    for point in zones:
        if all(abs(point - other) > 2 * BADGE_RADIUS for other in apart):
            apart.append(point)
    return [
        {"x": point.real, "y": point.imag, "letter": letter, "name": map_name(zones[point], 30)}
        for letter, point in zip(LETTERS, apart, strict=False)
    ]


def _scale_bar(frame: Frame) -> list[alt.Chart]:
    km = frame.scale_km
    ends: list[Row] = [{"x": 20, "y": HEIGHT - 20}, {"x": 20 + km * frame.pixels_per_km, "y": HEIGHT - 20}]
    return [
        _at(ends).mark_line(color=INK, strokeWidth=2, aria=False),
        _at(ends[:1]).mark_text(text=f"{km} km", align="left", dy=-10),
    ]


def _polygon(corners: list[complex]) -> Row:
    ring = [[corner.real, corner.imag] for corner in [*corners, corners[0]]]
    return {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [ring]}}


def _shapes(features: list[Row], **style: Any) -> alt.Chart:
    return plot(features).mark_geoshape(**style)


def _at(points: list[Row]) -> alt.Chart:
    return plot(points).encode(longitude="x:Q", latitude="y:Q")
