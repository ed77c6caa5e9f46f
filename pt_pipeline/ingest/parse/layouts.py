"""The kinds of table that can land: their fields, their faults, and the record that a row becomes."""

from dataclasses import dataclass, field
from typing import Literal

from pt_pipeline.riders import NO_CARD
from pt_pipeline.settings.sources import (
    RIDE_FIELDS,
    SKIP,
    TAP_FIELDS,
    AfcSource,
    CountsSource,
    GpsSource,
    RouteStopsSource,
    Source,
    StopsSource,
    SurveySource,
)
from pt_pipeline.tables.raw import ALIGHTING, BOARDING, FARE, RAW_AFC
from pt_pipeline.tables.schema import Column

FieldType = Literal["id", "text", "time", "date", "lat", "lon", "amount", "code"]

TIDES_TRIP_FIELDS = ("trip_id_performed", "trip_id_scheduled", "pattern_id")
"""Any of these shows that a tap was made on board."""

PATTERN_DETAILS = ("route_mode", "no_pickup", "no_drop_off", "calendar_start", "calendar", "trip_ids")
ADDED_COLUMNS = (
    *("trip_id", "passengers", "amount", "is_transfer", "is_void"),
    *("stop_code", "entrance_ids", "transfers_to", *PATTERN_DETAILS),
)
"""Columns that the archive's older copies lack. An empty one means what those copies meant."""
MAX_PASSENGERS = 5000

_TYPES_BY_ENDING: dict[str, FieldType] = {
    "time": "time",
    "date": "date",
    "lat": "lat",
    "lon": "lon",
    "weight": "amount",
    "sequence": "amount",
    "name": "text",
    "passengers": "amount",
    "boardings": "amount",
    # A row is not rejected for a value of these that cannot be read.
    **dict.fromkeys([*TIDES_TRIP_FIELDS, "trip_id", "trip_type", "amount"], "text"),
    "mode": "code",
    "card_type": "code",
    "event": "code",
    "is_commuter": "code",
}

SQL_TYPES = {"time": "timestamp", "date": "date", "lat": "double", "lon": "double", "amount": "double"}
_COLUMN_TYPES = {
    **{column.name: column.type.lower() for column in RAW_AFC.columns},
    "rider_id_by_length": "ubigint[]",
    "answers": "map(varchar, varchar)",
    **dict.fromkeys(["stop_ids", "entrance_ids", "transfers_to", "trip_ids"], "varchar[]"),
    **dict.fromkeys(["no_pickup", "no_drop_off"], "bigint[]"),
    "calendar_start": "date",
    "amount": "double",
    **dict.fromkeys(["is_tap", "is_in_repeated_hour", "is_commuter", "is_void"], "boolean"),
}

# The names that TIDES and GTFS give our fields.
ALIASES = {
    "card_id": ("token_id",),
    "card_type": ("rider_category",),
    "time": ("event_timestamp", "timestamp"),
    "event": ("fare_action",),
    "passengers": ("num_riders",),
    "lat": ("latitude", "stop_lat"),
    "lon": ("longitude", "stop_lon", "lng"),
    "name": ("stop_name",),
    "direction": ("direction_id",),
    "sequence": ("stop_sequence",),
}

# Codes that need no value map, in lower case. Those of TIDES are among them.
SYNONYMS: dict[str, dict[str, tuple[str, ...]]] = {
    "mode": {"metro": ("subway", "underground"), "rail": ("train",)},
    "card_type": {
        "adult": (
            "regular",
            "full",
            "full fare",
            "standard",
            "general",
            "normal",
            "adult fare",
            "regular fare",
        ),
        "student": ("youth", "child"),
        "senior": ("elderly", "senior citizen"),
        "staff": ("employee",),
        "other": ("other reduced",),
    },
    "event": {
        "on": ("in", "enter", "entry", "board", "tap on", "tap in"),
        "transfer": ("transfer entrance",),
        "off": ("out", "exit", "alight", "tap off", "tap out", "transfer exit"),
        SKIP: (
            *("top up", "topup", "refund", "purchase", "add", "new", "capture", "extend"),
            *("combine", "activate", "adjust", "other", "unknown action type"),
        ),
    },
    "is_commuter": {"true": ("yes", "y", "t", "1", "1.0"), "false": ("no", "n", "f", "0", "0.0")},
}


def sql_type(name: str) -> str:
    """The type of a field, or of a column of a record."""
    return _COLUMN_TYPES.get(name) or SQL_TYPES.get(type_of(name), "varchar")


def type_of(name: str) -> FieldType:
    return next((type_ for ending, type_ in _TYPES_BY_ENDING.items() if name.endswith(ending)), "id")


@dataclass(frozen=True)
class Layout:
    """Its SQL reads the typed fields by name. A field that the file lacks is null."""

    name: str
    fields: tuple[str, ...]
    needs: tuple[tuple[str, ...], ...]
    """The file must have a column for one field of each group."""
    faults: dict[str, str]
    """Outcomes, each with the condition for a row to meet it."""
    record: dict[str, str] = field(default_factory=dict)
    """The columns that are kept. By default, the fields."""
    is_daily: bool = False
    """Whether records have a `time`, by which they are cut into service days."""
    verbatim: tuple[str, ...] = ()
    """The ids that a program wrote, in which `NA` and `1E+5` mean just that."""

    @property
    def columns(self) -> list[str]:
        """The columns of a record, for the raw tables."""
        return [name for name in self.record or self.fields if name != "card_length"]


_RIDER = {"rider_id": "rider_id_of(card_id)", "card_length": "strlen(card_id)::integer"}


_TRIP = "coalesce(trip_id, trip_id_scheduled, trip_id_performed)"
_PASSENGER_FAULTS = {
    "no_passengers": "passengers = 0",
    "bad_passengers": f"passengers > {MAX_PASSENGERS} or passengers <> round(passengers)",
}


def _position(prefix: str = "") -> dict[str, str]:
    """A receiver without a fix reports 0, 0."""
    is_known = f"abs({prefix}lat) + abs({prefix}lon) > 0"
    return {f"{prefix}{axis}": f"if({is_known}, {prefix}{axis}, null)" for axis in ("lat", "lon")}


def _unchanged(columns: list[Column]) -> dict[str, str]:
    return {column.name: column.name for column in columns}


def _tap_as(end: list[Column], condition: str) -> dict[str, str]:
    """A tap's fields as one end of a ride."""
    values = ("time", "stop_id", *_position().values())
    return {column.name: f"if({condition}, {value}, null)" for column, value in zip(end, values, strict=True)}


def _missing(*names: str) -> dict[str, str]:
    return {f"missing_{name}": f"{name} is null" for name in names}


def _fare_record(mode: str, ends: dict[str, str], is_tap: str, is_in_repeated_hour: str) -> dict[str, str]:
    return {
        **_RIDER,
        "rider_id": f"coalesce(rider_id_of(card_id), {NO_CARD})::ubigint",
        **_unchanged(FARE),
        "card_type": "coalesce(card_type, 'adult')",
        "mode": f"coalesce(mode, {mode})",
        **ends,
        "is_tap": is_tap,
        "is_in_repeated_hour": is_in_repeated_hour,
        "trip_id": _TRIP,
        "passengers": "nullif(passengers, 1)::integer",
    }


RIDES = Layout(
    "rides",
    RIDE_FIELDS + TIDES_TRIP_FIELDS,
    needs=(("card_id",), ("board_time", "alight_time")),
    faults={
        **_PASSENGER_FAULTS,
        "missing_time": "board_time is null and alight_time is null",
        "alights_before_boarding": "case when past_midnight(board_time, alight_time) < board_time "
        "then not clocks_go_back(board_time, alight_time) end",
    },
    record={
        "time": "coalesce(board_time, alight_time)",
        **_fare_record(
            mode="'bus'",
            ends={
                **_unchanged(BOARDING + ALIGHTING),
                **_position("board_"),
                **_position("alight_"),
                "alight_time": "past_midnight(board_time, alight_time)",
            },
            is_tap="false",
            is_in_repeated_hour="is_in_repeated_hour(coalesce(board_time, alight_time), "
            "coalesce(board_time_utc, alight_time_utc))",
        ),
    },
    is_daily=True,
)

_IS_ON, _IS_OFF = "event is distinct from 'off'", "event = 'off'"
_ON_BOARD = ", ".join(["vehicle_id", "route_id", *TIDES_TRIP_FIELDS])
TAPS = Layout(
    "taps",
    TAP_FIELDS + TIDES_TRIP_FIELDS,
    needs=(("card_id",), ("time",)),
    faults={
        **_missing("time"),
        **{
            outcome: f"({test}) and event is distinct from 'void'"
            for outcome, test in _PASSENGER_FAULTS.items()
        },
    },
    record={
        "time": "time",
        **_fare_record(
            # Taps in and out that name no vehicle, route or trip were made at gates.
            mode=f"if(event is not null and coalesce({_ON_BOARD}) is null, 'metro', 'bus')",
            ends=_tap_as(BOARDING, _IS_ON) | _tap_as(ALIGHTING, _IS_OFF),
            is_tap="event is not null",
            is_in_repeated_hour="is_in_repeated_hour(time, time_utc)",
        ),
        # Only a void needs the amount. A longer number could be a card's, in a shifted row.
        "amount": "if(abs(read_number(amount)) < 1e6, abs(read_number(amount)), null)",
        "is_transfer": "nullif(event = 'transfer', false)",
        "is_void": "nullif(event = 'void', false)",
    },
    is_daily=True,
)

FIXES = Layout(
    "fixes",
    (*GpsSource.fields, "trip_id_scheduled", "trip_id_performed", "trip_type"),
    needs=(("vehicle_id",), ("time",), ("lat",), ("lon",)),
    faults={
        # Riders board during a layover, but not on the way to or from one.
        "not_in_service": "regexp_matches(trip_type, '(?i)deadhead|pull.?(in|out)|not in service')",
        **_missing("vehicle_id", "time"),
        "missing_position": "coalesce(abs(lat) + abs(lon), 0) = 0",
    },
    record={name: name for name in GpsSource.fields if name != "trip_id"} | {"trip_id": _TRIP},
    is_daily=True,
)

STOP_LIST = Layout(
    "stops",
    StopsSource.fields,
    needs=(("stop_id",), ("lat",), ("lon",)),
    faults=_missing("stop_id"),
    record={name: name for name in StopsSource.fields} | _position(),
)

ROUTE_LIST = Layout(
    "route_stops",
    RouteStopsSource.fields,
    needs=(("route_id",), ("sequence",), ("stop_id",)),
    faults=_missing("route_id", "sequence", "stop_id"),
)

MAX_CARD_LENGTH = 20
SURVEY = Layout(
    "survey",
    SurveySource.fields,
    needs=(("card_id",), ("survey_date",), ("is_commuter",)),
    faults=_missing("card_id", "survey_date"),
    record={
        **_RIDER,
        # A spreadsheet drops leading zeros, and how many there were is known only from the fare files.
        "rider_id_by_length": f"""case when regexp_full_match(card_id, '[0-9]+') then [
            rider_id_of(repeat('0', length - strlen(card_id)) || card_id)
            for length in generate_series(1, {MAX_CARD_LENGTH})
        ] end""",
        "survey_date": "survey_date",
        "is_commuter": "is_commuter = 'true'",
        "weight": "weight",
        "answers": """map_from_entries([
            (answer.key, without_cards(coalesce(read_id(answer.value), answer.value), card_id))
            for answer in map_entries(answers) if answer.value is not null
        ])""",
    },
)

COUNTS = Layout(
    "counts",
    CountsSource.fields,
    needs=(("service_date",), ("boardings",), ("route_id", "stop_id")),
    faults={
        **_missing("service_date", "boardings"),
        "missing_route_id": "route_id is null and stop_id is null",
    },
)

_LAYOUTS = {
    GpsSource: FIXES,
    StopsSource: STOP_LIST,
    RouteStopsSource: ROUTE_LIST,
    SurveySource: SURVEY,
    CountsSource: COUNTS,
}


def layouts_for(block: Source) -> list[Layout]:
    """The layouts that a block's files may have, the likeliest first."""
    if not isinstance(block, AfcSource):
        return [_LAYOUTS[type(block)]]
    return [
        layout
        for layout in (RIDES, TAPS)
        if block.layout in (None, layout.name) and set(block.columns) <= set(layout.fields)
    ]
