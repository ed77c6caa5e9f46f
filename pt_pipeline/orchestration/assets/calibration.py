"""From fixes and fare records to rides with known stops and times."""

from datetime import date
from functools import partial

from duckdb import DuckDBPyConnection

from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.orchestration.plan.step import Rows, step
from pt_pipeline.settings.calibration import CalibrationSettings
from pt_pipeline.tables.calibration import (
    CALIBRATED_STAGES,
    CALIBRATION_AUDIT,
    ID_MATCHES,
    POSITION_OFFSETS,
    READER_CLOCKS,
    SHARED_NUMBERS,
    STOP_VISITS,
)
from pt_pipeline.tables.raw import RAW_AFC, RAW_GPS, ROUTE_PATTERNS, ROUTE_STOPS, STOPS


@step(
    STOP_VISITS,
    READER_CLOCKS,
    CALIBRATED_STAGES,
    CALIBRATION_AUDIT,
    ID_MATCHES,
    POSITION_OFFSETS,
    SHARED_NUMBERS,
    reads=[RAW_AFC, RAW_GPS, STOPS, ROUTE_STOPS, ROUTE_PATTERNS],
    lineage=[STOP_VISITS, READER_CLOCKS, CALIBRATED_STAGES, CALIBRATION_AUDIT],
)
def calibrate(
    db: DuckDBPyConnection,
    deliveries: Deliveries,
    day: date,
    calibration: CalibrationSettings,
    ingest_companion_s: int,
    ingest_max_clashes: int,
) -> tuple[Rows, ...]:
    """Vehicles' stop visits and reader clocks, the rides corrected and restored by them, and a self-audit."""
    from pt_pipeline.calibration.day import calibrate_day
    from pt_pipeline.ingest.fitting_columns import find_column

    finder = partial(find_column, deliveries, day)
    return calibrate_day(db, day, calibration, ingest_companion_s, ingest_max_clashes, finder)
