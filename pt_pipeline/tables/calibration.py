"""Where vehicles were, and rides with their stops and times restored."""

from pt_pipeline.tables.raw import MODE, ROUTE_ID, TAP_TIME, VEHICLE_ID
from pt_pipeline.tables.schema import CARD_TYPE, RIDER_ID, SERVICE_DATE, Column, Table, count, share

SOURCES = ("recorded", "gps", "inferred", "missing")

STOP_VISITS = Table(
    "stop_visits",
    group="calibration",
    period="day",
    row="a vehicle at a stop",
    columns=[
        SERVICE_DATE,
        Column("vehicle_id", "VARCHAR", "The vehicle.", required=True),
        ROUTE_ID,
        Column("stop_id", "VARCHAR", "The stop.", required=True),
        Column("arrival_time", "TIMESTAMP", "When the vehicle reached the stop.", required=True),
        Column("departure_time", "TIMESTAMP", "When it left.", required=True),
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
            values=("board_stop", "alight_stop", "tap_off"),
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
