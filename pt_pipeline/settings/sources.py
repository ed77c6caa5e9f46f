"""How landed files are read."""

import codecs
import zoneinfo
from functools import cached_property
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from pt_pipeline.errors import UsageError
from pt_pipeline.settings.base import Section
from pt_pipeline.settings.lists import read_lines
from pt_pipeline.tables.raw import ALIGHTING, BOARDING, FARE, PASSENGERS, TRIP_ID
from pt_pipeline.tables.schema import CARD_TYPES, MODES

SKIP = "skip"
"""What a value map gives a code whose rows are not wanted, such as a top-up's."""
EVENTS = ("on", "off", "transfer", "void")
CODES = {"mode": MODES, "card_type": CARD_TYPES, "event": EVENTS, "is_commuter": ("true", "false")}

_FARE_FIELDS = ("card_id", *(column.name for column in (*FARE, TRIP_ID, PASSENGERS)))
RIDE_FIELDS = (*_FARE_FIELDS, *(column.name for column in (*BOARDING, *ALIGHTING)))
TAP_FIELDS = (*_FARE_FIELDS, "time", "event", "stop_id", "lat", "lon", "amount")


def _is_a_time_zone(name: str) -> str:
    try:
        zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, IsADirectoryError):
        raise ValueError('not a time zone; use an IANA name such as "Asia/Shanghai"') from None
    return name


def _read_lookup(path: Path, columns: list[str] | None) -> dict[str, str]:
    try:
        header, *rows = read_lines(path).values()
        code_at, meaning_at = map(header.index, columns or header[:2])
        pairs = sorted({(row[code_at], row[meaning_at]) for row in rows})
    except UsageError as error:
        raise ValueError(f"lookup {error}".removesuffix(".")) from None
    except (ValueError, IndexError, TypeError):
        raise ValueError(f"lookup {path} needs a header and both columns") from None
    pairs = [pair for pair in pairs if all(pair)]
    if twice := len(pairs) - len(dict(pairs)):
        raise ValueError(f"lookup {path} gives {twice} of its codes a second meaning; leave each only one")
    if not pairs:
        raise ValueError(f"lookup {path} has no rows")
    return dict(pairs)


TimeZone = Annotated[str, AfterValidator(_is_a_time_zone)]
Code = Annotated[str, BeforeValidator(lambda code: str(code).lower() if isinstance(code, bool) else code)]


class ColumnMapping(Section):
    """Where one field comes from. A plain name stands for `{ column = "name" }`."""

    column: str | None = None
    """The file's column. By default, the one with the field's own name."""
    sql: str | None = None
    """Instead of a column, a DuckDB expression over the file's columns, which are all text."""
    values: dict[str, Code] = Field(default_factory=dict)
    """What each of the file's codes means. `skip` sets a code's rows aside."""
    lookup: str | None = None
    """More `values`, from a CSV file with a header: its path within the project's folder."""
    lookup_columns: tuple[str, str] | None = None
    """That file's columns for the code and for its meaning. By default, its first two."""
    default: Code | None = None
    """The meaning of any other code and of an empty cell, and the value if there is no such column."""

    @model_validator(mode="before")
    @classmethod
    def _spelled_out(cls, given: object, info: ValidationInfo) -> object:
        if isinstance(given, dict) and isinstance(given.get("lookup"), str) and info.context:
            looked_up = _read_lookup(info.context["root"] / given["lookup"], given.get("lookup_columns"))
            return given | {"values": looked_up | dict(given.get("values", {}))}
        return {"column": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if self.column and self.sql:
            raise ValueError("give either column or sql, not both")
        return self


class Source(Section):
    """What the blocks that describe a file have in common."""

    heading: ClassVar[str] = ""
    fields: ClassVar[tuple[str, ...]] = ()

    files: str = "*"
    """The files that the block is for: a pattern for their name, or their path within the landing folder."""
    encoding: str = "utf-8"
    """The text's encoding, such as `gbk`, `cp1252` or `utf-16`."""
    separator: str | None = Field(default=None, pattern=r"^[\x01-\x7f]$")
    """Needed only if it is not a comma, semicolon, tab or `|`."""
    header: list[str] | None = Field(default=None, min_length=1)
    """The column names, for files that have no header row."""
    sheet: str | None = None
    """The sheet of a workbook. Needed only if several have the columns."""
    crs: str | None = None
    """The system of projected coordinates, such as `EPSG:27700`. `lon` is the easting, `lat` the northing."""
    where: str | None = None
    """A DuckDB condition over the file's columns, for the rows to keep. Others are counted as `filtered`."""
    columns: dict[str, ColumnMapping] = Field(default_factory=dict)
    """Where each field comes from, if not from a column of its own name."""

    @cached_property
    def how_it_reads(self) -> str:
        return self.model_dump_json(exclude={"files"}, exclude_defaults=True)

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError('not an encoding; use a name such as "gbk", "cp1252" or "utf-16"') from None
        return codecs.lookup(name).name

    @model_validator(mode="after")
    def _can_be_projected(self) -> Self:
        if self.crs is not None:
            import pyproj

            try:
                pyproj.Transformer.from_crs(self.crs, "EPSG:4326")
            except pyproj.exceptions.ProjError:
                raise ValueError('crs is not a coordinate system; use a code such as "EPSG:27700"') from None
            if any(spec.sql for field, spec in self.columns.items() if field.endswith(("lat", "lon"))):
                raise ValueError("with a crs, coordinates must come from columns and not from sql")
        return self

    @field_validator("columns")
    @classmethod
    def _maps_known_fields(cls, columns: dict[str, ColumnMapping]) -> dict[str, ColumnMapping]:
        for field, mapping in columns.items():
            if field not in cls.fields:
                raise ValueError(f"{field} is not a field; the fields are {', '.join(cls.fields)}")
            if field == "card_id" and mapping.lookup:
                raise ValueError("card_id cannot have a lookup, because the archive keeps a file's settings")
            for meaning in [*mapping.values.values(), mapping.default]:
                if field in CODES and meaning not in (*CODES[field], SKIP, None):
                    raise ValueError(
                        f'{field} cannot be "{meaning}"; use {", ".join(CODES[field])} or {SKIP}'
                    )
        return columns


class TimedSource(Source):
    """A file that has times or dates."""

    time_format: str | None = Field(default=None, pattern="%")
    """How times are spelled, such as `%d/%m/%Y %H:%M`. Needed only where the spelling is ambiguous."""
    timezone: TimeZone | None = None
    """The zone of times that have no offset, such as `UTC`. By default, the project's."""


class AfcSource(TimedSource):
    """One layout of fare export."""

    heading = "[[afc]]"
    fields = tuple(dict.fromkeys(RIDE_FIELDS + TAP_FIELDS))

    layout: Literal["rides", "taps"] | None = None
    """Whether a row is a ride or a tap. By default `rides`, unless the columns are those of `taps`."""

    @model_validator(mode="after")
    def _maps_one_layout(self) -> Self:
        of_rides = [field for field in self.columns if field not in TAP_FIELDS]
        of_taps = [field for field in self.columns if field not in RIDE_FIELDS]
        if of_taps and (of_rides or self.layout == "rides"):
            raise ValueError(f'{of_taps[0]} is a field of layout "taps"; rides have {", ".join(RIDE_FIELDS)}')
        if of_rides and self.layout == "taps":
            raise ValueError(f'{of_rides[0]} is a field of layout "rides"; taps have {", ".join(TAP_FIELDS)}')
        return self


class GpsSource(TimedSource):
    """One layout of vehicle positions."""

    heading = "[[gps]]"
    fields = ("vehicle_id", "route_id", "trip_id", "time", "lat", "lon")


class StopsSource(Source):
    """The layout of a stop list."""

    heading = "[stops]"
    fields = ("stop_id", "name", "lat", "lon", "parent_station", "zone", "stop_code")


class RouteStopsSource(Source):
    """The layout of a list of routes' stops in order."""

    heading = "[route_stops]"
    fields = ("route_id", "route_name", "direction", "sequence", "stop_id")


class SurveySource(TimedSource):
    """One layout of survey answers."""

    heading = "[[survey]]"
    fields = ("card_id", "survey_date", "is_commuter", "weight")


class CountsSource(TimedSource):
    """One layout of counted boardings."""

    heading = "[[counts]]"
    fields = ("service_date", "route_id", "stop_id", "boardings")


class Operator(Section):
    """An operator whose numbers overlap with another's, and must be kept apart."""

    name: str = Field(pattern=r"^[\w-]+$")
    """Goes before its ids in the tables, as in `north:101`."""
    files: str
    """Its files in every landing folder: a pattern for their name, or their path within that folder."""
    own_ids: list[Literal["card", "vehicle", "stop", "route"]] = Field(min_length=1)
    """Which it numbers by itself: any of `card`, `vehicle`, `stop` and `route`."""


class IngestSettings(Section):
    """What counts as a ride, a repeat or an unreadable file."""

    repeat_tap_s: int = Field(30, ge=0, le=600)
    """A second tap this soon after one on the same vehicle or gate is not a new ride."""
    companion_s: int = Field(120, ge=0, le=600)
    """A later tap this soon after one on the same vehicle or gate pays for a companion; 0 finds none."""
    max_clashes: int = Field(4, ge=1)
    """A card number with more impossible moves in a day is shared by many people."""
    max_ride_min: int = Field(240, ge=1, le=720)
    """The longest time between a tap-on and the tap-off that it is paired with."""
    max_unreadable_share: float = Field(0.5, gt=0, le=1)
    """A file with a larger share of unreadable rows is not used at all."""
    max_line_kb: int = Field(256, ge=1, le=4096)
    """A file with a longer line is refused."""
    max_unpacked_gb: float = Field(200, gt=0)
    """An archive that unpacks to more is refused."""
    max_unpacked_ratio: int = Field(100, ge=1)
    """So is one that unpacks to over 64 MB and to more than this many times its own size."""
    max_thin_days: int = Field(400, ge=1)
    """So is a file whose rows are mostly on more days than this that have under ten rows each."""
    max_listed_rows: int = Field(100_000, ge=1, le=500_000)
    """Rows that `rejected_rows` lists for one file and reason. `row_ledger` counts them all."""
