"""Each journey's destination and purpose, once the rider's whole month is known."""

import numpy as np
import pyarrow as pa

from pt_pipeline.chains.arrays import UNKNOWN, Groups, pick, take
from pt_pipeline.graph.rider_months import RiderMonths
from pt_pipeline.rider_batches import Columns
from pt_pipeline.tables.graph import DESTINATION_SOURCES, PURPOSES

HABIT = DESTINATION_SOURCES.index("habit")


def completed_rows(month: RiderMonths) -> Columns:
    journeys, places = month.journeys, month.places
    rider = journeys.riders.of_row
    starts = Groups.by(rider, places.seen_origin)
    seen = np.flatnonzero(places.seen_destination != UNKNOWN)
    ways = Groups.by(starts.of_row[seen], places.seen_destination[seen])
    usual = starts[seen[ways.first]].best(ways.size)[starts.of_row]
    is_habit = (journeys.destination_stop == UNKNOWN) & (usual != UNKNOWN)
    example = np.where(is_habit, pick(seen[ways.first], usual, UNKNOWN), np.arange(len(rider)))
    place = places.seen_destination[example]
    is_student = journeys.card_type.to_numpy(zero_copy_only=False)[rider] == "student"
    purpose = np.select(
        [place == UNKNOWN, place == month.stays.home[rider], place != month.stays.anchor[rider], is_student],
        [UNKNOWN, *map(PURPOSES.index, ("home", "other", "study"))],
        PURPOSES.index("work"),
    )
    support = pick(ways.size, usual) / (starts[seen].size[starts.of_row] + 1)
    source = np.where(is_habit, HABIT, journeys.destination_source)
    is_observed = source <= DESTINATION_SOURCES.index("gps")
    kept = ("rider_id", "depart_time", "arrive_time", "stages", "distance_m")
    return {
        **{name: journeys.rows[name] for name in kept},
        "service_date": np.datetime64(month.days.month) + journeys.day,
        "origin_stop": take(journeys.stops.id, journeys.origin_stop),
        "destination_stop": take(journeys.stops.id, journeys.destination_stop[example]),
        "destination_source": pa.array(DESTINATION_SOURCES).take(source),
        "confidence": np.select([is_observed, is_habit], [1, support], np.nan),
        "purpose": take(pa.array(PURPOSES), purpose),
    }
