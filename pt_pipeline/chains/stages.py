"""The card holders' rides, as numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import Columns, Lookup
from pt_pipeline.chains.stops import Stops
from pt_pipeline.rider_batches import read_riders
from pt_pipeline.rider_batches.merging import Run
from pt_pipeline.tables.calibration import CALIBRATED_STAGES, SOURCES
from pt_pipeline.tables.schema import CARD_TYPES, IS_GATED, MODES

COLUMNS = """
    rider_id tap_time board_time alight_time card_type mode route_id is_transfer board_stop alight_stop
    alight_source alight_confidence distance_m traveller
"""


def route_ids(db: DuckDBPyConnection) -> pa.Array:
    routes = db.sql("select distinct route_id from calibrated_stages where route_id is not null order by all")
    return routes.to_arrow_table()[0].combine_chunks()


def holders_only(stages: pa.Table) -> pa.Table:
    is_holders = Lookup.among(["holder"])(stages["traveller"], if_empty=0) == 0
    return stages if is_holders.all() else stages.filter(is_holders)


def read_stages(db: DuckDBPyConnection, stops: Stops, routes: pa.Array) -> list[Run]:
    """Of two that start together, the shorter is put first."""
    card_type, mode, route, source = map(Lookup.among, (CARD_TYPES, MODES, routes, SOURCES))

    def prepare(rows: pa.Table) -> Columns:
        rows = holders_only(rows)
        modes = mode(rows["mode"])
        return {
            "rider_id": rows["rider_id"],
            "start_time": pc.coalesce(rows["board_time"], rows["alight_time"], rows["tap_time"]),
            "alight_time": rows["alight_time"],
            "starts_at_alighting": pc.and_(rows["board_time"].is_null(), rows["alight_time"].is_valid()),
            "board_stop": stops.number_of(rows["board_stop"]),
            "alight_stop": stops.number_of(rows["alight_stop"]),
            "route": route(rows["route_id"]),
            "mode": modes,
            "is_gated": np.take(IS_GATED, modes),
            "card_type": card_type(rows["card_type"]),
            "is_transfer": rows["is_transfer"].fill_null(False),
            "alight_source": source(rows["alight_source"]),
            "alight_confidence": rows["alight_confidence"],
            "distance_m": rows["distance_m"],
        }

    return read_riders(db, CALIBRATED_STAGES, COLUMNS, prepare)
