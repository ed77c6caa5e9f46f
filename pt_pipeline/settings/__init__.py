"""pipeline.toml, validated. Each block has its own module."""

import difflib
import tomllib
import zoneinfo
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from pt_pipeline.errors import UsageError
from pt_pipeline.folders import SETTINGS_FILE
from pt_pipeline.settings.base import Section
from pt_pipeline.settings.calibration import CalibrationSettings
from pt_pipeline.settings.chains import CalendarSettings, ChainSettings
from pt_pipeline.settings.demand import DemandSettings, ZoneSettings
from pt_pipeline.settings.graph import GraphSettings, IndicatorSettings
from pt_pipeline.settings.model import FlowSettings, ModelSettings, SegmentSettings
from pt_pipeline.settings.operations import (
    AlertSettings,
    ClusterSettings,
    PrivacySettings,
    ResourceSettings,
    SensorSettings,
)
from pt_pipeline.settings.service import DirectServiceSettings
from pt_pipeline.settings.sources import (
    AfcSource,
    CountsSource,
    GpsSource,
    IngestSettings,
    Operator,
    RouteStopsSource,
    StopsSource,
    SurveySource,
    TimeZone,
)


class Settings(Section):
    """The top of pipeline.toml."""

    timezone: TimeZone
    """The agency's time zone, such as `Asia/Shanghai`. Every stored time is its wall-clock time."""
    start_date: date
    """The first service day."""
    end_date: date | None = None
    """The last service day. By default, today."""
    country: str | None = None
    """Whose public holidays apply: an ISO code such as `CN`, or with a region, such as `US-DC`."""
    day_starts_at: time = time(3)
    """When a service day begins. A ride belongs to the day on which it boards."""
    simulated: bool = False
    """Whether the riders are made up. Reports and summaries then say so."""

    afc: list[AfcSource] = Field(default_factory=list)
    gps: list[GpsSource] = Field(default_factory=list)
    survey: list[SurveySource] = Field(default_factory=list)
    counts: list[CountsSource] = Field(default_factory=list)
    stops: StopsSource = StopsSource()
    route_stops: RouteStopsSource = RouteStopsSource()
    operators: list[Operator] = Field(default_factory=list)

    ingest: IngestSettings = IngestSettings()
    calibration: CalibrationSettings = CalibrationSettings()
    chains: ChainSettings = ChainSettings()
    calendar: CalendarSettings = CalendarSettings()
    graph: GraphSettings = GraphSettings()
    indicators: IndicatorSettings = IndicatorSettings()
    model: ModelSettings = ModelSettings()
    segments: SegmentSettings = SegmentSettings()
    flows: FlowSettings = FlowSettings()
    zones: ZoneSettings = ZoneSettings()
    demand: DemandSettings = DemandSettings()
    direct_service: DirectServiceSettings = DirectServiceSettings()
    privacy: PrivacySettings = PrivacySettings()
    resources: ResourceSettings = ResourceSettings()
    sensor: SensorSettings = SensorSettings()
    alerts: AlertSettings = AlertSettings()
    cluster: ClusterSettings | None = None

    @field_validator("country")
    @classmethod
    def _has_holidays(cls, code: str | None) -> str | None:
        if code is not None:
            import holidays

            country, _, region = code.partition("-")
            try:
                holidays.country_holidays(country, subdiv=region or None)
            except NotImplementedError:
                raise ValueError('no holiday calendar; use an ISO code such as "CN" or "US-DC"') from None
        return code

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.end_date and self.end_date < self.start_date:
            raise ValueError("end_date is before start_date")
        return self

    @property
    def today(self) -> date:
        return datetime.now(zoneinfo.ZoneInfo(self.timezone)).date()

    @property
    def last_day(self) -> date:
        """The last service day for which there should be data."""
        return min(self.end_date or date.max, self.today)


def load_settings(root: Path) -> Settings:
    """The settings of the project in `root`, or a `UsageError` that names each wrong key."""
    path = root / SETTINGS_FILE
    try:
        return check_settings(tomllib.loads(path.read_text(encoding="utf-8-sig")), root, str(path))
    except FileNotFoundError:
        raise UsageError(
            f"{root} has no {SETTINGS_FILE}. Choose a project with --project, or make one with "
            "`pt-pipeline init DIR`."
        ) from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: {error}") from None


def check_settings(keys: dict[str, Any], root: Path, place: str) -> Settings:
    """The files that `keys` name are looked for in `root`. Errors begin with `place`."""
    try:
        return Settings.model_validate(keys, context={"root": root})
    except ValidationError as error:
        faults = (_explain(fault["loc"], fault["type"], fault["msg"]) for fault in error.errors())
        raise UsageError("\n".join(f"{place}: {fault}" for fault in faults)) from None


def _explain(place: tuple[int | str, ...], kind: str, message: str) -> str:
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
    if kind == "missing":
        return f"{key} is required."
    if kind == "extra_forbidden":
        schema = Settings.model_json_schema()
        known = {
            name for block in [schema, *schema["$defs"].values()] for name in block.get("properties", ())
        }
        match difflib.get_close_matches(str(place[-1]), known, n=1):
            case [name] if name == place[-1]:
                return f"{key} belongs in another block."
            case [name]:
                return f"{key} is not a setting. Did you mean {name}?"
        return f"{key} is not a setting."
    return ": ".join(filter(None, [key, message.removeprefix("Value error, ")])) + "."
