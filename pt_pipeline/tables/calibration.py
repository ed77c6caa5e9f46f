"""Where vehicles were, and rides with their stops and times restored."""

from pt_pipeline.tables.raw import MODE, ROUTE_ID, TAP_TIME, VEHICLE_ID
from pt_pipeline.tables.schema import CARD_TYPE, RIDER_ID, SERVICE_DATE, Column, Table

SOURCES = ("recorded", "gps", "inferred", "missing")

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
