"""How long the journey to work takes."""

import math
from itertools import accumulate, pairwise

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.report.blocks import Figure, Listing, Tiles, bar
from pt_pipeline.report.groups import percentage
from pt_pipeline.report.headline import Tile
from pt_pipeline.report.style import BLUE, ORANGE, RED, Row, place_name
from pt_pipeline.report.theme import HALF, plot, sized
from pt_pipeline.report.zone_figures import commuter_zones
from pt_pipeline.settings.operations import PrivacySettings

BIN_MINUTES, SHORT_MINUTES, LONG_MINUTES = 5, 45, 60
ZONES_LISTED = 8


def key_figures(db: DuckDBPyConnection, privacy: PrivacySettings) -> Tiles | None:
    tiles = []
    for city in commuter_zones(db, privacy, "city"):
        if bands := _bands(city, privacy):
            short = _share_between(bands, 0, SHORT_MINUTES)
            long = _share_between(bands, LONG_MINUTES, math.inf)
            tiles += [
                Tile("Median commute", f"{city['median_minutes']:.0f} min", "boarding to alighting"),
                Tile(f"Within {SHORT_MINUTES} minutes", short, "of commuters"),
                Tile(f"Over {LONG_MINUTES} minutes", long, "of commuters"),
            ]
        else:
            tiles.append(Tile("Median commute", "Unknown", "too few arrivals can be timed"))
        if city["median_distance_m"] is not None and city["with_journeys"] >= privacy.min_group_riders:
            tiles.append(
                Tile("Median distance", f"{city['median_distance_m'] / 1000:.1f} km", "ridden to work")
            )
        if city["transfer_share"] is not None:
            tiles.append(
                Tile(
                    "Commuters who transfer",
                    percentage(city["transferring"], city["with_journeys"], privacy) or "–",
                    "on the way to work",
                )
            )
    return Tiles(tiles) if tiles else None


def durations(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    cities = commuter_zones(db, privacy, "city")
    if not cities or len(bands := _bands(cities[0], privacy)) < 2:
        return None
    for band in bands:
        is_last = band is bands[-1]
        band["to"] = band["from"] + BIN_MINUTES if is_last else band["to"]
        band["height"] = band["share"] * BIN_MINUTES / (band["to"] - band["from"])
        band["colour"] = (BLUE, ORANGE, RED)[(band["from"] >= SHORT_MINUTES) + (band["from"] >= LONG_MINUTES)]
        span = f"Over {band['from']}" if is_last else f"{band['from']} to {band['to']}"
        band["about"] = f"{span} minutes: {band['share']:.1%}"
    chart = (
        plot(bands)
        .mark_rect(stroke="white")
        .encode(
            alt.X("from:Q", title="Minutes").scale(nice=False).axis(grid=False, tickCount=8, tickMinStep=5),
            alt.Y("height:Q", title=f"Commuters per {BIN_MINUTES} minutes").axis(format="%"),
            alt.Color("colour:N").scale(None),
            x2="to:Q",
            y2=alt.datum(0),
            description="about:N",
        )
    )
    caption = f"Without the walk at each end. The last bar is all over {bands[-1]['from']} minutes."
    if bands[-1]["from"] >= SHORT_MINUTES:
        caption += f" The colour changes at {SHORT_MINUTES} and {LONG_MINUTES}."
    if (estimated := cities[0]["estimated_share"] or 0) >= 0.005:
        caption += f" For {estimated:.0%} of journeys, a time is estimated from like rides."
    return Figure("Each commuter's usual journey to work", caption, sized(chart, HALF, 220))


def longest(db: DuckDBPyConnection, privacy: PrivacySettings) -> Listing | None:
    zones = [zone for zone in commuter_zones(db, privacy) if zone["median_minutes"] is not None]
    if len(zones) < 2:
        return None
    zones.sort(key=lambda zone: -zone["median_minutes"])
    return Listing(
        "Where commutes are longest",
        f"By home district, among the {len(zones):,} with enough timed commuters.",
        [
            {
                "District": place_name(zone["zone_name"]),
                "Median minutes": bar(zone["median_minutes"], zones[0]["median_minutes"]),
            }
            for zone in zones[:ZONES_LISTED]
        ],
    )


def _bands(city: Row, privacy: PrivacySettings) -> list[Row]:
    """The histogram, with neighbouring bins joined until each holds enough riders. The last has no end."""
    if city["median_minutes"] is None:
        return []
    counts = city["minutes_histogram"]
    below = {BIN_MINUTES * bins: riders for bins, riders in enumerate(accumulate(counts, initial=0))}
    edges = list(below)
    while small := [
        pair for pair in pairwise(edges) if below[pair[1]] - below[pair[0]] < privacy.min_group_riders
    ]:
        # From the outside in, so that a thin tail becomes one band, and last across a quoted limit.
        ends = max(small, key=lambda pair: abs(sum(pair) / 2 - city["median_minutes"]))
        edges.remove(
            min(
                (edge for edge in ends if edge in edges[1:-1]),
                key=lambda edge: (edge in (SHORT_MINUTES, LONG_MINUTES), abs(edge - city["median_minutes"])),
            )
        )
    return [
        {"from": start, "to": end, "share": (below[end] - below[start]) / sum(counts)}
        for start, end in pairwise(edges)
    ]


def _share_between(bands: list[Row], low: float, high: float) -> str:
    """Exact if the limits are edges of the bands, and otherwise only what the bands tell."""
    least = sum(band["share"] for band in bands if low <= band["from"] and band["to"] <= high)
    most = sum(band["share"] for band in bands if low < band["to"] and band["from"] < high)
    if f"{least:.0%}" == f"{most:.0%}":
        return f"{least:.0%}"
    if not least:
        return f"under {math.floor(100 * most) + 1}%"
    if math.isclose(most, 1):
        return f"over {math.ceil(100 * least) - 1}%"
    return f"{100 * least:.0f}–{most:.0%}"
