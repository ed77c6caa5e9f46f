"""An unknown end belongs to a ride: its line, and the stop at which the rest of the journey meets it."""

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import UNKNOWN, Columns, ints
from pt_pipeline.demand.journey_rides import Batch, Month

_ENDS = pa.schema(
    {"rider_id": pa.uint64(), "depart_time": pa.timestamp("us")}
    | dict.fromkeys(("first_line", "first_stop", "last_line", "last_stop"), pa.int32())
)


def find_end_rides(db: DuckDBPyConnection) -> None:
    """Make `end_rides`, for the journeys that lack an end."""
    riders = "from completed_chains where origin_stop is null or destination_stop is null"
    stop_ids = db.sql("select stop_id from ranked_stops order by rank").to_arrow_table()[0].combine_chunks()
    db.register("numbered_ends", Month(db, stop_ids).gather(_ends, _ENDS, riders))
    db.execute("""
        create or replace temp table end_rides as
        select distinct on (rider_id, depart_time)
            rider_id,
            depart_time,
            {line: line_of(first.mode, first.route_id), stop_id: alighted.stop_id} as origin_ride,
            {line: line_of(last.mode, last.route_id), stop_id: boarded.stop_id} as destination_ride
        from numbered_ends
        inner join line_numbers as first on first.line = first_line
        inner join line_numbers as last on last.line = last_line
        left join ranked_stops as alighted on alighted.rank = first_stop + 1
        left join ranked_stops as boarded on boarded.rank = last_stop + 1
        order by rider_id, depart_time, first_line, first_stop, last_line, last_stop
    """)


def _ends(batch: Batch) -> Columns:
    journeys = batch.journeys
    ids, times = journeys["rider_id"].to_numpy(), journeys["depart_time"].to_numpy()
    rows = np.flatnonzero(
        (ints(journeys["origin_stop"]) == UNKNOWN) | (ints(journeys["destination_stop"]) == UNKNOWN)
    )
    rides = batch.rides_of(rows)
    first, last = rides.journeys.first, rides.journeys.last
    return {
        "rider_id": ids[rides.journey[first]],
        "depart_time": times[rides.journey[first]],
        "first_line": rides["line"][first],
        "first_stop": rides["alight_stop"][first],
        "last_line": rides["line"][last],
        "last_stop": rides["board_stop"][last],
    }
