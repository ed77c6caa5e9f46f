"""The busiest routes with their loads, and the busiest stops."""

import math
from datetime import time
from pathlib import Path

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.database import literal, run_sql, scalar
from pt_pipeline.report.blocks import Cell, Figure, Listing
from pt_pipeline.report.groups import count_groups, first_days, rounded
from pt_pipeline.report.style import BLUE, GREY, Row, place_name, route_name, shortened, words
from pt_pipeline.report.theme import HALF, SHORT_NUMBERS, colours, plot, sized
from pt_pipeline.report.zone_figures import DAY_NAMES, usual_day_type
from pt_pipeline.settings.demand import DemandSettings
from pt_pipeline.settings.operations import PrivacySettings

LISTED, PROFILES, STOPS_NAMED = 10, 4, 24
STOP_STEP = 15
LOAD_COLOURS = {"Commuters": BLUE, "Others": GREY, "All riders": BLUE}


def busiest_routes(
    db: DuckDBPyConnection, privacy: PrivacySettings, demand: DemandSettings
) -> list[Figure | Listing]:
    day_type, periods = usual_day_type(db), _periods(demand)
    hours = ", ".join(f"{literal(name)}: {period['hours']}" for name, period in periods.items())
    db.execute(f"set variable period_hours = map {{{hours}}}")
    routes = run_sql(
        db,
        Path(__file__).with_name("busiest_routes.sql"),
        day_type=day_type,
        min_group_riders=privacy.min_group_riders,
        routes_shown=LISTED,
    ).to_dicts()
    if not routes:
        return []
    for route in routes:
        route["name"] = route_name(route["mode"], route["route_name"] or route["route_id"])
        route["period"] = periods[route["period"]]
        route["fullest"] = route["peak"] and max(route["stops"], key=lambda stop: stop["load"])
    loaded = [route for route in routes if route["peak"] and rounded(route["fullest"]["load"], privacy)]
    caption = f"On the average {DAY_NAMES[day_type]}, to the nearest {privacy.min_group_riders}. "
    if loaded:
        caption += "The peak load is all who ride the fullest link, in the period that is busiest per hour."
    elif not any(route["stops"] for route in routes):
        caption += "Loads need each route's stops in order, in landing/network."
    rows = [
        {"Route": route["name"], "Boardings": daily_bar(route["boardings"], routes[0]["boardings"], privacy)}
        | (_peak_cells(route if route in loaded else None, privacy) if loaded else {})
        for route in routes
    ]
    listing = Listing("The busiest routes", caption, rows, {"Peak load": ","}, is_wide=True)
    return [listing, *(_profile(route, privacy) for route in loaded[:PROFILES])]


def busiest_stops(db: DuckDBPyConnection, privacy: PrivacySettings) -> Listing | None:
    day_type = usual_day_type(db)
    db.execute(f"""
        create or replace temp table busiest_stops as
        select stop_id, max(stop_name) as name,
            sum((boardings - continuing_boardings)::decimal(24, 6))::double as fares
        from route_loads where day_type = '{day_type}' and stop_id is not null
        group by stop_id order by fares desc, stop_id limit {10 * LISTED}
    """)
    boardings = f"""
        select board_stop, rider_id from calibrated_stages
        where board_stop in (select stop_id from busiest_stops) and rider_id is not null
            and service_date in ({", ".join(first_days(db, day_type)) or "null"})
    """
    large = {group["board_stop"] for group in count_groups(db, boardings, privacy) if not group["few_riders"]}
    stops = db.sql("from busiest_stops order by fares desc, stop_id").to_dicts()
    if not (stops := [stop for stop in stops if stop["stop_id"] in large][:LISTED]):
        return None
    return Listing(
        "The busiest stops",
        f"On the average {DAY_NAMES[day_type]}, to the nearest {privacy.min_group_riders}. Stops on the two "
        "sides of a road count apart.",
        [
            {
                "Stop": stop_cell(db, stop["stop_id"], stop["name"]),
                "Boardings": daily_bar(stop["fares"], stops[0]["fares"], privacy),
            }
            for stop in stops
        ],
        is_wide=True,
    )


def daily_bar(value: float, longest: float, privacy: PrivacySettings) -> Cell:
    shown = rounded(value, privacy)
    text = f"{shown:,}" if shown else f"<{privacy.min_group_riders}"
    return Cell(text, bar=shown / (rounded(longest, privacy) or 1))


def stop_cell(db: DuckDBPyConnection, stop_id: str, name: str) -> Cell:
    """With its district, unless that is only named after a stop."""
    district = scalar(
        db,
        "select max(zone_name) from stop_zones where stop_id = ? and source in ('polygon', 'stop_list')",
        stop_id,
    )
    return Cell(place_name(name), district and place_name(district))


def _periods(demand: DemandSettings) -> dict[str, Row]:
    def hour(moment: time) -> float:
        return moment.hour + moment.minute / 60 + moment.second / 3600

    starts = list(demand.periods.values())
    return {
        name: {
            "name": words(name),
            "span": f"{start:%H:%M} to {end:%H:%M}",
            "hours": (hour(end) - hour(start)) % 24 or 24,
        }
        for (name, start), end in zip(demand.periods.items(), [*starts[1:], starts[0]], strict=True)
    }


def _peak_cells(route: Row | None, privacy: PrivacySettings) -> Row:
    return {
        "Peak load": route and rounded(route["fullest"]["load"], privacy),
        "When": route and place_name(route["period"]["name"]).replace(" ", "\u00a0"),
        "On leaving": route and place_name(route["fullest"]["name"]),
        "Towards": route and place_name(route["stops"][-1]["name"]),
    }


def _profile(route: Row, privacy: PrivacySettings) -> Figure:
    """Loads are rounded, since the step from one link to the next may be a single rider."""
    # The number, which is not shown, keeps apart two calls at stops of one name.
    names = [f"{number:04} {shortened(stop['name'], 28)}" for number, stop in enumerate(route["stops"])]
    bars = []
    for name, stop in zip(names, route["stops"], strict=True):
        load = rounded(stop["load"], privacy)
        about, parts = f"Leaving {place_name(stop['name'])}: {load:,}", {"All riders": load}
        if stop["commuter_load"] is not None:
            commuters = rounded(stop["commuter_load"], privacy)
            about += f", of whom {commuters:,} commuters"
            parts = {"Commuters": commuters, "Others": load - commuters}
        bars += [{"stop": name, "who": who, "load": n, "about": about} for who, n in parts.items() if n]
    named = names[:: math.ceil(len(names) / STOPS_NAMED)]
    chart = (
        plot(bars)
        .mark_bar()
        .encode(
            alt.Y("stop:O", title=None)
            .scale(domain=names, paddingInner=0.1)
            .axis(values=named, labelExpr="slice(datum.value, 5)", labelFontSize=11, minExtent=175),
            alt.X("load:Q", title=f"Aboard on leaving, to the nearest {privacy.min_group_riders}").axis(
                labelExpr=SHORT_NUMBERS, tickCount=4, tickMinStep=privacy.min_group_riders
            ),
            colours("who", LOAD_COLOURS, bars),
            order="who:N",
            description="about:N",
        )
    )
    caption = "{name}, {span}.".format(**route["period"])
    return Figure(
        f"{route['name']} towards {place_name(route['stops'][-1]['name'])}",
        caption + " Assigned by shortest path." * route["is_assigned"],
        sized(chart, HALF, STOP_STEP * min(len(names), STOPS_NAMED)),
    )
