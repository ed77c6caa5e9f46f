"""The monthly report."""

from datetime import date
from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.orchestration.plan.step import step
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline.tables import calibration, chains, graph, model, problems, raw, results, survey
from pt_pipeline.tables.report import REPORT

REPORT_FILE = "reports/{month:%Y-%m}.html"
SHOWN = [
    raw.ROW_LEDGER,
    raw.STOPS,
    calibration.CALIBRATED_STAGES,
    calibration.CALIBRATION_AUDIT,
    calibration.READER_CLOCKS,
    calibration.POSITION_OFFSETS,
    chains.TRAVEL_CHAINS,
    chains.SERVICE_DAYS,
    chains.TRANSFER_THRESHOLDS,
    graph.INDICATORS,
    survey.SURVEY_FUNNEL,
    survey.SURVEY_QUALITY,
    survey.SURVEY_DEMOGRAPHICS,
    model.MODEL_SCORES,
    model.MODEL_PREDICTIONS,
    model.MODEL_TRIALS,
    model.MODEL_HOLDOUT,
    model.MODEL_CALIBRATION,
    results.RIDER_SEGMENTS,
    results.COMMUTER_SHARE,
    results.COMMUTER_BANDS,
    results.COMMUTER_FLOWS,
    results.SEGMENT_MOVEMENT,
    results.FEATURE_DRIFT,
    problems.FAILED_CHECKS,
    problems.FAILED_DAYS,
]


@step(REPORT, reads=SHOWN, file=REPORT_FILE)
def report(
    db: DuckDBPyConnection, month: date, privacy: PrivacySettings, simulated: bool, out: Path
) -> DuckDBPyRelation:
    """One HTML file that works offline: who commutes, where and when, and how far to trust the answer."""
    from pt_pipeline.report.page import write_report

    headline = write_report(db, month, privacy, simulated, out)
    return db.sql(
        "select ? as path, ? as size_bytes, ? as headline",
        params=[REPORT_FILE.format(month=month), out.stat().st_size, headline],
    )
