"""The monthly report, and the index of all months."""

from datetime import date
from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.orchestration.plan.step import step
from pt_pipeline.settings.demand import DemandSettings
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline.settings.service import DirectServiceSettings
from pt_pipeline.tables import (
    calibration,
    chains,
    demand,
    graph,
    model,
    problems,
    raw,
    results,
    service,
    survey,
)
from pt_pipeline.tables.report import REPORT, REPORT_INDEX, TRENDS

REPORT_FILE, INDEX_FILE = "reports/{month:%Y-%m}.html", "reports/index.html"
SHOWN = [
    raw.ROW_LEDGER,
    raw.STOPS,
    raw.ZONES,
    calibration.CALIBRATED_STAGES,
    calibration.CALIBRATION_AUDIT,
    calibration.READER_CLOCKS,
    calibration.POSITION_OFFSETS,
    chains.TRAVEL_CHAINS,
    chains.SERVICE_DAYS,
    chains.TRANSFER_THRESHOLDS,
    graph.INDICATORS,
    graph.COMPLETED_CHAINS,
    graph.DESTINATION_SHARES,
    survey.SURVEY_FUNNEL,
    survey.SURVEY_QUALITY,
    survey.SURVEY_DEMOGRAPHICS,
    model.MODEL_SCORES,
    model.MODEL_TRIALS,
    model.MODEL_HOLDOUT,
    model.MODEL_CALIBRATION,
    results.RIDER_SEGMENTS,
    results.COMMUTER_SHARE,
    results.COMMUTER_BANDS,
    results.COMMUTER_FLOWS,
    results.SEGMENT_MOVEMENT,
    results.FEATURE_DRIFT,
    demand.STOP_ZONES,
    demand.OD_MATRIX,
    service.ROUTE_LOADS,
    service.COMMUTES,
    service.ZONE_COMMUTING,
    service.TRANSFER_POINTS,
    service.DIRECT_SERVICE_CANDIDATES,
    problems.FAILED_CHECKS,
    problems.FAILED_DAYS,
]


@step(REPORT, reads=SHOWN, file=REPORT_FILE)
def report(
    db: DuckDBPyConnection,
    month: date,
    privacy: PrivacySettings,
    demand: DemandSettings,
    direct_service: DirectServiceSettings,
    simulated: bool,
    out: Path,
) -> DuckDBPyRelation:
    """One HTML file that works offline: who commutes, what to plan for them, and how far to trust it."""
    from pt_pipeline.report.page import write_report

    headline = write_report(db, month, privacy, demand, direct_service, simulated, out)
    return _described(db, REPORT_FILE.format(month=month), out, headline)


@step(
    TRENDS,
    reads=[
        chains.SERVICE_DAYS,
        graph.COMPLETED_CHAINS,
        results.COMMUTER_SHARE,
        demand.STOP_ZONES,
        demand.OD_MATRIX,
        service.ZONE_COMMUTING,
    ],
)
def trends(db: DuckDBPyConnection, privacy: PrivacySettings) -> DuckDBPyRelation:
    """The month's figures for the city and each zone, with their errors and without small groups."""
    from pt_pipeline.report.trends.figures import month_figures

    return month_figures(db, privacy)


@step(
    REPORT_INDEX,
    reads=[REPORT, TRENDS, chains.SERVICE_DAYS, results.SEGMENT_MOVEMENT, results.COMMUTER_SHARE],
    file=INDEX_FILE,
)
def report_index(
    db: DuckDBPyConnection, privacy: PrivacySettings, simulated: bool, out: Path
) -> DuckDBPyRelation:
    """The trend by month and district, and which changes are within noise."""
    from pt_pipeline.report.trends.page import write_index

    return _described(db, INDEX_FILE, out, write_index(db, privacy, simulated, out))


def _described(db: DuckDBPyConnection, path: str, out: Path, headline: str) -> DuckDBPyRelation:
    return db.sql(
        "select ? as path, ? as size_bytes, ? as headline", params=[path, out.stat().st_size, headline]
    )
