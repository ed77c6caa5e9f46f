"""Rides as records: one array of what a ride's two ends share, and one for each end."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection

from pt_pipeline.calibration import SQL
from pt_pipeline.calibration.arrays import NONE, append, layout, records_of
from pt_pipeline.database import run_sql
from pt_pipeline.tables.calibration import SOURCES
from pt_pipeline.tables.schema import CARD_TYPES, MODES

RECORDED, GPS, INFERRED, MISSING = map(SOURCES.index, ("recorded", "gps", "inferred", "missing"))

FORWARDS, BACKWARDS = 1, -1
"""The way from a boarding to the rest of its ride, and from an alighting."""

RIDE = layout(
    rider_id="u8",
    tap_time="f8",
    vehicle="i4",
    route="i4",
    distance="f4",
    card_type="i1",
    mode="i1",
    is_gated="?",
)

END = layout(
    time="f8",
    x="f4",  # the tap's own position
    y="f4",
    stop="i4",
    other_kerb="i4",  # the stop that such a position may equally mean
    visit="i4",
    source="i1",
)


class Rides(NamedTuple):
    """Each rider's rides together, in time order."""

    rides: np.ndarray
    boardings: np.ndarray
    alightings: np.ndarray

    def split(self, parts: int) -> Iterator["Rides"]:
        """Views of about equal size, each of whole riders."""
        riders = self.rides["rider_id"]
        starts = np.unique(np.searchsorted(riders, riders[:: len(riders) // parts + 1]))
        for start, stop in pairwise([*starts, len(riders)]):
            yield Rides(*(records[start:stop] for records in self))


def load_rides(db: DuckDBPyConnection, condition: str) -> Rides:
    """The rides of some riders, with their reader clocks corrected."""
    db.execute(
        f"create or replace temp view ride_batch as from raw_afc where not is_paired_exit and {condition}"
    )
    columns = run_sql(db, SQL / "rides.sql", modes=list(MODES), card_types=list(CARD_TYPES)).fetchnumpy()
    ends = []
    for side in ("board", "alight"):
        end = records_of({name: columns.pop(f"{side}_{name}") for name in ("time", "x", "y", "stop")}, END)
        end["source"] = np.where(end["stop"] == NONE, MISSING, RECORDED)
        end["visit"] = end["other_kerb"] = NONE
        ends.append(end)
    return Rides(records_of(columns, RIDE), *ends)


def store_rides(db: DuckDBPyConnection, batch: Rides) -> None:
    """Add the rides to the table `coded_stages`."""
    rides, boardings, alightings = batch
    append(
        db,
        "coded_stages",
        **{name: rides[name] for name in RIDE.fields or () if name != "is_gated"},
        **{f"board_{name}": boardings[name] for name in ("time", "stop", "source")},
        **{f"alight_{name}": alightings[name] for name in ("time", "stop", "source")},
        has_gps=(boardings["visit"] != NONE) | (alightings["visit"] != NONE),
    )
