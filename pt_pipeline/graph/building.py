"""Building a month's graphs, indicators and completed chains in one pass over its chains."""

from datetime import date
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.chains.stops import Stops
from pt_pipeline.database import run_sql
from pt_pipeline.graph.completing import COMPLETED_ROWS, SOURCE_COUNTS, completed_rows, source_counts
from pt_pipeline.graph.indicators import indicator_rows
from pt_pipeline.graph.journeys import Days, Journeys
from pt_pipeline.graph.layers import departure_nodes, path_nodes, place_nodes
from pt_pipeline.graph.rider_months import RiderMonths
from pt_pipeline.rider_batches import Columns, map_riders
from pt_pipeline.settings.graph import GraphSettings, IndicatorSettings
from pt_pipeline.tables.chains import TRAVEL_CHAINS
from pt_pipeline.tables.graph import (
    DESTINATION_SOURCES,
    GRAPH_DEPARTURES,
    GRAPH_PATHS,
    GRAPH_PLACES,
    INDICATORS,
)

JOURNEYS = Path(__file__).with_name("journeys.sql")
ROWS_OF = {
    GRAPH_PLACES: place_nodes,
    GRAPH_DEPARTURES: departure_nodes,
    GRAPH_PATHS: path_nodes,
    INDICATORS: indicator_rows,
}


def build_graphs(
    db: DuckDBPyConnection, month: date, graph: GraphSettings, indicators: IndicatorSettings
) -> tuple[DuckDBPyRelation, ...]:
    """The places, departures, paths, indicators, completed chains and destination shares of a month."""
    days, stops = Days.read(db, month), Stops.number(db, TRAVEL_CHAINS, "origin_stop", "destination_stop")
    run_sql(db, JOURNEYS.with_name("mostly_shared_numbers.sql"))

    def build(rows: pa.Table) -> list[Columns]:
        riders = RiderMonths(Journeys(rows, days, stops, graph), days, graph, indicators)
        return [rows_of(riders) for rows_of in (*ROWS_OF.values(), completed_rows, source_counts)]

    results, sources = [*ROWS_OF, COMPLETED_ROWS, SOURCE_COUNTS], list(DESTINATION_SOURCES)
    *tables, counts = map_riders(db, TRAVEL_CHAINS, JOURNEYS, build, results, month=month, sources=sources)
    db.register("source_counts", counts)
    return *tables, run_sql(db, JOURNEYS.with_name("destination_shares.sql"))
