"""Commuters by the district that they live in."""

from duckdb import DuckDBPyConnection

from pt_pipeline.report.blocks import Block, Listing, Map, bar
from pt_pipeline.report.style import place_name
from pt_pipeline.report.zone_figures import commuter_zones
from pt_pipeline.report.zone_map import BLUES, ORANGES, draw_zones
from pt_pipeline.settings.operations import PrivacySettings

LISTED = 10


def where_commuters_live(db: DuckDBPyConnection, privacy: PrivacySettings) -> list[Block]:
    if not (zones := commuter_zones(db, privacy)):
        return []
    blocks: list[Block] = []
    if drawing := draw_zones(db, zones, "commuters", "commuters", "commuters", BLUES):
        blocks.append(Map("Where commuters live", "Commuters by home district.", drawing))
    if drawing := draw_zones(db, zones, "median_minutes", "commuters", "minutes", ORANGES):
        blocks.append(Map("How long they travel", "Median minutes to work, by home district.", drawing))
    listing = Listing(
        "The districts with most commuters",
        "By home. A dash is a figure that is unknown, or would give away a few riders.",
        [
            {
                "District": place_name(zone["zone_name"]),
                "Commuters": bar(zone["commuters"], zones[0]["commuters"], "is_rounded" in zone),
                "Median minutes": zone["median_minutes"],
                "Days a week": zone["days_per_week"],
                "Hybrid": zone["hybrid_share"],
                "Transfer": zone["transfer_share"],
            }
            for zone in zones[:LISTED]
        ],
        {"Median minutes": ".0f", "Days a week": ".1f", "Hybrid": ".0%", "Transfer": ".0%"},
        is_wide=True,
    )
    return [*blocks, listing]
