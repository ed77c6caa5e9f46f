"""How many riders each segment has, and how much of the travel."""

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.report.blocks import Figure, Listing
from pt_pipeline.report.style import BLUE, INK, SEGMENT_COLOURS, SEGMENT_NAMES, Row, words
from pt_pipeline.report.theme import BAR_STEP, WIDE, colours, labelled_bars, plot, sized
from pt_pipeline.settings.operations import PrivacySettings

MOVEMENTS_SHOWN = 6


def large_segments(db: DuckDBPyConnection, privacy: PrivacySettings) -> list[Row]:
    """Totals are made from these alone, so that a hidden segment cannot be found by subtraction."""
    return db.sql(f"""
        select segment, count(*) as riders, sum(chains) as journeys
        from rider_segments join indicators using (rider_id)
        group by segment having riders >= {privacy.min_group_riders}
        order by list_position({list(SEGMENT_NAMES)}, segment)
    """).to_dicts()


def segment_shares(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    if not (segments := large_segments(db, privacy)):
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
            "name": SEGMENT_NAMES[segment["segment"]],
            "value": segment[measure] / total,
            "label": f"{segment[measure] / total:.1%} ({segment[measure]:,})",
        }
        for segment in segments
    ]
    colour = colours("name", SEGMENT_COLOURS, bars).legend(None)
    return labelled_bars(bars, colour).properties(
        title=f"Share of {'cards' if measure == 'riders' else measure}", width=260
    )


def _safe_bands(db: DuckDBPyConnection, privacy: PrivacySettings) -> list[Row]:
    """No share may give away a few riders: neither a band's own, nor what the bands leave of the total."""

    def gives_away(bands: list[Row]) -> bool:
        classes = (sum(band[name] for band in bands) for name in ("commuters", "others"))
        return any(0 < riders < privacy.min_group_riders for riders in classes)

    bands = db.sql("""
        select band, classified, commuters, classified - commuters as others, share, share_low, share_high
        from commuter_bands where classified > 0 order by days_from
    """).to_dicts()
    shown = [band for band in bands if not gives_away([band])]
    while shown and gives_away([band for band in bands if band not in shown]):
        shown.remove(min(shown, key=lambda band: band["classified"]))
    return shown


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
