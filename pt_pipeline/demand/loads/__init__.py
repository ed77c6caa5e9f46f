"""Boardings, alightings and loads along each route.

Rides are summed into flows between two stations. Everything after that works on flows.
"""

from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.chains.stops import Stops
from pt_pipeline.database import parts_to_fit, run_sql
from pt_pipeline.demand.average_day import define_complete_days, define_periods
from pt_pipeline.demand.loads.gate_paths import find_gate_paths
from pt_pipeline.demand.loads.patterns import merge_patterns
from pt_pipeline.demand.loads.unknown_ends import share_out_unknown_ends
from pt_pipeline.route_spellings import define_spellings
from pt_pipeline.settings.demand import DemandSettings
from pt_pipeline.tables.demand import STOP_ZONES

SQL = Path(__file__).parent
BYTES_PER_RIDE = 20
"""What summing them into flows takes, where a flow has about eight."""


def load_routes(db: DuckDBPyConnection, demand: DemandSettings, station_walk_m: float) -> DuckDBPyRelation:
    define_complete_days(db)
    define_periods(db, demand)
    define_spellings(db)
    Stops.number(db, STOP_ZONES, "stop_id")
    run_sql(db, SQL / "stations.sql")
    parts = parts_to_fit(db, "calibrated_stages", BYTES_PER_RIDE)
    for part in range(parts):
        run_sql(db, SQL / "flows.sql", part=part, parts=parts)
    run_sql(db, SQL / "pattern_stops.sql")
    merge_patterns(db)
    run_sql(db, SQL / "spans.sql")
    run_sql(db, SQL / "routed_flows.sql")
    share_out_unknown_ends(db)
    find_gate_paths(db, station_walk_m)
    return run_sql(db, SQL / "route_loads.sql")
