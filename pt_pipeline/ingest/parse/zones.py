"""The names of time zones that a cell may have after its time."""

import functools
import itertools
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from pt_pipeline.database import connect, scalar


@functools.cache
def full_names() -> str:
    """Those such as Asia/Seoul that DuckDB knows, each between spaces. Any other would stop a whole query."""
    with connect() as db:
        names = scalar(db, "select string_agg(name, ' ') from pg_timezone_names() where contains(name, '/')")
    return f" {names} "


@functools.cache
def abbreviations(zone: str) -> dict[str, int | None]:
    """The minutes from UTC of each name of a zone's clocks. None, for local time, if those have changed."""
    offsets: dict[str, int | None] = {}
    for year, month in itertools.product(range(2000, 2040), (1, 7)):
        moment = datetime(year, month, 1, tzinfo=ZoneInfo(zone))
        name, minutes = moment.tzname() or "", (moment.utcoffset() or timedelta()) // timedelta(minutes=1)
        offsets[name] = minutes if offsets.get(name, minutes) == minutes else None
    return offsets
