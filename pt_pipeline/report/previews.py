"""The report's charts as pictures, for the UI's page of the table that they show."""

import pkgutil

from duckdb import DuckDBPyConnection

from pt_pipeline.database import scalar
from pt_pipeline.settings.operations import PrivacySettings

# Named rather than imported, so that a table without a chart does not wait for Altair.
# Each may read only what the table's step reads or writes.
CHARTS = {
    "transfer_thresholds": ["transfers:transfer_gaps"],
    "survey_funnel": ["survey:funnel"],
    "survey_demographics": ["survey:demographics"],
    "model_scores": ["scores:rivals"],
    "model_holdout": ["scores:paper_confusion"],
    "model_calibration": ["scores:calibration", "scores:ensemble_confusion"],
    "model_trials": ["experiments:hidden_sizes", "experiments:learning_curve"],
    "rider_segments": ["segments:segment_shares"],
    "commuter_bands": ["segments:share_by_activity"],
    "commuter_flows": ["flows:flow_map"],
}


def previews(db: DuckDBPyConnection, table_name: str, privacy: PrivacySettings) -> dict[str, bytes]:
    """PNG files by title."""
    if table_name not in CHARTS or not scalar(db, f"select exists (from {table_name})"):
        return {}
    from pt_pipeline.report.theme import to_png

    makers = (pkgutil.resolve_name(f"{__package__}.sections.{name}") for name in CHARTS[table_name])
    return {figure.title: to_png(figure.chart) for make in makers if (figure := make(db, privacy))}
