"""One day's calibration, from its fixes and fare records to its tables."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial
from typing import NamedTuple

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.calibration import SQL
from pt_pipeline.database import batches, run_sql, scalar
from pt_pipeline.settings.calibration import CalibrationSettings
from pt_pipeline.tables.calibration import (
    AUDIT_TESTS,
    CALIBRATION_AUDIT,
    READER_CLOCKS,
    SOURCES,
    STOP_VISITS,
    VERDICTS,
)

BYTES_PER_RIDE = 300
ENOUGH_ROWS = 50
"""To tell ids that are spelt differently from a few that are unknown."""


class Calibrated(NamedTuple):
    stop_visits: DuckDBPyRelation
    reader_clocks: DuckDBPyRelation
    calibrated_stages: DuckDBPyRelation
    calibration_audit: DuckDBPyRelation
    id_matches: DuckDBPyRelation


def calibrate_day(db: DuckDBPyConnection, day: date, settings: CalibrationSettings) -> Calibrated:
    """Calibrate the connection's `raw_afc` by its `raw_gps`, `stops` and `route_stops`."""
    run_sql(db, SQL / "sightings.sql")
    [(has_evidence,)] = run_sql(db, SQL / "has_evidence.sql").fetchall()
    if has_evidence:
        _restore_day(db, day, settings)
        visits = run_sql(db, SQL / "stop_visits.sql")
        clocks = run_sql(db, SQL / "reader_clocks.sql", verdicts=list(VERDICTS))
        stages = run_sql(db, SQL / "restored_stages.sql", sources=list(SOURCES))
        audit = run_sql(db, SQL / "calibration_audit.sql", tests=list(AUDIT_TESTS))
    else:
        visits, clocks, audit = (
            db.sql(table.no_rows) for table in (STOP_VISITS, READER_CLOCKS, CALIBRATION_AUDIT)
        )
        stages = run_sql(db, SQL / "recorded_stages.sql")
    return Calibrated(
        visits, clocks, stages, audit, run_sql(db, SQL / "id_matches.sql", enough_rows=ENOUGH_ROWS)
    )


def _restore_day(db: DuckDBPyConnection, day: date, settings: CalibrationSettings) -> None:
    # Imported here, so that a day which is only copied does not wait for Numba.
    from pt_pipeline.calibration.audit import audit
    from pt_pipeline.calibration.fleet import observe_fleet
    from pt_pipeline.calibration.network import load_network
    from pt_pipeline.calibration.restoring import restore
    from pt_pipeline.calibration.rides import load_rides, store_rides

    network = load_network(db, day)
    fleet = observe_fleet(db, network, settings)
    restore_rides = partial(restore, network=network, fleet=fleet, settings=settings)
    audited_share = settings.audit_rides / max(scalar(db, "select count(*) from raw_afc"), 1)
    threads = scalar(db, "select current_setting('threads')")
    with ThreadPoolExecutor(threads) as pool:
        for batch in batches(db, "raw_afc", "rider_id", BYTES_PER_RIDE):
            rides = load_rides(db, batch)
            audit(db, rides, audited_share, restore_rides)
            list(pool.map(restore_rides, rides.split(threads)))
            store_rides(db, rides)
