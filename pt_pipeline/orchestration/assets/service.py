"""How the service is used: loads, commutes, transfers, and where a direct bus would help."""

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.orchestration.plan.step import step
from pt_pipeline.settings.demand import DemandSettings
from pt_pipeline.settings.service import DirectServiceSettings
from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline.tables.chains import SERVICE_DAYS
from pt_pipeline.tables.demand import BOARDING_SCALES, STOP_ZONES
from pt_pipeline.tables.graph import COMPLETED_CHAINS, INDICATORS
from pt_pipeline.tables.raw import ROUTE_PATTERNS, ROUTE_STOPS, STOPS
from pt_pipeline.tables.results import RIDER_SEGMENTS
from pt_pipeline.tables.service import (
    COMMUTES,
    DIRECT_SERVICE_CANDIDATES,
    ROUTE_LOADS,
    TRANSFER_POINTS,
    ZONE_COMMUTING,
)

RIDES = [CALIBRATED_STAGES, SERVICE_DAYS, RIDER_SEGMENTS, STOPS, STOP_ZONES]


@step(ROUTE_LOADS, reads=[*RIDES, ROUTE_STOPS, ROUTE_PATTERNS, BOARDING_SCALES])
def route_loads(
    db: DuckDBPyConnection, demand: DemandSettings, chains_max_station_walk_m: float
) -> DuckDBPyRelation:
    """Boardings, alightings and load at each stop of each route, with the commuters' part."""
    from pt_pipeline.demand.loads import load_routes

    return load_routes(db, demand, chains_max_station_walk_m)


@step(TRANSFER_POINTS, reads=[*RIDES, COMPLETED_CHAINS])
def transfer_points(db: DuckDBPyConnection) -> DuckDBPyRelation:
    """The places where riders transfer, how long they wait, and between which routes."""
    from pt_pipeline.demand.transfers import find_transfer_points

    return find_transfer_points(db)


@step(COMMUTES, reads=[*RIDES, COMPLETED_CHAINS, INDICATORS])
def commutes(
    db: DuckDBPyConnection, graph_place_diameter_m: float, indicators_long_stay_hours: float
) -> DuckDBPyRelation:
    """Each commuter's days, pattern, and usual journey to work."""
    from pt_pipeline.demand.commuting import describe_commutes

    return describe_commutes(db, graph_place_diameter_m, indicators_long_stay_hours)


@step(ZONE_COMMUTING, reads=[COMMUTES])
def zone_commuting(db: DuckDBPyConnection) -> DuckDBPyRelation:
    """Commutes summed by home zone, by work zone and for the whole city."""
    from pt_pipeline.demand.commuting import sum_by_zone

    return sum_by_zone(db)


@step(DIRECT_SERVICE_CANDIDATES, reads=[COMMUTES, STOPS, STOP_ZONES])
def direct_service_candidates(
    db: DuckDBPyConnection, direct_service: DirectServiceSettings
) -> DuckDBPyRelation:
    """Corridors where many commuters leave together and now transfer or go far round."""
    from pt_pipeline.demand.corridors import find_candidates

    return find_candidates(db, direct_service)
