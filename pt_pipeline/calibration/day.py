"""One day's calibration, from its fixes and fare records to its tables."""

from datetime import date
from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.arrays import Columns
from pt_pipeline.calibration import SQL
from pt_pipeline.calibration.fares import define_fares
from pt_pipeline.calibration.id_matches import ColumnFinder, match_ids
from pt_pipeline.database import run_sql, scalar, setting
from pt_pipeline.rider_batches import map_riders
from pt_pipeline.rider_batches.spool import Spool
from pt_pipeline.settings.calibration import CalibrationSettings
from pt_pipeline.settings.sources import IngestSettings
from pt_pipeline.store.files import Draft, Rows
from pt_pipeline.tables.calibration import (
    AUDIT_TESTS,
    CALIBRATED_STAGES,
    CALIBRATION_AUDIT,
    POSITION_OFFSETS,
    READER_CLOCKS,
    STOP_VISITS,
    VERDICTS,
)

_USUAL = IngestSettings()


class Calibrated(NamedTuple):
    stop_visits: DuckDBPyRelation
    reader_clocks: DuckDBPyRelation
    calibrated_stages: Rows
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
        stages: Rows = _restore_day(db, day, settings)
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


def _restore_day(db: DuckDBPyConnection, day: date, settings: CalibrationSettings) -> Draft:
    """The stages. What the day's other tables are read from is left on the connection."""
    # Imported here, so that a day which is only copied does not wait for Numba.
    from pt_pipeline.calibration.audit import CODED_TRIALS, audit
    from pt_pipeline.calibration.coding import read_fares
    from pt_pipeline.calibration.confidence import TALLY, confidences, tally
    from pt_pipeline.calibration.restoring import prepare_restorer
    from pt_pipeline.calibration.rides import Decoder, read_rides

    restorer, tap_offset = prepare_restorer(db, day, settings)
    decoder = Decoder(db, day)
    audited_share = settings.audit_rides / max(scalar(db, "select count(*) from raw_afc"), 1)

    def calibrate(rows: pa.Table) -> tuple[Columns, ...]:
        rides = read_rides(rows, tap_offset)
        trials = audit(rides, audited_share, restorer.restore)
        restorer.restore(rides)
        return decoder.columns(rides), trials, tally(rides)

    restored, trials, tallies = spools = [Spool(db, kind) for kind in (decoder.schema, CODED_TRIALS, TALLY)]
    map_riders(db, [read_fares(db, day, restorer.fleet.clocks)], calibrate, spools)
    db.register("coded_trials", trials.close())
    db.register("tallies", tallies.close().read_all())
    run_sql(db, SQL / "trials.sql", tests=list(AUDIT_TESTS))
    by_case = {side: pa.array(confidences(db, side)) for side in ("board", "alight")}

    def with_confidences(rides: pa.RecordBatch) -> pa.Table:
        for side, values in by_case.items():
            rides = rides.append_column(f"{side}_confidence", values.take(rides[f"{side}_case"]))
        return pa.table(rides)

    return Draft(db, CALIBRATED_STAGES, day).fill(
        map(with_confidences, restored.close()), setting(db, "threads")
    )
