"""From landed files to typed tables, and the account of every row."""

from datetime import date

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.folders import SOURCES
from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.orchestration.plan.step import Rows, step
from pt_pipeline.settings.demand import ZoneSettings
from pt_pipeline.tables.problems import FAILED_DAYS
from pt_pipeline.tables.raw import (
    AFC_OUTCOMES,
    BOARDING_COUNTS,
    DELIVERIES,
    GPS_OUTCOMES,
    RAW_AFC,
    RAW_GPS,
    REJECTED_ROWS,
    ROUTE_PATTERNS,
    ROUTE_STOPS,
    ROW_LEDGER,
    STOPS,
    SURVEY,
    ZONES,
)


@step(DELIVERIES, landed=SOURCES)
def deliveries(db: DuckDBPyConnection, deliveries: Deliveries) -> DuckDBPyRelation:
    """Every file that has landed. Each is read once, and kept even if the landing folder is cleared."""
    from pt_pipeline.ingest.raw.ledger import list_deliveries

    deliveries.receive(db)
    return list_deliveries(db, deliveries)


@step(RAW_AFC, AFC_OUTCOMES, landed=["afc"])
def raw_afc(
    db: DuckDBPyConnection,
    deliveries: Deliveries,
    day: date,
    ingest_repeat_tap_s: int,
    ingest_companion_s: int,
    ingest_max_clashes: int,
    ingest_max_ride_min: int,
    ingest_max_listed_rows: int,
) -> tuple[Rows, Rows]:
    """The day's fare records: pseudonymised, each counted once, and taps paired into rides."""
    from pt_pipeline.ingest.raw.fares import fares_of_day
    from pt_pipeline.ingest.raw.rows import daily_outcomes

    fares = fares_of_day(
        db, deliveries, day, ingest_repeat_tap_s, ingest_companion_s, ingest_max_clashes, ingest_max_ride_min
    )
    return fares, daily_outcomes(db, deliveries, "afc", day, ingest_max_listed_rows)


@step(RAW_GPS, GPS_OUTCOMES, reads=[STOPS], landed=["gps"])
def raw_gps(
    db: DuckDBPyConnection, deliveries: Deliveries, day: date, ingest_max_listed_rows: int
) -> tuple[DuckDBPyRelation, DuckDBPyRelation]:
    """The day's vehicle fixes from all deliveries, each counted once."""
    from pt_pipeline.ingest.raw.fixes import fix_outcomes, fixes_of_day

    return fixes_of_day(db, deliveries, day), fix_outcomes(db, deliveries, day, ingest_max_listed_rows)


@step(STOPS, landed=["network"])
def stops(db: DuckDBPyConnection, deliveries: Deliveries) -> DuckDBPyRelation:
    """Stops and stations from GTFS feeds and stop lists, in each edition of the network."""
    from pt_pipeline.ingest.raw.network import merge_stops

    return merge_stops(db, deliveries)


@step(ROUTE_STOPS, ROUTE_PATTERNS, reads=[STOPS], landed=["network"])
def route_stops(db: DuckDBPyConnection, deliveries: Deliveries) -> tuple[DuckDBPyRelation, DuckDBPyRelation]:
    """The orders in which routes call at stops, in each edition of the network."""
    from pt_pipeline.ingest.raw.network import merge_route_stops

    return merge_route_stops(db, deliveries)


@step(ZONES, landed=["network"])
def zones(db: DuckDBPyConnection, deliveries: Deliveries, zones: ZoneSettings) -> DuckDBPyRelation:
    """Zones from the polygons of GeoJSON files, each with an id and a name of its own."""
    from pt_pipeline.ingest.raw.zones import merge_zones

    return merge_zones(db, deliveries, zones)


@step(SURVEY, landed=["survey"])
def survey(db: DuckDBPyConnection, deliveries: Deliveries) -> DuckDBPyRelation:
    """Questionnaires, under the same rider ids as the fare records."""
    from pt_pipeline.ingest.raw.questionnaires import merge_questionnaires

    return merge_questionnaires(db, deliveries)


@step(BOARDING_COUNTS, landed=["counts"])
def boarding_counts(db: DuckDBPyConnection, deliveries: Deliveries) -> DuckDBPyRelation:
    """Counted boardings by day, and by route or stop. A later file corrects an earlier one."""
    from pt_pipeline.ingest.raw.counts import merge_counts

    return merge_counts(db, deliveries)


# These two ask for `end_date`, not `last_day`, so that they are not rebuilt merely because a day has passed.
@step(ROW_LEDGER, reads=[AFC_OUTCOMES, GPS_OUTCOMES, FAILED_DAYS], landed=SOURCES)
def row_ledger(
    db: DuckDBPyConnection, deliveries: Deliveries, start_date: date, end_date: date | None
) -> DuckDBPyRelation:
    """What became of every data row of every delivery."""
    from pt_pipeline.ingest.raw.ledger import count_outcomes

    return count_outcomes(db, deliveries, start_date, deliveries.settings.last_day)


@step(REJECTED_ROWS, reads=[AFC_OUTCOMES, GPS_OUTCOMES], landed=SOURCES)
def rejected_rows(
    db: DuckDBPyConnection,
    deliveries: Deliveries,
    start_date: date,
    end_date: date | None,
    ingest_max_listed_rows: int,
) -> DuckDBPyRelation:
    """Where each row that was set aside is in its file, and why."""
    from pt_pipeline.ingest.raw.ledger import list_rejected_rows

    return list_rejected_rows(
        db, deliveries, start_date, deliveries.settings.last_day, ingest_max_listed_rows
    )
