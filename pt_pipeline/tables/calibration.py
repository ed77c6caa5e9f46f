"""Where vehicles were, and rides with their stops and times restored."""

from pt_pipeline.tables.raw import MODE, ROUTE_ID, TAP_TIME, VEHICLE_ID
from pt_pipeline.tables.schema import CARD_TYPE, RIDER_ID, SERVICE_DATE, Column, Table, count, share

SOURCES = ("recorded", "gps", "inferred", "missing")
VERDICTS = ("unverified", "right", "corrected", "doubtful")
AUDIT_TESTS = ("board_stop", "alight_stop", "tap_off")

STOP_VISITS = Table(
    "stop_visits",
    group="calibration",
    period="day",
    row="a vehicle at a stop",
    columns=[
        SERVICE_DATE,
        Column("vehicle_id", "VARCHAR", "The vehicle.", required=True),
        Column("route_id", "VARCHAR", "The network's route that it was following."),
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
)

READER_CLOCKS = Table(
    "reader_clocks",
    group="calibration",
    period="day",
    row="the fare reader of a vehicle that has both taps and stop visits",
    key=("vehicle_id",),
    columns=[
        SERVICE_DATE,
        Column("vehicle_id", "VARCHAR", "The vehicle.", required=True),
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
)

CALIBRATED_STAGES = Table(
    "calibrated_stages",
    group="calibration",
    period="day",
    row="a ride",
    columns=[
        SERVICE_DATE,
        RIDER_ID,
        CARD_TYPE,
        MODE,
        ROUTE_ID,
        VEHICLE_ID,
        TAP_TIME,
        Column("board_time", "TIMESTAMP", "When the rider boarded; empty if unknown."),
        Column("board_stop", "VARCHAR", "Where the rider boarded."),
        Column("board_source", "VARCHAR", "Where board_stop comes from.", required=True, values=SOURCES),
        Column("alight_time", "TIMESTAMP", "When the rider alighted; empty if unknown."),
        Column("alight_stop", "VARCHAR", "Where the rider alighted."),
        Column("alight_source", "VARCHAR", "Where alight_stop comes from.", required=True, values=SOURCES),
        Column("distance_m", "INTEGER", "Along the route if its stop order is known, else straight.", low=0),
        Column("has_gps", "BOOLEAN", "Whether one of its taps was matched to a stop visit."),
    ],
)

CALIBRATION_AUDIT = Table(
    "calibration_audit",
    group="calibration",
    period="day",
    row="a test in which recorded stops were hidden and then restored",
    key=("test",),
    columns=[
        SERVICE_DATE,
        Column(
            "test",
            "VARCHAR",
            "What was hidden: a boarding stop, an alighting stop, or a whole tap-off with its time.",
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
)
