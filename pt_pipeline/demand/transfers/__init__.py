"""The places where riders change from one ride to the next."""

import threading
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.arrays import UNKNOWN, Columns, Groups, Ints, changes, find, ints, previous
from pt_pipeline.chains.stops import Stops
from pt_pipeline.database import run_sql, scalar
from pt_pipeline.demand.average_day import define_complete_days
from pt_pipeline.demand.hubs import find_hubs
from pt_pipeline.demand.journey_rides import Batch, Month
from pt_pipeline.tables.demand import STOP_ZONES
from pt_pipeline.tables.service import MIN_TIMED_SHARE, TRANSFER_POINTS

SQL = Path(__file__).parent
PLACE_RADIUS_M = 200  # a junction's kerbs, or a station and its forecourt
_COUNTED = pa.schema(
    {
        "rider_id": pa.uint64(),
        "is_working_day": pa.bool_(),
        **dict.fromkeys(("stop", "from_line", "to_line", "transfers", "timed", "wait_seconds"), pa.int32()),
    }
)
_PLACED = pa.schema(
    [*_COUNTED, *((name, pa.bool_()) for name in ("is_commuter", "opens_place", "opens_pair"))]
)


def find_transfer_points(db: DuckDBPyConnection) -> DuckDBPyRelation:
    """Riders can be counted at a place only once the whole month has shown which stops make one."""
    if not scalar(db, "select exists (from completed_chains where stages > 1)"):
        return db.sql(TRANSFER_POINTS.no_rows)
    define_complete_days(db)
    working_days = scalar(
        db, "select ifnull(list(day(service_date)), []) from complete_days where day_type = 'working'"
    )
    commuters = db.sql(
        "select rider_id from rider_segments where segment = 'commuter' order by all"
    ).fetchnumpy()
    stops, adding = Stops.number(db, STOP_ZONES, "stop_id"), threading.Lock()
    uses = np.zeros(len(stops.id) + 1, int)

    def count(batch: Batch) -> Columns:
        counted = _count(batch, working_days)
        with adding:
            np.add.at(uses, counted["stop"], counted["transfers"])
        return counted

    counted = Month(db, stops.id).gather(count, _COUNTED)
    hubs = np.append(find_hubs(stops, uses[:-1], PLACE_RADIUS_M), UNKNOWN)
    placed = (_place(rows, hubs, commuters["rider_id"]) for rows in counted)
    db.register("rider_transfers", pa.RecordBatchReader.from_batches(_PLACED, placed))
    return run_sql(db, SQL / "transfer_points.sql", min_timed_share=MIN_TIMED_SHARE)


def _count(batch: Batch, working_days: list[int]) -> dict[str, np.ndarray]:
    """A transfer is made where the next ride is boarded or, if that is unknown, where the last was left."""
    rides = batch.rides_of(np.flatnonzero(ints(batch.journeys["stages"]) > 1))
    later, boarded = rides.stage > 1, rides["board_stop"]
    journey, wait_s = rides.journey[later], 60 * rides.wait_minutes[later]
    kinds = {
        "rider_id": batch.journeys["rider_id"].to_numpy()[journey],
        "is_working_day": np.isin(ints(batch.journeys["day"]), working_days)[journey],
        "stop": np.where(boarded == UNKNOWN, previous(rides["alight_stop"]), boarded)[later],
        "from_line": previous(rides["line"])[later],
        "to_line": rides["line"][later],
    }
    _, alike = _places_and_pairs(kinds)
    return {
        **{name: values[alike.first] for name, values in kinds.items()},
        "transfers": alike.size,
        "timed": alike.sum(~np.isnan(wait_s)),
        "wait_seconds": alike.sum(np.fmax(wait_s.round(), 0)),
    }


def _place(counted: pa.RecordBatch, hubs: Ints, commuters: np.ndarray) -> pa.RecordBatch:
    """With hubs for stops. Marks each rider's first row at a hub, and of each pair of lines there."""
    rows = {name: counted[name].to_numpy(zero_copy_only=False) for name in counted.schema.names}
    rows["stop"] = hubs[rows["stop"]]
    rows["is_commuter"] = find(commuters, rows["rider_id"]) != UNKNOWN
    for name, groups in zip(("opens_place", "opens_pair"), _places_and_pairs(rows), strict=True):
        rows[name] = groups.first[groups.of_row] == np.arange(len(counted))
    return pa.record_batch(rows, _PLACED)


def _places_and_pairs(rows: dict[str, np.ndarray]) -> tuple[Groups, Groups]:
    places = Groups.by(changes(rows["rider_id"]).cumsum(), rows["is_working_day"], rows["stop"])
    return places, Groups.by(places.of_row, rows["from_line"], rows["to_line"])
