"""The figures by zone that may be shown. A month's report and the trends both take them from here."""

from duckdb import DuckDBPyConnection

from pt_pipeline.database import scalar
from pt_pipeline.report.groups import count_groups, few_in, few_riders, first_days, safe_to_rank, safe_to_show
from pt_pipeline.report.style import Row
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline.tables.service import PATTERNS

DAY_NAMES = {"working": "working day", "off": "day off"}


def usual_day_type(db: DuckDBPyConnection) -> str:
    """Working days are shown, unless only days off are complete."""
    is_working = scalar(db, "select bool_or(is_working_day) from service_days where status = 'complete'")
    return "off" if is_working is False else "working"


def journeys_between_zones(db: DuckDBPyConnection, day_type: str) -> str:
    """SQL for enough of the month's journeys to show which zones have many riders. Unknown is ''."""
    return f"""
        select ifnull(origin.zone, '') as origin, ifnull(destination.zone, '') as destination, rider_id
        from completed_chains
        left join stop_zones as origin on origin.stop_id = origin_stop
        left join stop_zones as destination on destination.stop_id = destination_stop
        where service_date in ({", ".join(first_days(db, day_type)) or "null"})
    """


def origin_zones(db: DuckDBPyConnection, privacy: PrivacySettings) -> list[Row]:
    """The `trips` that begin in each zone on the usual day, most first."""
    day_type = usual_day_type(db)
    journeys = f"select origin, rider_id from ({journeys_between_zones(db, day_type)})"
    riders = {group["origin"]: group["few_riders"] for group in count_groups(db, journeys, privacy)}
    zones = db.sql(f"""
        select origin_zone as zone, origin_zone_name as zone_name,
            sum(trips::decimal(24, 9))::double as trips
        from od_matrix where day_type = '{day_type}' group by all order by trips desc, zone
    """).to_dicts()
    zones = [zone | {"few_riders": riders.get(zone["zone"] or "", [])} for zone in zones]
    return [zone for zone in safe_to_rank(zones, few_riders(privacy), "trips", privacy) if zone["zone"]]


def commuter_zones(db: DuckDBPyConnection, privacy: PrivacySettings, scope: str = "home") -> list[Row]:
    """Rows of `zone_commuting`, most commuters first, with `hybrid_share`. Unsafe figures are emptied."""
    zones = db.sql(f"""
        select *, commuters - hybrid as not_hybrid, with_journeys - transferring as direct
        from zone_commuting where scope = '{scope}' order by commuters desc, zone
    """).to_dicts()
    with_hybrid, with_transfers = (
        {zone["zone"] for zone in safe_to_show(zones, few_in(privacy, *parts), "commuters")}
        for parts in (("hybrid", "not_hybrid"), ("transferring", "direct"))
    )
    is_pattern_shown = "hybrid" in safe_patterns(db, privacy)
    for zone in zones:
        is_shown = is_pattern_shown and zone["zone"] in with_hybrid
        zone["hybrid_share"] = zone["hybrid"] / zone["commuters"] if is_shown else None
        if zone["zone"] not in with_transfers:
            zone["transfer_share"] = None
        if zone["with_minutes"] < privacy.min_group_riders:
            zone["median_minutes"] = zone["mean_minutes"] = None
    shown = safe_to_rank(zones, few_in(privacy, "commuters"), "commuters", privacy)
    return [zone for zone in shown if zone["zone"] or scope == "city"]


def safe_patterns(db: DuckDBPyConnection, privacy: PrivacySettings) -> dict[str, int]:
    """The city's commuters by their kind of week."""
    patterns = [
        {"pattern": pattern, "commuters": city[pattern]}
        for city in db.sql("from zone_commuting where scope = 'city'").to_dicts()
        for pattern in PATTERNS
    ]
    shown = safe_to_show(patterns, few_in(privacy, "commuters"), "commuters")
    return {row["pattern"]: row["commuters"] for row in shown}
