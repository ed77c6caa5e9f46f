"""What was delivered, typed and pseudonymised, and the account of every row."""

from pt_pipeline.tables.schema import (
    CARD_TYPE,
    MODES,
    OUR_FAULT,
    RIDER_ID,
    SERVICE_DATE,
    Column,
    Rule,
    Table,
    count,
    position,
)

MODE = Column("mode", "VARCHAR", "The kind of vehicle.", required=True, values=MODES)
ROUTE_ID = Column("route_id", "VARCHAR", "The route or line.")
VEHICLE_ID = Column("vehicle_id", "VARCHAR", "The vehicle.")
TRIP_ID = Column("trip_id", "VARCHAR", "The timetable's trip, if the record names it.")
TRAVELLERS = ("holder", "companion", "shared_number", "no_card")
IS_HOLDERS = "ifnull(traveller, 'holder') = 'holder'"
"""SQL for whether a ride is part of a rider's own journeys."""
PASSENGERS = Column("passengers", "INTEGER", "How many people the ride carries.", required=True, low=1)
WHO_RIDES = [
    PASSENGERS,
    Column(
        "traveller",
        "VARCHAR",
        "Whose ride it is. Only the card holder's own rides join into chains. With no card, `rider_id` is 0.",
        required=True,
        values=TRAVELLERS,
    ),
    Column("is_transfer", "BOOLEAN", "Whether the fare system calls its tap-on a transfer."),
]
TAP_TIME = Column("tap_time", "TIMESTAMP", "The ride's first recorded time, unchanged.", required=True)
SOURCE = Column("source", "VARCHAR", "The landing folder.", required=True)
FILE = Column("file", "VARCHAR", "The file's path within that folder.", required=True)
DELIVERY = Column("delivery", "INTEGER", "The delivery's number, in order of arrival.", required=True)
OUTCOME = Column("outcome", "VARCHAR", "`kept`, or why the rows were set aside.", required=True)
FILE_DAYS = [
    Column("first_day", "DATE", "The file's first service day."),
    Column("last_day", "DATE", "Its last."),
]
VALIDITY = [
    Column("valid_from", "DATE", "First day of this edition of the network; empty for the earliest."),
    Column("valid_to", "DATE", "Its last day; empty for the latest."),
]
_FILE_AND_NUMBER = "source || '/' || file || ' (delivery ' || delivery || ')'"

DELIVERIES = Table(
    "deliveries",
    about="Every file that has landed, and whether it could be read.",
    group="raw",
    period="whole",
    row="a file as it was delivered",
    key=("delivery",),
    columns=[
        DELIVERY,
        SOURCE,
        FILE,
        Column("layout", "VARCHAR", "What it was read as, such as `rides`, `taps` or `gtfs`."),
        count("rows", "Its data rows."),
        count("days", "Service days on which it has records."),
        *FILE_DAYS,
        Column("error", "VARCHAR", "Why the file could not be used, if so."),
        Column("is_landed", "BOOLEAN", "Whether the file is still there, unchanged."),
        Column("has_old_settings", "BOOLEAN", "Its block or the time zone changed after the file had gone."),
        Column("cards_removed", "BIGINT", "Card numbers that were found in its other columns, and removed."),
    ],
    rules=[
        Rule(
            "files_are_readable",
            "{landed file|landed files} could not be used",
            "`pt-pipeline inspect FILE` shows how a file is read.",
            "error is not null and is_landed",
            severity="warning",
            example="error",
        ),
        Rule(
            "failed_files_were_sent_again",
            "{file that failed was|files that failed were} overwritten or removed unread",
            "Land a mended copy, or give the delivery's number to `pt-pipeline forget`.",
            "error is not null and not is_landed",
            severity="warning",
            example=_FILE_AND_NUMBER,
        ),
        Rule(
            "read_with_present_settings",
            "{file that has gone was|files that have gone were} read with another block or time zone",
            "If that reading was wrong, land the file or a fresh export, or give its number to `pt-pipeline "
            "forget`.",
            "has_old_settings",
            severity="warning",
            example=_FILE_AND_NUMBER,
        ),
        Rule(
            "cards_are_in_their_column",
            "{fare file has|fare files have} card numbers in other columns, where they were removed",
            "Check the [[afc]] block of pipeline.toml, and the file for shifted rows.",
            "source = 'afc' and cards_removed > 0",
            severity="warning",
            example=_FILE_AND_NUMBER,
        ),
    ],
    figures={"data rows": "sum(rows)", "failed files": "count(error)"},
)

# The fields of a fare file, and the columns of its copy in the archive, are taken from these.
FARE = [CARD_TYPE, MODE, ROUTE_ID, VEHICLE_ID]
BOARDING, ALIGHTING = (
    [
        Column(f"{end}_time", "TIMESTAMP", f"When the rider tapped {event}."),
        Column(f"{end}_stop", "VARCHAR", f"Where the rider tapped {event}."),
        *position(f"{end}_", f"the tap-{event}"),
    ]
    for end, event in [("board", "on"), ("alight", "off")]
)

RAW_AFC = Table(
    "raw_afc",
    about="The day's fare records, with taps paired into rides.",
    group="raw",
    period="day",
    row="a fare record, typed and pseudonymised",
    columns=[
        SERVICE_DATE,
        RIDER_ID,
        *FARE,
        *BOARDING,
        *ALIGHTING,
        Column(
            "is_paired_exit",
            "BOOLEAN",
            "A tap-off whose time and stop were copied to its tap-on's row. Every other row is one ride.",
            required=True,
        ),
        TRIP_ID,
        *WHO_RIDES,
    ],
    rules=[
        Rule(
            "has_a_time",
            "{record has|records have} no time",
            OUR_FAULT,
            "board_time is null and alight_time is null",
        ),
        Rule(
            "card_types_are_known",
            "{record has|records have} the card type `other`, which is not counted among adults",
            "Give card_type a value map in the [[afc]] block of pipeline.toml.",
            "card_type = 'other'",
            severity="warning",
            tolerance=0.5,
        ),
        Rule(
            "most_fares_have_a_rider",
            "{record has|records have} no card, or a number that many people share",
            "Such fares count as boardings only. Check card_id in the [[afc]] block of pipeline.toml.",
            "traveller in ('shared_number', 'no_card')",
            severity="warning",
            tolerance=0.9,
        ),
    ],
    figures={
        "rides": "count(*) filter (not is_paired_exit)",
        "rides with both times": "count(*) filter (board_time is not null and alight_time is not null)",
        "rides with a boarding stop": "count(board_stop)",
    },
)


def _is_near_the_stops(lat: str, lon: str) -> str:
    bounds = (
        f"{value} between (select min({axis}) - 1 from stops) and (select max({axis}) + 1 from stops)"
        for value, axis in [(lat, "lat"), (lon, "lon")]
    )
    return f"({' and '.join(bounds)})"


LOOKS_SWAPPED = f"(not {_is_near_the_stops('lat', 'lon')} and {_is_near_the_stops('lon', 'lat')})"
"""Whether a fix would lie among the stops only if its latitude and longitude changed places."""

RAW_GPS = Table(
    "raw_gps",
    about="The day's vehicle positions.",
    group="raw",
    period="day",
    row="a vehicle fix",
    columns=[
        SERVICE_DATE,
        Column("vehicle_id", "VARCHAR", "The vehicle.", required=True),
        ROUTE_ID,
        Column("time", "TIMESTAMP", "When the fix was taken.", required=True),
        *position("", "the vehicle", required=True),
        TRIP_ID,
    ],
    rules=[
        Rule(
            "lat_and_lon_not_swapped",
            "{fix has|fixes have} latitude and longitude swapped",
            "Swap lat and lon in the [[gps]] block of pipeline.toml, or in [stops] if the stop list is the "
            "wrong one, or forget the file.",
            f"exists (from gps_outcomes where swapped_file is not null) and {LOOKS_SWAPPED}",
            example="select string_agg(distinct swapped_file, ', ' order by swapped_file) from gps_outcomes",
        ),
        Rule(
            "fixes_near_the_stops",
            "{fix lies|fixes lie} over a degree from the network",
            "Check that both are in WGS 84 degrees, for one city.",
            f"not {_is_near_the_stops('lat', 'lon')}",
            severity="warning",
            tolerance=0.05,
            example="'vehicle ' || vehicle_id",
        ),
    ],
    figures={"first fix": "min(time)::varchar", "last fix": "max(time)::varchar"},
)


def _daily_outcomes(name: str, record: str, *more: Column) -> Table:
    return Table(
        name,
        about=f"What became of each delivery's {record} of the day.",
        group="raw",
        period="day",
        row=f"one delivery's {record} of one day that met one outcome",
        columns=[
            SERVICE_DATE,
            Column("reading", "VARCHAR", "The delivery, and which reading of it.", required=True),
            OUTCOME,
            count("rows", "How many."),
            Column("listed_rows", "BIGINT[]", "Where the first of them are in the file, unless kept."),
            *more,
        ],
        figures={"rows set aside": "coalesce(sum(rows) filter (outcome <> 'kept'), 0)"},
    )


AFC_OUTCOMES = _daily_outcomes("afc_outcomes", "fare records")
GPS_OUTCOMES = _daily_outcomes(
    "gps_outcomes",
    "fixes",
    Column("swapped_file", "VARCHAR", "The delivery's file, if most of its fixes have lat and lon swapped."),
)

STOPS = Table(
    "stops",
    about="The network's stops and stations.",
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
        Column(
            "is_ambiguous", "BOOLEAN", "Two feeds give its id to different places, so it has its feed's name."
        ),
        *VALIDITY,
        Column("stop_code", "VARCHAR", "The code that riders see."),
        Column("other_ids", "VARCHAR[]", "The ids of its entrances, and its feed's id if that is ambiguous."),
        Column("transfers_to", "VARCHAR[]", "The stops to which its feed designates a transfer."),
    ],
    figures={
        "stops": "count(distinct stop_id)",
        "without a position": "count(distinct stop_id) filter (lat is null)",
        "editions": "count(distinct [valid_from])",
    },
)

ROUTE_STOPS = Table(
    "route_stops",
    about="The order of each route's stops.",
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
        Column("is_ambiguous", "BOOLEAN", "Feeds that are in force together both have this route id."),
        *VALIDITY,
        Column("can_board", "BOOLEAN", "False if none of the pattern's trips picks riders up here."),
        Column("can_alight", "BOOLEAN", "False if none of them sets riders down here."),
    ],
    rules=[
        Rule(
            "ids_name_one_route",
            "Two feeds use one route id, so a ride on one route may be placed at the other's stops",
            "Change the id in one feed and its fares, or forget an old feed.",
            "is_ambiguous",
            severity="warning",
            example="route_id",
        ),
        Rule(
            "stops_are_listed",
            "{stop of a route is|stops of routes are} not in the stop list",
            "Check that both files use the same stop ids.",
            "stop_id not in (select stop_id from stops)",
            severity="warning",
            example="stop_id",
        ),
    ],
    figures={"routes": "count(distinct route_id)", "patterns": "count(distinct (route_id, pattern))"},
)

ROUTE_PATTERNS = Table(
    "route_patterns",
    about="When each pattern runs, and its trips.",
    group="raw",
    period="whole",
    row="one of a route's patterns, in one edition of the network",
    key=("valid_from", "route_id", "pattern"),
    span=("valid_from", "valid_to"),
    columns=[
        Column("route_id", "VARCHAR", "The route.", required=True),
        Column("pattern", "INTEGER", "The pattern, as in `route_stops`.", required=True),
        Column("mode", "VARCHAR", "The kind of vehicle, if a feed says.", values=MODES),
        Column("calendar_start", "DATE", "The first day of its feed's calendars."),
        Column("calendar", "VARCHAR", "A digit for each day from then: 1 if it runs. Empty if not known."),
        Column("trip_ids", "VARCHAR[]", "The feed's trips that follow it."),
        *VALIDITY,
    ],
    figures={"trips": "coalesce(sum(len(trip_ids)), 0)"},
)

ZONES = Table(
    "zones",
    about="The zones that were delivered as polygons.",
    group="raw",
    period="whole",
    row="a zone",
    key=("zone",),
    columns=[
        Column("zone", "VARCHAR", "The zone's id.", required=True),
        Column(
            "zone_name", "VARCHAR", "Its name, followed by its id if another has the same.", required=True
        ),
        *position("", "its centre", required=True),
        Column("geometry", "VARCHAR", "Its outline as a valid GeoJSON geometry, in WGS 84.", required=True),
        FILE,
    ],
)

SURVEY = Table(
    "survey",
    about="The questionnaires, under the riders' ids.",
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
    figures={"cards": "count(distinct rider_id)", "commuters": "count(*) filter (is_commuter)"},
)

BOARDING_COUNTS = Table(
    "boarding_counts",
    about="Boardings that were counted apart from the fares.",
    group="raw",
    period="whole",
    row="a day's count on a route, at a stop, or on a route at a stop",
    span=("service_date", "service_date"),
    columns=[
        SERVICE_DATE,
        Column("route_id", "VARCHAR", "The route; empty for all routes at the stop."),
        Column("stop_id", "VARCHAR", "The stop; empty for all stops of the route."),
        Column("boardings", "DOUBLE", "How many people boarded.", required=True, low=0),
    ],
    figures={"days": "count(distinct service_date)", "routes": "count(distinct route_id)"},
)

ROW_LEDGER = Table(
    "row_ledger",
    about="What became of every delivered row.",
    group="raw",
    period="whole",
    row="the rows of one delivered file that met one outcome",
    span=("first_day", "last_day"),
    columns=[
        SOURCE,
        FILE,
        OUTCOME,
        count("rows", "How many."),
        *FILE_DAYS,
        DELIVERY,
        Column("is_unreadable", "BOOLEAN", "Whether the outcome is a fault in the rows.", required=True),
    ],
    rules=[
        Rule(
            "few_rows_unreadable",
            "{fault costs|faults each cost} a file over 5% of its rows",
            "`rejected_rows` shows those rows.",
            "is_unreadable and rows > 0.05 * "
            "(select sum(whole.rows) from row_ledger as whole where whole.delivery = row_ledger.delivery)",
            severity="warning",
            example="source || '/' || file || ': ' || outcome",
        )
    ],
    figures={
        "rows delivered": "coalesce(sum(rows), 0)",
        "rows kept": "coalesce(sum(rows) filter (outcome = 'kept'), 0)",
        "rows unreadable": "coalesce(sum(rows) filter (is_unreadable), 0)",
    },
)

REJECTED_ROWS = Table(
    "rejected_rows",
    about="The rows that were set aside, and why.",
    group="raw",
    period="whole",
    row="a row of a delivered file that was set aside",
    columns=[
        SOURCE,
        FILE,
        Column(
            "row", "BIGINT", "Its line in the file, or its row in a sheet or Parquet file.", required=True
        ),
        Column("reason", "VARCHAR", "Its outcome in `row_ledger`.", required=True),
        Column("detail", "VARCHAR", "The value at fault, masked if it could be a card number."),
        DELIVERY,
    ],
    figures={"files": "count(distinct delivery)", "reasons": "count(distinct reason)"},
)
