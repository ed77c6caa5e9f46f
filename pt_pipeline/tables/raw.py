"""What was delivered, typed and pseudonymised, and the account of every row."""

from pt_pipeline.tables.schema import CARD_TYPE, MODES, RIDER_ID, SERVICE_DATE, Column, Table, count, position

MODE = Column("mode", "VARCHAR", "The kind of vehicle.", required=True, values=MODES)
ROUTE_ID = Column("route_id", "VARCHAR", "The route or line.")
VEHICLE_ID = Column("vehicle_id", "VARCHAR", "The vehicle.")
TAP_TIME = Column("tap_time", "TIMESTAMP", "The ride's first recorded time, unchanged.", required=True)
SOURCE = Column("source", "VARCHAR", "The landing folder.", required=True)
FILE = Column("file", "VARCHAR", "The file's path within that folder.", required=True)
VALIDITY = [
    Column("valid_from", "DATE", "First day of this edition of the network; empty for the earliest."),
    Column("valid_to", "DATE", "Its last day; empty for the latest."),
]

DELIVERIES = Table(
    "deliveries",
    group="raw",
    period="whole",
    row="a file as it was delivered",
    columns=[SOURCE, FILE, Column("error", "VARCHAR", "Why the file could not be used, if so.")],
)

RAW_AFC = Table(
    "raw_afc",
    group="raw",
    period="day",
    row="a fare record, typed and pseudonymised",
    columns=[
        SERVICE_DATE,
        RIDER_ID,
        CARD_TYPE,
        MODE,
        ROUTE_ID,
        VEHICLE_ID,
        Column("board_time", "TIMESTAMP", "When the rider tapped on."),
        Column("board_stop", "VARCHAR", "Where the rider tapped on."),
        *position("board_", "the tap-on"),
        Column("alight_time", "TIMESTAMP", "When the rider tapped off."),
        Column("alight_stop", "VARCHAR", "Where the rider tapped off."),
        *position("alight_", "the tap-off"),
        Column(
            "is_paired_exit",
            "BOOLEAN",
            "A tap-off whose time and stop were copied to its tap-on's row. Every other row is one ride.",
            required=True,
        ),
    ],
)

RAW_GPS = Table(
    "raw_gps",
    group="raw",
    period="day",
    row="a vehicle fix",
    columns=[
        SERVICE_DATE,
        Column("vehicle_id", "VARCHAR", "The vehicle.", required=True),
        ROUTE_ID,
        Column("time", "TIMESTAMP", "When the fix was taken.", required=True),
        *position("", "the vehicle", required=True),
    ],
)

STOPS = Table(
    "stops",
    group="raw",
    period="whole",
    row="a stop or station, in one edition of the network",
    key=("valid_from", "stop_id"),
    span=("valid_from", "valid_to"),
    columns=[
        Column("stop_id", "VARCHAR", "The stop.", required=True),
        Column("name", "VARCHAR", "Its name."),
        *position("", "the stop"),
        Column("parent_station", "VARCHAR", "The station that a platform belongs to."),
        Column("zone", "VARCHAR", "The zone that the stop list gives it."),
        *VALIDITY,
    ],
)

ROUTE_STOPS = Table(
    "route_stops",
    group="raw",
    period="whole",
    row="a stop in the order of one of a route's patterns, in one edition of the network",
    key=("valid_from", "route_id", "pattern", "sequence"),
    span=("valid_from", "valid_to"),
    columns=[
        Column("route_id", "VARCHAR", "The route.", required=True),
        Column("route_name", "VARCHAR", "Its public number or name."),
        Column("direction", "VARCHAR", "The direction, as the network names it."),
        Column("pattern", "INTEGER", "One order of stops: a direction, branch or short turn.", required=True),
        Column("sequence", "INTEGER", "The stop's place in the pattern, from 1.", required=True, low=1),
        Column("stop_id", "VARCHAR", "The stop.", required=True),
        *VALIDITY,
    ],
)

SURVEY = Table(
    "survey",
    group="raw",
    period="whole",
    row="a questionnaire",
    columns=[
        RIDER_ID,
        Column("survey_date", "DATE", "When it was answered.", required=True),
        Column("is_commuter", "BOOLEAN", "Whether the respondent commutes by public transport."),
        Column("weight", "DOUBLE", "The survey's own weight, if it has one.", low=0),
        Column("answers", "MAP(VARCHAR, VARCHAR)", "The other columns: demographics and scale items."),
    ],
)

ROW_LEDGER = Table(
    "row_ledger",
    group="raw",
    period="whole",
    row="the rows of one delivered file that met one outcome",
    span=("first_day", "last_day"),
    columns=[
        SOURCE,
        FILE,
        Column("outcome", "VARCHAR", "`kept`, or why the rows were set aside.", required=True),
        count("rows", "How many."),
        Column("first_day", "DATE", "The file's first service day."),
        Column("last_day", "DATE", "Its last."),
    ],
)
