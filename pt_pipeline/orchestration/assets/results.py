"""Each month's answer: who commutes, how many, and where."""

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.orchestration.plan.step import previous_month, step
from pt_pipeline.settings.model import SegmentSettings
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline.tables.chains import SERVICE_DAYS, TRAVEL_CHAINS
from pt_pipeline.tables.demand import STOP_ZONES
from pt_pipeline.tables.graph import INDICATORS
from pt_pipeline.tables.model import COMMUTER_MODEL
from pt_pipeline.tables.raw import STOPS
from pt_pipeline.tables.results import (
    COMMUTER_BANDS,
    COMMUTER_FLOWS,
    COMMUTER_SHARE,
    FEATURE_DRIFT,
    RIDER_SEGMENTS,
    SEGMENT_MOVEMENT,
)


@step(RIDER_SEGMENTS, reads=[INDICATORS, SERVICE_DAYS, COMMUTER_MODEL])
def rider_segments(db: DuckDBPyConnection, segments: SegmentSettings) -> DuckDBPyRelation:
    """Every rider's segment: adults by the model or the rule, and others by their card type."""
    from pt_pipeline.model.segments import segment_riders

    return segment_riders(db, segments)


@step(
    COMMUTER_SHARE,
    COMMUTER_BANDS,
    reads=[RIDER_SEGMENTS, INDICATORS, SERVICE_DAYS, COMMUTER_MODEL, TRAVEL_CHAINS],
)
def commuter_counts(db: DuckDBPyConnection, segments: SegmentSettings) -> tuple[DuckDBPyRelation, ...]:
    """The count of commuters, and their share of adults' cards and journeys, overall and by activity band."""
    from pt_pipeline.model.shares import estimate_shares

    return estimate_shares(db, segments)


@step(COMMUTER_FLOWS, reads=[RIDER_SEGMENTS, INDICATORS, STOP_ZONES, STOPS])
def commuter_flows(db: DuckDBPyConnection, privacy: PrivacySettings) -> DuckDBPyRelation:
    """Commuters by home and work zone, with small groups hidden."""
    from pt_pipeline.model.flows import count_flows

    return count_flows(db, privacy).project(
        "*, (select bool_or(is_borrowed) from rider_segments) as is_borrowed"
    )


@step(SEGMENT_MOVEMENT, reads=[RIDER_SEGMENTS, previous_month(RIDER_SEGMENTS)])
def segment_movement(db: DuckDBPyConnection) -> DuckDBPyRelation:
    """How riders moved between segments since the month before."""
    from pt_pipeline.model.flows import count_movement

    return count_movement(db)


@step(FEATURE_DRIFT, reads=[INDICATORS, SERVICE_DAYS, COMMUTER_MODEL])
def feature_drift(db: DuckDBPyConnection, segments: SegmentSettings) -> DuckDBPyRelation:
    """How far the month's adults have moved from those of the months that the model was trained in."""
    from pt_pipeline.model.drift import measure_drift

    return measure_drift(db, segments)
