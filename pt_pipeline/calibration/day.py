"""One day's calibration, from its fixes and fare records to its tables."""

from datetime import date
from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.calibration import SQL
from pt_pipeline.calibration.fares import define_fares
from pt_pipeline.calibration.id_matches import ColumnFinder, match_ids
from pt_pipeline.database import run_sql, scalar
from pt_pipeline.rider_batches import Columns, map_riders
from pt_pipeline.settings.calibration import CalibrationSettings
from pt_pipeline.settings.sources import IngestSettings
from pt_pipeline.tables.calibration import (
    AUDIT_TESTS,
    CALIBRATION_AUDIT,
    POSITION_OFFSETS,
    READER_CLOCKS,
    STOP_VISITS,
    VERDICTS,
)
from pt_pipeline.tables.raw import RAW_AFC, TRAVELLERS

_USUAL = IngestSettings()


class Calibrated(NamedTuple):
    stop_visits: DuckDBPyRelation
    reader_clocks: DuckDBPyRelation
    calibrated_stages: DuckDBPyRelation
    calibration_audit: DuckDBPyRelation
    id_matches: DuckDBPyRelation
    position_offsets: DuckDBPyRelation
    shared_numbers: DuckDBPyRelation


def calibrate_day(
    db: DuckDBPyConnection,
    day: date,
    settings: CalibrationSettings,
    companion_s: int = _USUAL.companion_s,
    max_clashes: int = _USUAL.max_clashes,
    find_column: ColumnFinder | None = None,
) -> Calibrated:
    """Calibrate the connection's `raw_afc` by its `raw_gps`, `stops` and `route_stops`."""
    shared = define_fares(db, day, companion_s, max_clashes)
    run_sql(db, SQL / "sightings.sql")
    [(has_evidence,)] = run_sql(db, SQL / "has_evidence.sql").fetchall()
    db.execute(f"create or replace temp table found_offsets as {POSITION_OFFSETS.no_rows}")
    if has_evidence:
        stages = _restore_day(db, day, settings)
        visits = run_sql(db, SQL / "stop_visits.sql")
        clocks = run_sql(db, SQL / "reader_clocks.sql", verdicts=list(VERDICTS))
        audit = run_sql(db, SQL / "calibration_audit.sql")
    else:
        visits, clocks, audit = (
            db.sql(table.no_rows) for table in (STOP_VISITS, READER_CLOCKS, CALIBRATION_AUDIT)
        )
        stages = run_sql(db, SQL / "recorded_stages.sql")
    matches = match_ids(db, find_column)
    offsets = db.sql("select * exclude (service_date) from found_offsets")
    return Calibrated(visits, clocks, stages, audit, matches, offsets, shared)


def _restore_day(db: DuckDBPyConnection, day: date, settings: CalibrationSettings) -> DuckDBPyRelation:
    """The stages. What the day's other tables are read from is left on the connection."""
    # Imported here, so that a day which is only copied does not wait for Numba.
    from pt_pipeline.calibration.audit import CODED_TRIALS, audit
    from pt_pipeline.calibration.confidence import TALLY, confidences, tally
    from pt_pipeline.calibration.restoring import prepare_restorer
    from pt_pipeline.calibration.rides import Decoder, read_rides

    restorer, tap_offset = prepare_restorer(db, day, settings)
    decoder = Decoder(db)
    audited_share = settings.audit_rides / max(scalar(db, "select count(*) from raw_afc"), 1)

    def calibrate(rows: pa.Table) -> tuple[Columns, ...]:
        rides = read_rides(rows, tap_offset)
        trials = audit(rides, audited_share, restorer.restore)
        restorer.restore(rides)
        return decoder.columns(rides), trials, tally(rides)

    results = [decoder.schema, CODED_TRIALS, TALLY]
    stages, trials, tallies = map_riders(
        db, RAW_AFC, SQL / "rides.sql", calibrate, results, travellers=list(TRAVELLERS)
    )
    db.register("restored_rides", stages)
    db.register("coded_trials", trials)
    db.register("tallies", tallies.to_arrow_table())
    run_sql(db, SQL / "trials.sql", tests=list(AUDIT_TESTS))
    by_side = {f"{side}_confidences": confidences(db, side) for side in ("board", "alight")}
    return run_sql(db, SQL / "restored_stages.sql", **by_side)
