"""Where commuters live and work."""

from collections import Counter

from duckdb import DuckDBPyConnection

from pt_pipeline.database import scalar
from pt_pipeline.report.arrow_map import draw_flows
from pt_pipeline.report.blocks import Cell, Figure, Listing
from pt_pipeline.report.groups import percentage, rounded
from pt_pipeline.report.style import Row, counted, place_name
from pt_pipeline.settings.operations import PrivacySettings

FLOWS_DRAWN = 30
FLOWS_LISTED = 10


def flow_map(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    flows = [
        flow | {"commuters": rounded(flow["commuters"], privacy)}
        for flow in _largest(db, privacy, FLOWS_DRAWN)
        if _is_drawable(flow)
    ]
    if not flows:
        return None
    return Figure(
        "The main flows",
        f"{counted(len(flows), 'flow')} from home district to work district, over the network's stops. "
        f"An arrow's width shows its commuters: about {flows[0]['commuters']:,} on the widest. North is up.",
        draw_flows(db, flows),
        is_wide=True,
    )


def largest_flows(db: DuckDBPyConnection, privacy: PrivacySettings) -> Listing | None:
    if not (flows := _largest(db, privacy, FLOWS_LISTED)):
        return None
    everyone = scalar(db, "select sum(commuters) from commuter_flows")
    _round_the_revealing(db, flows, everyone, privacy)
    in_flows = scalar(db, "select sum(commuters) from commuter_flows where kind = 'flow'")
    held = percentage(in_flows, everyone, privacy)
    return Listing(
        "The largest flows",
        "From home to work." + f" Flows that are large enough to show hold {held} of commuters." * bool(held),
        [
            {
                "Home": place_name(flow["home_zone_name"]),
                "Work": "The same district"
                if flow["home_zone"] == flow["work_zone"]
                else place_name(flow["work_zone_name"]),
                "Commuters": Cell("≈" * flow["is_rounded"] + f"{flow['commuters']:,}"),
                "Share of all": flow["commuters"] / everyone,
            }
            for flow in flows
        ],
        {"Commuters": ",", "Share of all": ".1%"},
        is_wide=True,
    )


def _largest(db: DuckDBPyConnection, privacy: PrivacySettings, limit: int) -> list[Row]:
    return db.sql(f"""
        from commuter_flows where kind = 'flow' and commuters >= {privacy.min_group_riders}
        order by commuters desc, home_zone, work_zone limit {limit}
    """).to_dicts()


def _round_the_revealing(
    db: DuckDBPyConnection, flows: list[Row], everyone: int, privacy: PrivacySettings
) -> None:
    """Those that would leave only a few of their home zone's commuters, or of the city's."""
    homes = db.sql("select zone, commuters from zone_commuting where scope = 'home'")
    left, left_at_home = everyone, Counter(dict(homes.fetchall()))
    for flow in flows:
        left -= flow["commuters"]
        left_at_home[flow["home_zone"]] -= flow["commuters"]
        flow["is_rounded"] = any(
            0 < n < privacy.min_group_riders for n in (left, left_at_home[flow["home_zone"]])
        )
        if flow["is_rounded"]:
            flow["commuters"] = rounded(flow["commuters"], privacy)


def _is_drawable(flow: Row) -> bool:
    home, work = (flow["home_lat"], flow["home_lon"]), (flow["work_lat"], flow["work_lon"])
    return None not in home + work and home != work
