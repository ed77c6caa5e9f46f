"""The rows of `completed_chains`, and their count by where the destination comes from."""

import numpy as np
import pyarrow as pa

from pt_pipeline.arrays import Columns, Groups, coded, ints
from pt_pipeline.graph.purposes import purposes
from pt_pipeline.graph.rider_months import RiderMonths
from pt_pipeline.tables.graph import DESTINATION_SOURCES, PURPOSES

SOURCE_COUNTS = pa.schema({"destination_source": pa.string(), "chains": pa.int64(), "percents": pa.int64()})


def completed_rows(month: RiderMonths) -> Columns:
    journeys, destinations = month.journeys, month.destinations
    kept = ("rider_id", "depart_time", "arrive_time", "stages", "distance_m")
    return {
        **{name: journeys.rows[name] for name in kept},
        "service_date": np.datetime64(month.days.month) + journeys.day,
        "origin_stop": coded(journeys.stops.id, ints(journeys.rows["origin_stop"])),
        "destination_stop": coded(journeys.stops.id, destinations.stop),
        "destination_source": coded(pa.array(DESTINATION_SOURCES), destinations.source),
        "confidence": destinations.confidence,
        "purpose": coded(pa.array(PURPOSES), purposes(month)),
    }


def source_counts(month: RiderMonths) -> Columns:
    """Whole percents, so that their sum over the batches is the same in any order."""
    sources = Groups(month.destinations.source, len(DESTINATION_SOURCES))
    return {
        "destination_source": pa.array(DESTINATION_SOURCES),
        "chains": sources.size,
        "percents": sources.sum(np.nan_to_num(100 * month.destinations.confidence).round()),
    }
