"""Building a month's graphs, indicators and completed chains in one pass over its chains."""

from datetime import date
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import Columns
from pt_pipeline.chains.stops import Stops
from pt_pipeline.database import run_sql
from pt_pipeline.graph.chain_rows import read_chains
from pt_pipeline.graph.completing import SOURCE_COUNTS, completed_rows, source_counts
from pt_pipeline.graph.indicators import indicator_rows
from pt_pipeline.graph.journeys import Days, Journeys
from pt_pipeline.graph.layers import departure_nodes, path_nodes, place_nodes
from pt_pipeline.graph.rider_months import RiderMonths
from pt_pipeline.rider_batches import map_riders
from pt_pipeline.rider_batches.spool import Spool
from pt_pipeline.settings.graph import GraphSettings, IndicatorSettings
from pt_pipeline.store.files import Draft, Rows
from pt_pipeline.tables.chains import TRAVEL_CHAINS
from pt_pipeline.tables.graph import (
    COMPLETED_CHAINS,
    GRAPH_DEPARTURES,
    GRAPH_PATHS,
    GRAPH_PLACES,
    INDICATORS,
)

SQL = Path(__file__).parent
ROWS_OF = {
    GRAPH_PLACES: place_nodes,
    GRAPH_DEPARTURES: departure_nodes,
    GRAPH_PATHS: path_nodes,
    INDICATORS: indicator_rows,
    COMPLETED_CHAINS: completed_rows,
}


def build_graphs(
    db: DuckDBPyConnection, month: date, graph: GraphSettings, indicators: IndicatorSettings
) -> tuple[Rows, ...]:
    """The places, departures, paths, indicators, completed chains and destination shares of a month."""
    days, stops = Days.read(db, month), Stops.number(db, TRAVEL_CHAINS, "origin_stop", "destination_stop")

    def build(rows: pa.Table) -> list[Columns]:
        riders = RiderMonths(Journeys(rows, days, stops, graph), days, graph, indicators)
        return [rows_of(riders) for rows_of in (*ROWS_OF.values(), source_counts)]

    drafts, counts = [Draft(db, table, month) for table in ROWS_OF], Spool(db, SOURCE_COUNTS)
    map_riders(db, [read_chains(db, month, stops)], build, [*drafts, counts])
    db.register("source_counts", counts.close())
    return *map(Draft.close, drafts), run_sql(db, SQL / "destination_shares.sql")
