"""The look that every chart shares, and how a chart becomes a picture."""

import re
from typing import Any
from xml.etree import ElementTree

import altair as alt
import vl_convert

from pt_pipeline.disk import short_hash
from pt_pipeline.report.style import FONT, GRID, INK, MUTED, Row, printable

WIDE, HALF = 920, 440
"""Pixels across the page, and across one of its two columns."""
BAR_STEP = 27

CONFIG = {
    "font": FONT,
    "padding": {"left": 1, "right": 6, "top": 4, "bottom": 2},
    "view": {"stroke": None},
    "axis": {
        "domain": False,
        "ticks": False,
        "gridColor": GRID,
        "labelColor": MUTED,
        "labelFontSize": 12,
        "labelPadding": 6,
        "labelLimit": 0,  # Vega fails when it cuts an emoji in two, so long labels are `shortened` first
        "titleColor": MUTED,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 8,
    },
    "axisBand": {"labelColor": INK},
    "axisX": {"labelAngle": 0},
    "axisQuantitative": {"tickCount": 5},
    "legend": {
        "orient": "top",
        "title": None,
        "labelColor": INK,
        "labelFontSize": 12,
        "offset": 10,
        "symbolOpacity": 1,
    },
    "header": {
        "title": None,
        "labelAnchor": "start",
        "labelColor": INK,
        "labelFontSize": 13,
        "labelFontWeight": "bold",
    },
    "title": {
        "anchor": "start",
        "frame": "group",
        "offset": 8,
        "color": INK,
        "fontSize": 13,
        "subtitleColor": MUTED,
        "subtitleFontSize": 12,
    },
    "text": {"color": INK, "fontSize": 12},
}
SHORT_NUMBERS = "format(datum.value, '~s')"
"""An axis's labels as 0, 500, 1k."""
SVG = "http://www.w3.org/2000/svg"


def plot(rows: list[Row], **properties: Any) -> alt.Chart:
    """A chart of a few aggregated rows."""
    return alt.Chart({"values": rows}, **properties)


def sized(chart: Any, width: int, height: int) -> alt.TopLevelMixin:
    """The chart at `width` pixels, labels included, with a plot that is `height` pixels tall."""
    return chart.properties(
        width=width, height=height, autosize=alt.AutoSizeParams(type="fit-x", contains="padding")
    )


def columns_for(panels: int) -> int:
    """At most three across, but four make a square."""
    return 2 if panels == 4 else min(panels, 3)


def colours(field: str, palette: dict[str, str], rows: list[Row]) -> alt.Color:
    """Colour by `field`, with a legend of only the values that the rows have, in the palette's order."""
    used = {name: colour for name, colour in palette.items() if any(row[field] == name for row in rows)}
    return alt.Color(f"{field}:N").scale(domain=list(used), range=list(used.values()))


def labelled_bars(rows: list[Row], colour: Any) -> alt.LayerChart:
    """A bar for each row, in order: its `name`, a length of `value`, and its `label` at the end."""
    base = plot(rows).encode(
        alt.X("value:Q").axis(None), alt.Y("name:N", title=None, sort=None), description="label:N"
    )
    return alt.LayerChart(
        layer=[
            base.mark_bar(height=18, cornerRadiusEnd=2).encode(color=colour),
            base.mark_text(align="left", dx=6).encode(text="label:N"),
        ],
        height=BAR_STEP * len(rows),
    )


def to_svg(chart: alt.TopLevelMixin) -> str:
    """A finished picture, so that a page needs no script. A mark's `description` shows on hover."""
    # Checking against the schema would double the time. The tests draw every chart.
    spec = _printable_throughout(chart.to_dict(validate=False)) | {"config": CONFIG}
    picture = ElementTree.fromstring(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))
    for element in list(picture.iter()):
        element.tag = element.tag.removeprefix(f"{{{SVG}}}")
        _trim(element)
    picture.set("xmlns", SVG)
    svg = ElementTree.tostring(picture, encoding="unicode")
    # Vega numbers ids on from the process's earlier charts, so the same page would not come out the same.
    for element in picture.iterfind(".//*[@id]"):
        name = short_hash(*(ElementTree.tostring(part, encoding="unicode") for part in element))[:8]
        svg = re.sub(f'(id="|url\\(#){element.get("id")}(?=[")])', f"\\1part-{name}", svg)
    return svg


def to_png(chart: alt.TopLevelMixin) -> bytes:
    return vl_convert.svg_to_png(to_svg(chart))


def _printable_throughout(spec: Any) -> Any:
    """vl-convert aborts the whole process on a label with a control character."""
    if isinstance(spec, dict):
        return {key: _printable_throughout(value) for key, value in spec.items()}
    if isinstance(spec, list):
        return [_printable_throughout(value) for value in spec]
    return printable(spec) if isinstance(spec, str) else spec


def _trim(element: ElementTree.Element) -> None:
    for name in ("d", "transform"):
        if geometry := element.get(name):
            element.set(name, re.sub(r"(\.\d\d)\d+", r"\1", geometry))
    is_mark = element.get("role") == "graphics-symbol" and element.tag == "path"
    if is_mark and (description := element.attrib.pop("aria-label", None)):
        ElementTree.SubElement(element, "title").text = description
