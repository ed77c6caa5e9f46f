"""Reading a GTFS feed into its stops and the stop orders of its routes."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from duckdb import DuckDBPyConnection

from pt_pipeline.database import run_sql
from pt_pipeline.errors import DataError
from pt_pipeline.ingest.formats.files import File
from pt_pipeline.ingest.parse.cells import NO_VALUE
from pt_pipeline.ingest.parse.contents import Contents
from pt_pipeline.ingest.parse.layouts import STOP_LIST, Layout, sql_type
from pt_pipeline.ingest.parse.mapping import Mapping, find_table
from pt_pipeline.ingest.parse.records import Records
from pt_pipeline.settings.sources import Source

SQL = Path(__file__).parent
IDS = ("stop_id", "parent_station", "route_id", "trip_id", "service_id", "from_stop_id", "to_stop_id")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def _member(name: str, required: tuple[str, ...], optional: tuple[str, ...] = ()) -> Layout:
    faults = {f"missing_{field}": f"{field} is null" for field in required}
    needs = tuple((field,) for field in required)
    return Layout(name, required + optional, needs=needs, faults=faults, verbatim=IDS)


STOPS = Layout(
    "stops",
    ("stop_id", "name", "lat", "lon", "parent_station", "stop_code", "location_type"),
    needs=STOP_LIST.needs,
    faults=STOP_LIST.faults,
    # A feed's zone_id is about fares.
    record={**STOP_LIST.record, "zone": "null::varchar", "location_type": "location_type"},
    verbatim=IDS,
)
_CALLS = _member(
    "stop_times",
    ("trip_id", "sequence"),
    ("stop_id", "location_id", "location_group_id", "pickup_type", "drop_off_type"),
)
STOP_TIMES = replace(
    _CALLS,
    needs=(*_CALLS.needs, ("stop_id", "location_id", "location_group_id")),
    faults={
        **_CALLS.faults,
        # A flexible service calls at an area or a group of stops.
        "not_a_stop": "stop_id is null and coalesce(location_id, location_group_id) is not null",
        "missing_stop_id": "stop_id is null",
    },
)
NETWORK = [
    STOPS,
    _member("routes", ("route_id",), ("route_short_name", "route_long_name", "route_type")),
    _member("trips", ("trip_id", "route_id"), ("direction", "service_id")),
    STOP_TIMES,
]
ABOUT_THE_FEED = [
    _member("agency", (), ("agency_name",)),
    _member("feed_info", (), ("feed_start_date", "feed_end_date")),
    _member("calendar", (), ("service_id", "start_date", "end_date", *WEEKDAYS)),
    _member("calendar_dates", (), ("service_id", "date", "exception_type")),
    _member("transfers", (), ("from_stop_id", "to_stop_id", "transfer_type")),
]


def load_feed(db: DuckDBPyConnection, feed: dict[str, File], block: Source) -> Contents:
    """Fill the table `feed_rows` with a feed's stops, patterns and rejected rows."""
    # GTFS is UTF-8, unless a block that names the feed says otherwise.
    block = Source(encoding=block.encoding) if block.files != "*" else Source()
    for layout in NETWORK + ABOUT_THE_FEED:
        try:
            _load_member(db, feed.get(layout.name), block, layout)
        except DataError as error:
            raise DataError(f"in {layout.name}.txt, {error}") from None
    db.execute("""
        update gtfs_stop_times set outcome = 'missing_trip'
        where outcome is null and trip_id not in (select trip_id from gtfs_trips where outcome is null);
        update gtfs_stops set outcome = 'not_a_stop'
        where outcome is null and location_type not in ('0', '1');
    """)
    run_sql(db, SQL / "feed_calendars.sql")
    run_sql(db, SQL / "feed_rows.sql", no_value=list(NO_VALUE))

    outcomes = Counter[str | None]()
    for layout in NETWORK:
        outcomes.update(
            dict(db.sql(f"select outcome, count(*) from gtfs_{layout.name} group by outcome").fetchall())
        )
    [(operator, starts, ends)] = run_sql(db, SQL / "feed_about.sql").fetchall()
    set_aside = {outcome: rows for outcome, rows in outcomes.items() if outcome}
    return Contents(
        layout="gtfs", taken=outcomes[None], set_aside=set_aside, operator=operator, starts=starts, ends=ends
    )


def _load_member(db: DuckDBPyConnection, file: File | None, block: Source, layout: Layout) -> None:
    create = f"create or replace temp table gtfs_{layout.name}"
    if file is None or file.is_empty():
        columns = ", ".join(f"{field} {sql_type(field)}" for field in layout.fields)
        db.execute(f"{create} (row bigint, outcome varchar, detail varchar, {columns}, zone varchar)")
        return
    with Records(db, Mapping(find_table(file, block, [layout]), block, layout)).query() as records:
        db.execute(f"{create} as {records}")
