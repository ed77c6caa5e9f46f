"""How many riders each segment has, and how much of the travel."""

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.report.blocks import Figure, Listing
from pt_pipeline.report.groups import few_in, safe_to_show
from pt_pipeline.report.style import BLUE, INK, SEGMENT_COLOURS, SEGMENT_NAMES, SLATE, Row, words
from pt_pipeline.report.theme import BAR_STEP, WIDE, colours, labelled_bars, plot, sized
from pt_pipeline.settings.operations import PrivacySettings

MOVEMENTS_SHOWN = 6


def large_segments(db: DuckDBPyConnection, privacy: PrivacySettings) -> list[Row]:
    """The hidden ones are pooled as a last segment, `rest`, so that totals and shares are true."""
    segments = db.sql(f"""
        select segment, count(*) as riders, sum(chains) as journeys
        from rider_segments join indicators using (rider_id)
        group by segment order by list_position({list(SEGMENT_NAMES)}, segment)
    """).to_dicts()
    shown = safe_to_show(segments, few_in(privacy, "riders"), "riders")
    rest = {name: sum(one[name] for one in segments if one not in shown) for name in ("riders", "journeys")}
    return shown + [rest | {"segment": "rest"}] * (rest["riders"] >= privacy.min_group_riders)


def segment_shares(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    if not (segments := large_segments(db, privacy)) or segments[0]["segment"] == "rest":
        return None
    panels = [_share_panel(segments, measure) for measure in ("riders", "journeys")]
    return Figure(
        "Cards and journeys by segment",
        "Adults are classified by how they travel, and everyone else by card type.",
        alt.hconcat(*panels, spacing=60).resolve_scale(x="shared"),
        is_wide=True,
    )


def _share_panel(segments: list[Row], measure: str) -> alt.LayerChart:
    total = sum(segment[measure] for segment in segments) or 1
    bars = [
        {
            "name": SEGMENT_NAMES.get(segment["segment"], "The rest"),
            "value": segment[measure] / total,
            "label": f"{segment[measure] / total:.1%} ({segment[measure]:,})",
        }
        for segment in segments
    ]
    colour = colours("name", SEGMENT_COLOURS | {"The rest": SLATE}, bars).legend(None)
    return labelled_bars(bars, colour).properties(
        title=f"Share of {'cards' if measure == 'riders' else measure}", width=260
    )


def _safe_bands(db: DuckDBPyConnection, privacy: PrivacySettings) -> list[Row]:
    """No share may give away a few riders: neither a band's own, nor what the bands leave of the total."""
    bands = db.sql("""
        select band, classified, commuters, classified - commuters as others, share, share_low, share_high
        from commuter_bands where classified > 0 order by days_from
    """).to_dicts()
    return safe_to_show(bands, few_in(privacy, "commuters", "others"), "classified")


def share_by_activity(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    if not (bands := _safe_bands(db, privacy)):
        return None
    for band in bands:
        band["name"] = f"{words(band['band'])} ({band['classified']:,} cards)"
        band["end"], band["label"] = band["share"], f"{band['share']:.0%}"
        if band["share_high"] is not None:
            band["end"] = band["share_high"]
            band["label"] += " ({share_low:.0%} to {share_high:.0%})".format(**band)
    base = plot(bands).encode(alt.Y("name:N", title=None, sort=None), description="label:N")
    chart = alt.layer(  # the scale runs past 100% to leave room for a label
        base.mark_bar(color=BLUE, height=18).encode(alt.X("share:Q").scale(domain=[0, 1.25]).axis(None)),
        base.mark_rule(color=INK, strokeWidth=1.5).encode(x="share_low:Q", x2="share_high:Q"),
        base.mark_text(align="left", dx=6).encode(x="end:Q", text="label:N"),
    )
    has_intervals = any(band["share_low"] is not None for band in bands)
    return Figure(
        "Commuter share by days travelled",
        "Among adult cards, by their days of travel in a month. "
        "A band that would give away a few riders is left out." + has_intervals * " Lines are 95% intervals.",
        sized(chart, WIDE, BAR_STEP * len(bands)),
        is_wide=True,
    )


def movement(db: DuckDBPyConnection, privacy: PrivacySettings) -> Listing | None:
    moves = db.sql(f"""
        select previous_segment, segment, riders from segment_movement
        where 'commuter' in (previous_segment, segment) and riders >= {privacy.min_group_riders}
        order by riders desc, previous_segment, segment limit {MOVEMENTS_SHOWN}
    """).fetchall()
    if not moves:
        return None
    names = SEGMENT_NAMES | {"absent": "Did not travel"}
    return Listing(
        "Since last month",
        "Riders who were commuters in either month.",
        [
            {"Last month": names[old], "This month": names[new], "Riders": riders}
            for old, new, riders in moves
        ],
        {"Riders": ","},
    )
