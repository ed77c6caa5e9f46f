"""The gaps between consecutive rides, beside the thresholds that make some of them transfers."""

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.report.blocks import Figure
from pt_pipeline.report.style import BLUE, GREY, INK, Row, words
from pt_pipeline.report.theme import SHORT_NUMBERS, WIDE, columns_for, plot
from pt_pipeline.settings.operations import PrivacySettings

BIN_MINUTES = 5
MINOR_SHARE = 0.01
"""A kind of gap that is rarer than this is not drawn."""


def transfer_gaps(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    kinds = db.sql(f"""
        from transfer_thresholds qualify gaps >= {MINOR_SHARE} * sum(gaps) over ()
        order by measure <> 'alight_to_board', measure, transfer
    """).to_dicts()
    shown = [(kind, bars) for kind in kinds if (bars := _bars(kind, privacy))]
    if not shown:
        return None
    columns = columns_for(len(shown))
    panels = [_panel(kind, bars, width=WIDE // columns - 52) for kind, bars in shown]
    return Figure(
        "Gaps between one ride and the next",
        "A gap within the threshold (blue) is a transfer, unless the route, the walk or a return says "
        f"otherwise. Gaps over {kinds[0]['cap_minutes']} minutes are not counted, and the percentile moves "
        "with that cap. Bus is any mode paid on the vehicle, and metro any paid at a gate.",
        alt.concat(*panels, columns=columns, spacing=24),
        is_wide=True,
    )


def _bars(kind: Row, privacy: PrivacySettings) -> list[Row]:
    """The histogram in bins of (0, 5], (5, 10] … minutes, without the small ones."""
    at_once, *by_minute = kind["histogram"]
    by_minute[0] += at_once
    return [
        {
            "from": start,
            "to": (end := min(start + BIN_MINUTES, len(by_minute))),
            "gaps": gaps,
            "colour": BLUE if start < (kind["threshold_minutes"] or 0) else GREY,
            "about": f"{start} to {end} minutes: {gaps:,} gaps",
        }
        for start in range(0, len(by_minute), BIN_MINUTES)
        if (gaps := sum(by_minute[start : start + BIN_MINUTES])) >= privacy.min_group_riders
    ]


def _panel(kind: Row, bars: list[Row], width: int) -> alt.LayerChart:
    minutes = "Minutes from " + kind["measure"].replace("_to_", "ing to ") + "ing"
    histogram = (
        plot(bars)
        .mark_rect(stroke="white", strokeWidth=0.5)
        .encode(
            alt.X("from:Q", title=minutes)
            .scale(domain=[0, kind["cap_minutes"]], nice=False)
            .axis(grid=False),
            alt.Y("gaps:Q", title=None)
            .scale(domainMax=1.1 * max(bar["gaps"] for bar in bars), nice=False)
            .axis(labelExpr=SHORT_NUMBERS, tickCount=3),
            alt.Color("colour:N").scale(None),
            x2="to:Q",
            y2=alt.datum(0),
            description="about:N",
        )
    )
    threshold = kind["threshold_minutes"]
    line = plot([{"from": min(threshold, kind["cap_minutes"])}] if threshold else [])
    layers = [histogram, line.mark_rule(color=INK, strokeDash=[4, 3], aria=False).encode(x="from:Q")]
    limit = f"Threshold {threshold:g} min" if threshold else "Never joined"
    subtitle = [
        f"{kind['links'] / kind['gaps']:.0%} of {kind['gaps']:,} gaps are transfers",
        f"{limit}; 95th percentile {kind['p95_minutes']} min",
    ]
    title = alt.Title(words(kind["transfer"].replace(">", " to ")), subtitle=subtitle)
    return alt.LayerChart(layer=layers, title=title, width=width, height=110)
