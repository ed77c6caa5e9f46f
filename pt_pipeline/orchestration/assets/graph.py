"""Each rider's travel graph, and the indicators read from it."""

from datetime import date

from duckdb import DuckDBPyConnection

from pt_pipeline.orchestration.plan.step import Rows, step
from pt_pipeline.settings.graph import GraphSettings, IndicatorSettings
from pt_pipeline.tables.calibration import SHARED_NUMBERS
from pt_pipeline.tables.chains import SERVICE_DAYS, TRAVEL_CHAINS
from pt_pipeline.tables.graph import (
    COMPLETED_CHAINS,
    DESTINATION_SHARES,
    GRAPH_DEPARTURES,
    GRAPH_PATHS,
    GRAPH_PLACES,
    INDICATORS,
)
from pt_pipeline.tables.raw import STOPS

LAYERS = [GRAPH_PLACES, GRAPH_DEPARTURES, GRAPH_PATHS]


@step(
    *LAYERS,
    INDICATORS,
    COMPLETED_CHAINS,
    DESTINATION_SHARES,
    reads=[TRAVEL_CHAINS, SERVICE_DAYS, STOPS, SHARED_NUMBERS],
    lineage=[*LAYERS, INDICATORS],
)
def travel_graphs(
    db: DuckDBPyConnection, month: date, graph: GraphSettings, indicators: IndicatorSettings
) -> tuple[Rows, ...]:
    """Each rider's month as a graph of places, slots and paths, with its indicators and completed chains."""
    from pt_pipeline.graph.building import build_graphs

    return build_graphs(db, month, graph, indicators)
