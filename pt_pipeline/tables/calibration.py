"""Where vehicles were, and rides with their stops and times restored."""

from pt_pipeline.tables.raw import MODE, ROUTE_ID, TAP_TIME, VEHICLE_ID, WHO_RIDES
from pt_pipeline.tables.schema import (
    CARD_TYPE,
    OUR_FAULT,
    RIDER_ID,
    SERVICE_DATE,
    Column,
    Rule,
    Table,
    count,
    share,
)

SOURCES = ("recorded", "gps", "inferred", "missing")
VERDICTS = ("unverified", "right", "corrected", "doubtful")
AUDIT_TESTS = ("board_stop", "alight_stop", "tap_off", "gate_exit")

UNIT = Column("unit", "INTEGER", "Which of the vehicles that have this number, from 1.", required=True, low=1)

STOP_VISITS = Table(
    "stop_visits",
    about="When each vehicle was at each stop.",
    group="calibration",
    period="day",
    row="a vehicle at a stop",
    columns=[
        SERVICE_DATE,
        Column("vehicle_id", "VARCHAR", "The vehicle.", required=True),
        UNIT,
        Column("route_id", "VARCHAR", "The route that it was following, or failing that reporting."),
        Column("direction", "VARCHAR", "The direction, as the network names it."),
        Column("trip", "INTEGER", "Which of the vehicle's trips of the day this is, from 1.", low=1),
        Column("sequence", "INTEGER", "The stop's place in the trip's pattern."),
        Column("stop_id", "VARCHAR", "The stop.", required=True),
        Column("arrival_time", "TIMESTAMP", "When the vehicle reached the stop.", required=True),
        Column("departure_time", "TIMESTAMP", "When it left.", required=True),
        Column("seconds_from_fix", "INTEGER", "From the nearest fix: the more, the vaguer the times.", low=0),
        Column(
            "method",
            "VARCHAR",
            "`stop_order` if the vehicle was followed along its route, `position` if it only came near.",
            required=True,
            values=("stop_order", "position"),
        ),
    ],
    rules=[
        Rule(
            "leaves_after_arriving",
            "{visit ends before it begins|visits end before they begin}",
            OUR_FAULT,
            "departure_time < arrival_time",
        ),
        Rule(
            "follows_stop_order",
            "{visit was|visits were} found by position alone, which confuses the two sides of a street",
            "Deliver GTFS or route_stops.csv for these routes.",
            "method = 'position'",
            severity="warning",
            tolerance=0.1,
            example="ifnull(route_id, 'vehicle ' || vehicle_id)",
        ),
        Rule(
            "one_vehicle_per_number",
            "{visit is|visits are} by a vehicle whose number is in two places at once",
            "Such vehicles are told apart, but a tap that fits both gets no stop from GPS. Give them "
            "numbers of their own.",
            "unit > 1",
            severity="warning",
            example="vehicle_id",
        ),
    ],
    figures={"Found by position alone": "count(*) filter (method = 'position')"},
)

READER_CLOCKS = Table(
    "reader_clocks",
    about="How far off each fare reader's clock was.",
    group="calibration",
    period="day",
    row="the fare reader of a vehicle that has both taps and stop visits, until its clock is reset",
    key=("vehicle_id", "unit", "spell"),
    columns=[
        SERVICE_DATE,
        Column("vehicle_id", "VARCHAR", "The vehicle.", required=True),
        UNIT,
        Column("spell", "INTEGER", "1, and one more after each reset that day.", required=True, low=1),
        Column("first_tap_time", "TIMESTAMP", "The spell's first tap, by the reader's own clock."),
        count("taps", "Its taps."),
        Column("error_seconds", "INTEGER", "How far its clock seems to be ahead of GPS.", required=True),
        share(
            "confidence", "The probability that the error is right to within a few seconds.", required=True
        ),
        Column(
            "verdict",
            "VARCHAR",
            "`right` or `corrected` on good evidence. Otherwise `unverified`, and taken to be right, "
            "or `doubtful`: probably wrong by an unknown amount, so that its taps are not matched to visits.",
            required=True,
            values=VERDICTS,
        ),
        Column("is_applied", "BOOLEAN", "Whether the evidence sufficed to correct its times.", required=True),
    ],
    figures={
        "Corrected": "count(*) filter (is_applied)",
        "Doubtful": "count(*) filter (verdict = 'doubtful')",
        "Resets": "count(*) filter (spell > 1)",
        "Largest correction (s)": "max(abs(error_seconds)) filter (is_applied)",
    },
)

POSITION_OFFSETS = Table(
    "position_offsets",
    about="Offsets between positions and the stop list.",
    group="calibration",
    period="day",
    row="an offset from the stop list that was found in a source's positions, and removed",
    columns=[
        SERVICE_DATE,
        Column(
            "source",
            "VARCHAR",
            "`gps` for the fixes, or `afc` for the taps' own coordinates.",
            required=True,
            values=("afc", "gps"),
        ),
        Column("east_m", "INTEGER", "How far east of the stops the positions lay.", required=True),
        Column("north_m", "INTEGER", "How far north of them.", required=True),
        Column(
            "source_system", "VARCHAR", "The source's coordinate system, if the offset shows which it is."
        ),
        Column("stops_system", "VARCHAR", "The stop list's coordinate system, likewise."),
        Column("vehicles", "INTEGER", "The vehicles whose fixes had this offset.", low=1),
    ],
    rules=[
        Rule(
            "positions_agree_with_stops",
            "Positions are not in the stop list's coordinate system",
            "The offset was removed, so stops are restored rightly. Maps and exports keep the stop list's "
            "coordinates: check those.",
            "true",
            severity="warning",
            example="format('{} is {} m east and {} m north of the stops', source, east_m, north_m)",
        )
    ],
    figures={"Largest offset (m)": "round(max(sqrt(east_m * east_m + north_m * north_m)))"},
)

CALIBRATED_STAGES = Table(
    "calibrated_stages",
    about="Rides, with their stops and times restored.",
    group="calibration",
    period="day",
    row="a ride",
    columns=[
        SERVICE_DATE,
        RIDER_ID,
        CARD_TYPE,
        MODE,
        ROUTE_ID,
        Column("direction", "VARCHAR", "The direction, as the network names it; empty if unknown."),
        VEHICLE_ID,
        TAP_TIME,
        Column("board_time", "TIMESTAMP", "When the rider boarded; empty if unknown."),
        Column("board_stop", "VARCHAR", "Where the rider boarded."),
        Column("board_source", "VARCHAR", "Where board_stop comes from.", required=True, values=SOURCES),
        share("board_confidence", "For an inferred board_stop, the probability that it is right to 400 m."),
        Column("alight_time", "TIMESTAMP", "When the rider alighted; empty if unknown."),
        Column("alight_stop", "VARCHAR", "Where the rider alighted."),
        Column("alight_source", "VARCHAR", "Where alight_stop comes from.", required=True, values=SOURCES),
        share("alight_confidence", "The same for an inferred alight_stop."),
        Column("distance_m", "INTEGER", "Along the route if its stop order is known, else straight.", low=0),
        Column("has_gps", "BOOLEAN", "Whether one of its taps was matched to a stop visit."),
        *WHO_RIDES,
    ],
    rules=[
        Rule(
            "gps_coverage",
            "{ride on a vehicle matches|rides on a vehicle match} no GPS or, on a day without GPS, no stop",
            "If you deliver no GPS, map the fare files' stop columns or add GPS. If you do, it is missing "
            "for part of the day or fleet, or is in another time zone than the fares, or is over 2 km from "
            "the stops.",
            "if(exists (from raw_gps), not has_gps, board_source = 'missing' and alight_source = 'missing')",
            severity="warning",
            among="vehicle_id is not null and not is_gated(mode) "
            "and exists (from stops where lat is not null)",
            tolerance=0.3,
            example="strftime(tap_time, '%H:00')",
        ),
    ],
    figures={
        "Matched to GPS": "count(*) filter (has_gps)",
        "Boarding stops restored": "count(*) filter (board_source in ('gps', 'inferred'))",
        "Boarding stops missing": "count(*) filter (board_source = 'missing')",
        "Alighting stops restored": "count(*) filter (alight_source in ('gps', 'inferred'))",
        "Alighting stops missing": "count(*) filter (alight_source = 'missing')",
    },
)

SHARED_NUMBERS = Table(
    "shared_numbers",
    about="Card numbers that many people share.",
    group="calibration",
    period="day",
    row="a card number whose rides of the day no one person could make",
    key=("rider_id",),
    columns=[SERVICE_DATE, RIDER_ID, count("rides", "Its rides, which are in no chain.")],
    figures={"Rides": "coalesce(sum(rides), 0)"},
)

CALIBRATION_AUDIT = Table(
    "calibration_audit",
    about="How well hidden stops were restored.",
    group="calibration",
    period="day",
    row="a test in which recorded stops were hidden and then restored",
    key=("test",),
    columns=[
        SERVICE_DATE,
        Column(
            "test",
            "VARCHAR",
            "What was hidden: a boarding stop, an alighting stop, a whole tap-off, or an exit at a gate.",
            required=True,
            values=AUDIT_TESTS,
        ),
        count("hidden", "Rides in the test."),
        count("restored", "Those that got a stop back."),
        count("exact", "Those that got the recorded stop."),
        count("within_400_m", "Those that got it, or a stop within 400 m of it."),
        share("coverage", "Restored as a share of hidden.", required=True),
        share("exact_share", "Exact as a share of restored."),
        Column("mean_error_m", "DOUBLE", "Mean distance from the restored stop to the recorded one.", low=0),
    ],
    figures={
        "Restored (%)": "round(100 * sum(restored) / sum(hidden), 1)",
        "Of those, exact (%)": "round(100 * sum(exact) / nullif(sum(restored), 0), 1)",
    },
)


def _id_rules(kind: str, other: str, cost: str) -> list[Rule]:
    """Any unmatched id warns. A near-total mismatch blocks, since it otherwise looks like success."""
    return [
        Rule(
            f"{kind}s_known",
            f"{{{kind} id is|{kind} ids are}} not in {other}",
            cost,
            "not is_matched",
            severity="warning",
            among=f"kind = '{kind}'",
            example="ifnull(hint, id)",
        ),
        Rule(
            f"{kind}_ids_agree",
            f"{{{kind} id of the fares is|{kind} ids of the fares are}} not in {other}",
            "Map the columns in pipeline.toml so that both spell them alike, or forget the file that does "
            "not belong.",
            "not is_matched",
            among=f"kind = '{kind}' and must_match",
            tolerance=0.95,
            example="ifnull(hint, id)",
        ),
    ]


ID_MATCHES = Table(
    "id_matches",
    about="Ids that one source has and another lacks.",
    group="calibration",
    period="day",
    row="a stop, route or vehicle id that another delivered source should also have",
    columns=[
        SERVICE_DATE,
        Column("source", "VARCHAR", "The source that names it.", required=True, values=("afc", "gps")),
        Column("kind", "VARCHAR", "What it names.", required=True, values=("stop", "route", "vehicle")),
        Column("id", "VARCHAR", "The id, as that source spells it.", required=True),
        count("rows", "How often that source names it."),
        Column(
            "is_matched", "BOOLEAN", "Whether the stop list, the network or the GPS has it.", required=True
        ),
        Column(
            "must_match",
            "BOOLEAN",
            "False if the other source may cover something else, or the day has too few rows to tell.",
            required=True,
        ),
        Column("hint", "VARCHAR", "Where most ids of its kind are unmatched, a column that would match."),
    ],
    rules=[
        *_id_rules("stop", "the stop list", "Such a stop has no position: add it to the stop list."),
        *_id_rules("route", "the network", "Such a route has no stop order: add it to the network."),
        *_id_rules("vehicle", "the GPS", "Such a vehicle keeps only its recorded stops: deliver its GPS."),
    ],
    figures={
        "Unmatched ids": "count(*) filter (not is_matched)",
        "Rows that name them": "sum(rows) filter (not is_matched)",
    },
)
