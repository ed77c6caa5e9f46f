"""Where commuters live and work."""

from duckdb import DuckDBPyConnection

from pt_pipeline.database import scalar
from pt_pipeline.report.arrow_map import draw_flows
from pt_pipeline.report.blocks import Figure, Listing
from pt_pipeline.report.style import Row, counted
from pt_pipeline.settings.operations import PrivacySettings

FLOWS_DRAWN = 30
FLOWS_LISTED = 10


def flow_map(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    flows = [flow for flow in _largest(db, privacy, FLOWS_DRAWN) if _is_drawable(flow)]
    if not flows:
        return None
    return Figure(
        "The main flows",
        f"{counted(len(flows), 'flow')} from home zone to work zone, over the network's stops. An arrow's "
        f"width shows its commuters: {flows[0]['commuters']:,} on the widest. North is up.",
        draw_flows(db, flows),
        is_wide=True,
    )


def largest_flows(db: DuckDBPyConnection, privacy: PrivacySettings) -> Listing | None:
    if not (flows := _largest(db, privacy, FLOWS_LISTED)):
        return None
    everyone = scalar(db, "select sum(commuters) from commuter_flows")
    in_flows = scalar(db, "select sum(commuters) from commuter_flows where kind = 'flow'")
    return Listing(
        "The largest flows",
        f"Flows that are large enough to show hold {in_flows / everyone:.0%} of commuters.",
        [
            {
                "Home": flow["home_zone_name"],
                "Work": "The same zone" if flow["home_zone"] == flow["work_zone"] else flow["work_zone_name"],
                "Commuters": flow["commuters"],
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


def _is_drawable(flow: Row) -> bool:
    home, work = (flow["home_lat"], flow["home_lon"]), (flow["work_lat"], flow["work_lon"])
    return None not in home + work and home != work
