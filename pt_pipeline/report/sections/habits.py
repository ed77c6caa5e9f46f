"""When each segment travels, and what its seven indicators look like."""

from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.database import run_sql
from pt_pipeline.report.blocks import Figure
from pt_pipeline.report.groups import count_groups, few_riders, first_days, safe_to_show
from pt_pipeline.report.style import INDICATORS, SEGMENT_COLOURS, SEGMENT_NAMES, Row, counted
from pt_pipeline.report.theme import BAR_STEP, WIDE, colours, columns_for, plot
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline.tables.schema import Label


def departure_times(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    if not (days := first_days(db, "working")):
        return None
    departures = f"""
        select segment, hour(depart_time) + minute(depart_time) // 30 / 2 as hour, rider_id
        from travel_chains join rider_segments using (rider_id)
        where is_travel and service_date in ({", ".join(days)})
    """
    by_segment = groupby(count_groups(db, departures, privacy), itemgetter("segment"))
    if not (rows := [row for _, groups in by_segment for row in _half_hours(list(groups), privacy)]):
        return None
    return Figure(
        "Departure times",
        "The share of all a segment's journeys that begin in each half hour, on "
        f"{counted(len(days), 'working day')}. Half hours with too few riders are hidden.",
        _day_shapes(rows),
        is_wide=True,
    )


def _half_hours(groups: list[Row], privacy: PrivacySettings) -> list[Row]:
    shown, total = safe_to_show(groups, few_riders(privacy), "rows"), sum(group["rows"] for group in groups)
    hidden = 1 - sum(group["rows"] for group in shown) / total
    segment = SEGMENT_NAMES[groups[0]["segment"]]
    return [
        {
            "segment": segment,
            "panel": segment + f" ({hidden:.0%} hidden)" * (hidden >= 0.005),
            "from": (hour := group["hour"]),
            "to": hour + 0.5,
            "share": (share := group["rows"] / total),
            "about": f"From {int(hour):02}:{int(hour % 1 * 60):02}: {share:.1%}",
        }
        for group in shown
    ]


def _day_shapes(rows: list[Row]) -> alt.TopLevelMixin:
    panels = {row["segment"]: row["panel"] for row in rows}
    order, columns = [panels[name] for name in SEGMENT_COLOURS if name in panels], columns_for(len(panels))
    hours = alt.Axis(values=list(range(0, 25, 6)), labelExpr="datum.value + ':00'", grid=False, domain=True)
    chart = (
        plot(rows, width=(WIDE - 20) // columns - 24, height=110)
        .mark_rect()
        .encode(
            alt.X("from:Q", title=None, axis=hours).scale(domain=[0, 24], nice=False),
            alt.Y("share:Q", title=None).axis(format=".0%", tickCount=3),
            colours("segment", SEGMENT_COLOURS, rows).legend(None),
            alt.Facet("panel:N", columns=columns, sort=order, spacing=24),
            x2="to:Q",
            y2=alt.datum(0),
            description="about:N",
        )
    )
    return chart.resolve_scale(x="independent")


def indicators_by_segment(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    [(complete, days)] = db.sql("""
        select count(*) filter (status = 'complete'), count(*) from service_days where status <> 'no_service'
    """).fetchall()
    # Scaled up from a few days, a card that was seen once would pass for a regular's.
    is_scaled = 2 * complete > days
    query = Path(__file__).with_name("indicator_quartiles.sql")
    quartiles = run_sql(db, query, min_group_riders=privacy.min_group_riders, is_scaled=is_scaled).to_dicts()
    if not quartiles:
        return None
    for row in quartiles:
        row["segment"] = SEGMENT_NAMES[row["segment"]]
        row["about"] = "{segment}: median {median:g}, middle half {lower:g} to {upper:g}".format(**row)
    labels, window = dict(INDICATORS), "scaled up to a whole month"
    if not is_scaled:
        window = f"counted in {counted(complete, 'complete day')}"
        labels["atd"] = replace(labels["atd"], unit=window, axis=(0, complete))
        labels["ant"] = replace(labels["ant"], unit=window)
    panels = [
        _indicator_panel(name, label, quartiles, has_names=position % 4 == 0)
        for position, (name, label) in enumerate(labels.items())
    ]
    return Figure(
        "The seven indicators",
        "The dot is a segment's median rider, and the bar spans its middle half. Days and journeys are "
        f"{window}.",
        alt.concat(*panels, columns=4, spacing=26),
        is_wide=True,
    )


def _indicator_panel(name: str, indicator: Label, quartiles: list[Row], has_names: bool) -> alt.LayerChart:
    segments = [segment for segment in SEGMENT_COLOURS if any(row["segment"] == segment for row in quartiles)]
    rows = [row for row in quartiles if row["indicator"] == name]
    base = plot(rows).encode(
        alt.Y("segment:N", title=None).scale(domain=segments).axis(labels=has_names),
        colours("segment", SEGMENT_COLOURS, quartiles).legend(None),
        description="about:N",
    )
    ticks = "%" if "%" in indicator.format else "~f"
    x = alt.X("median:Q", title=None).scale(domain=indicator.axis or alt.Undefined)
    return alt.LayerChart(
        layer=[
            base.mark_circle(size=90, opacity=1).encode(x.axis(format=ticks, tickCount=3, labelFlush=False)),
            base.mark_bar(height=8, cornerRadius=4, opacity=0.35).encode(x="lower:Q", x2="upper:Q"),
        ],
        title=alt.Title(
            f"{indicator.text} ({name.upper()})",
            subtitle=indicator.unit if rows else "this data cannot tell",
        ),
        width=172,
        height=(BAR_STEP - 6) * len(segments),
    )
