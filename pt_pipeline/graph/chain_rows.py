"""A month's chains, as numbers."""

from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import UNKNOWN, Columns, Lookup, ints
from pt_pipeline.chains.stops import Stops
from pt_pipeline.database import run_sql
from pt_pipeline.rider_batches import read_riders
from pt_pipeline.rider_batches.merging import Run
from pt_pipeline.tables.chains import TRAVEL_CHAINS
from pt_pipeline.tables.graph import DESTINATION_SOURCES
from pt_pipeline.tables.schema import CARD_TYPES

KEPT = "depart_time arrive_time stages is_travel destination_confidence distance_m heading_deg"
CODED = "service_date card_type origin_stop destination_stop destination_source modes routes"
GATES = UNKNOWN - 1
"""Riders change line unseen behind gates, so there all routes count as one."""


def read_chains(db: DuckDBPyConnection, month: date, stops: Stops) -> list[Run]:
    """They are put in order of day and departure. No two of a rider's day depart together."""
    shared = run_sql(db, Path(__file__).with_name("mostly_shared_numbers.sql")).to_arrow_table()[0]
    card_type, source = Lookup.among(CARD_TYPES), Lookup.among(DESTINATION_SOURCES)
    ends = "split_part(text, '>', 1)", "split_part(text, '>', -1)"
    are_gated = _lookup(db, *(f"is_gated({mode})" for mode in ends))
    hashes = _lookup(db, *(f"hash({part}) >> 33" for part in ("text", *ends)))

    def prepare(rows: pa.Table) -> Columns:
        if len(shared):
            rows = rows.filter(pc.invert(pc.is_in(rows["rider_id"], shared)))
        day = ints(rows["service_date"].cast(pa.int32())) - np.datetime64(month).astype(int)
        destination, routes = stops.number_of(rows["destination_stop"]), hashes(rows["routes"])
        lines = np.where(are_gated(rows["modes"]), GATES, routes[:, 1:])
        sources = source(rows["destination_source"], DESTINATION_SOURCES.index("recorded"))
        return {
            "rider_id": rows["rider_id"],
            "position": ints(rows["depart_time"].cast(pa.int64())) + 10**12 * day,
            "day": day.astype(np.int8),
            **{name: rows[name] for name in KEPT.split()},
            "card_type": card_type(rows["card_type"]),
            "origin_stop": stops.number_of(rows["origin_stop"]),
            "destination_stop": destination,
            "destination_source": np.where(
                destination == UNKNOWN, DESTINATION_SOURCES.index("missing"), sources
            ),
            "routes": routes[:, 0],
            "first_route": lines[:, 0],
            "last_route": lines[:, 1],
        }

    return read_riders(db, TRAVEL_CHAINS, f"rider_id {KEPT} {CODED}", prepare)


def _lookup(db: DuckDBPyConnection, *expressions: str) -> Lookup:
    """Gives each row the value of each expression in `text`."""

    def numbers_of(texts: pa.Array) -> np.ndarray:
        rows = db.from_arrow(pa.table({"place": np.arange(len(texts)), "text": texts}))
        place, *values = (
            rows.project(", ".join(["place", *(f"({one})::integer" for one in expressions)]))
            .fetchnumpy()
            .values()
        )
        return np.column_stack(values)[np.argsort(place, kind="stable")]

    return Lookup(numbers_of)
