"""From fixes and fare records to rides with known stops and times."""

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.orchestration.step import step
from pt_pipeline.tables.calibration import CALIBRATED_STAGES, CALIBRATION_AUDIT, READER_CLOCKS, STOP_VISITS
from pt_pipeline.tables.raw import RAW_AFC, RAW_GPS, ROUTE_STOPS, STOPS


@step(
    STOP_VISITS,
    READER_CLOCKS,
    CALIBRATED_STAGES,
    CALIBRATION_AUDIT,
    reads=[RAW_AFC, RAW_GPS, STOPS, ROUTE_STOPS],
)
def calibrate(db: DuckDBPyConnection) -> tuple[DuckDBPyRelation, ...]:
    """Rides, with their stops and times corrected and restored from GPS and the network."""
    from pt_pipeline.calibration.stages import calibrate_stages

    visits, clocks, audit = (
        db.sql(f"select {', '.join(f'null as {c.name}' for c in table.columns)} limit 0")
        for table in (STOP_VISITS, READER_CLOCKS, CALIBRATION_AUDIT)
    )
    return visits, clocks, calibrate_stages(db), audit
