"""Where a direct bus would save commuters the most time, and what that takes for granted."""

from duckdb import DuckDBPyConnection

from pt_pipeline.report.blocks import Cell, Listing, bar
from pt_pipeline.report.sections.routes import stop_cell
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline.settings.service import DirectServiceSettings

LISTED = 10
ASSUMPTIONS = {
    "Who": "Commuters who now transfer, or ride {far_round:g} times the straight line or more, and who leave "
    "within the same {window_minutes} minutes.",
    "The bus": "It covers {detour:g} times the straight line at {speed_kmh:g} km/h, with no longer a wait "
    "than for today's first ride.",
    "The walk": "Riders walk up to {max_walk_m:,g} m from their present stops at {walk_speed_kmh:g} km/h, "
    "which is taken off the saving.",
    "Today's time": "Where it is unknown (*), rides are taken to run at {present_speed_kmh:g} km/h, and a "
    "transfer to take {transfer_minutes:g} minutes.",
    "Left out": "The way home, new riders and costs. All who would gain are taken to switch, so the saving "
    "on the way to work is an upper limit.",
}


def direct_buses(
    db: DuckDBPyConnection, privacy: PrivacySettings, bus: DirectServiceSettings
) -> list[Listing]:
    corridors = db.sql(f"""
        select *, saved_minutes_per_week / 60 as hours from direct_service_candidates
        where commuters >= {privacy.min_group_riders} order by rank limit {LISTED}
    """).to_dicts()
    if not corridors:
        return []
    rows = [
        {
            "From": stop_cell(db, one["origin_stop"], one["origin_name"]),
            "To": stop_cell(db, one["destination_stop"], one["destination_name"]),
            "Leaving": f"{one['depart_from']:%H:%M}–{one['depart_until']:%H:%M}",
            "Commuters": one["commuters"],
            "Minutes now": Cell("*" * (one["assumed_share"] > 0) + f"{one['present_minutes']:.0f}"),
            "Minutes direct": one["direct_minutes"],
            "Rider-hours saved a week": bar(one["hours"], corridors[0]["hours"]),
        }
        for one in corridors
    ]
    return [
        Listing(
            "Where a direct bus would save the most time",
            "Corridors from home to work. They are candidates to study, on the assumptions below.",
            rows,
            {"Leaving": "", "Commuters": ",", "Minutes now": "", "Minutes direct": ".0f"},
            is_wide=True,
        ),
        Listing(
            "What is assumed",
            "The figures are the settings of [direct_service] in pipeline.toml.",
            [{"About": about, "Assumption": text.format(**dict(bus))} for about, text in ASSUMPTIONS.items()],
            is_wide=True,
        ),
    ]
