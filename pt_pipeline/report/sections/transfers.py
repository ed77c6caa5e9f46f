"""Where riders transfer, and the gaps between rides beside the thresholds that make some transfers."""

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.report.blocks import Figure, Listing
from pt_pipeline.report.groups import few_in, percentage, safe_to_show
from pt_pipeline.report.sections.routes import daily_bar, stop_cell
from pt_pipeline.report.style import BLUE, GREY, INK, Row, route_name, words
from pt_pipeline.report.theme import SHORT_NUMBERS, WIDE, columns_for, plot
from pt_pipeline.report.zone_figures import DAY_NAMES, usual_day_type
from pt_pipeline.settings.operations import PrivacySettings

PLACES_LISTED = 10
BIN_MINUTES = 5
MINOR_SHARE = 0.01
"""A kind of gap that is rarer than this is not drawn."""


def transfer_places(db: DuckDBPyConnection, privacy: PrivacySettings) -> Listing | None:
    day_type, least = usual_day_type(db), privacy.min_group_riders
    places = db.sql(f"""
        from transfer_points where day_type = '{day_type}' and stop_id is not null and riders >= {least}
        order by transfers desc, stop_id limit {PLACES_LISTED}
    """).to_dicts()
    if not places:
        return None
    rows = [
        {
            "Place": stop_cell(db, place["stop_id"], place["stop_name"]),
            "Transfers": daily_bar(place["transfers"], places[0]["transfers"], privacy),
            "By commuters": None
            if place["commuters"] is None
            or any(0 < n < least for n in (place["commuters"], place["riders"] - place["commuters"]))
            else place["commuter_transfers"] / place["transfers"],
            "Minutes to change": place["wait_minutes"],
            "Commonest change": None
            if place["pair_riders"] < least
            else " → ".join(
                route_name(place[f"{end}_mode"], place[f"{end}_route"]) for end in ("from", "to")
            ),
        }
        for place in places
    ]
    known = [heading for heading in rows[0] if any(row[heading] is not None for row in rows)]
    return Listing(
        "Where riders transfer",
        f"On the average {DAY_NAMES[day_type]}, to the nearest {least}. A place takes in the stops "
        "around it. Changes behind the gates cannot be seen.",
        [{heading: row[heading] for heading in known} for row in rows],
        {"By commuters": ".0%", "Minutes to change": ".0f"},
        is_wide=True,
    )


def transfer_gaps(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    kinds = db.sql(f"""
        from transfer_thresholds qualify gaps >= {MINOR_SHARE} * sum(gaps) over ()
        order by measure <> 'alight_to_board', measure, transfer
    """).to_dicts()
    shown = [(kind, bars) for kind in kinds if (bars := _bars(kind, privacy))]
    if not shown:
        return None
    columns = columns_for(len(shown))
    panels = [_panel(kind, bars, privacy, width=WIDE // columns - 52) for kind, bars in shown]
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
    bars = [
        {
            "from": start,
            "to": (end := min(start + BIN_MINUTES, len(by_minute))),
            "gaps": gaps,
            "colour": BLUE if start < (kind["threshold_minutes"] or 0) else GREY,
            "about": f"{start} to {end} minutes: {gaps:,} gaps",
        }
        for start in range(0, len(by_minute), BIN_MINUTES)
        if (gaps := sum(by_minute[start : start + BIN_MINUTES]))
    ]
    return safe_to_show(bars, few_in(privacy, "gaps"), "gaps")


def _panel(kind: Row, bars: list[Row], privacy: PrivacySettings, width: int) -> alt.LayerChart:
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
    hidden = 1 - sum(bar["gaps"] for bar in bars) / kind["gaps"]
    links = percentage(kind["links"], kind["gaps"], privacy) or "Some"
    subtitle = [
        f"{words(links)} of {kind['gaps']:,} gaps are transfers"
        + f"; {hidden:.0%} hidden" * (hidden >= 0.005),
        f"{limit}; 95th percentile {kind['p95_minutes']} min",
    ]
    title = alt.Title(words(kind["transfer"].replace(">", " to ")), subtitle=subtitle)
    return alt.LayerChart(layer=layers, title=title, width=width, height=110)
