"""Zones, and the journeys of an average day between them."""

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.orchestration.plan.step import step
from pt_pipeline.settings.demand import DemandSettings
from pt_pipeline.settings.model import FlowSettings
from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline.tables.chains import SERVICE_DAYS, TRAVEL_CHAINS
from pt_pipeline.tables.demand import BOARDING_SCALES, COUNT_COMPARISON, OD_MATRIX, STOP_OD_MATRIX, STOP_ZONES
from pt_pipeline.tables.graph import COMPLETED_CHAINS
from pt_pipeline.tables.raw import BOARDING_COUNTS, RAW_AFC, ROUTE_STOPS, STOPS, ZONES
from pt_pipeline.tables.results import RIDER_SEGMENTS


@step(STOP_ZONES, reads=[ZONES, STOPS, ROUTE_STOPS, RAW_AFC, CALIBRATED_STAGES])
def stop_zones(db: DuckDBPyConnection, flows: FlowSettings) -> DuckDBPyRelation:
    """Each stop's zone: its polygon, else its zone in the stop list, else a square of the grid."""
    from pt_pipeline.demand.zones import zone_stops

    return zone_stops(db, flows)


@step(
    BOARDING_SCALES,
    COUNT_COMPARISON,
    reads=[BOARDING_COUNTS, CALIBRATED_STAGES, SERVICE_DAYS, STOPS, ROUTE_STOPS],
)
def boarding_scales(db: DuckDBPyConnection) -> tuple[DuckDBPyRelation, DuckDBPyRelation]:
    """The factors that make the fares add up to counted boardings."""
    from pt_pipeline.demand.scaling import scale_to_counts

    return scale_to_counts(db)


@step(
    STOP_OD_MATRIX,
    OD_MATRIX,
    reads=[
        COMPLETED_CHAINS,
        TRAVEL_CHAINS,
        CALIBRATED_STAGES,
        SERVICE_DAYS,
        RIDER_SEGMENTS,
        STOP_ZONES,
        BOARDING_SCALES,
    ],
    lineage=[STOP_OD_MATRIX, OD_MATRIX],
)
def matrices(db: DuckDBPyConnection, demand: DemandSettings) -> tuple[DuckDBPyRelation, DuckDBPyRelation]:
    """The average day's journeys between stops and between zones, with unknown ends shared out."""
    from pt_pipeline.demand.matrices import count_trips

    return count_trips(db, demand)
