"""Each journey's destination, once the rider's whole month is known."""

import numpy as np

from pt_pipeline.arrays import ints
from pt_pipeline.graph.habits import usual_destinations
from pt_pipeline.graph.journeys import Journeys
from pt_pipeline.graph.places import Places
from pt_pipeline.tables.graph import DESTINATION_SOURCES


class Destinations:
    """Each journey's `stop` and `place`, with their `source` and `confidence`."""

    def __init__(self, journeys: Journeys, places: Places, min_confidence: float) -> None:
        usual, chance = usual_destinations(journeys)
        is_habit = chance >= min_confidence
        # The chain's own stop, since a flagged card's is set aside in `journeys`.
        self.stop = np.where(is_habit, usual, ints(journeys.rows["destination_stop"]))
        self.source = ints(journeys.rows["destination_source"])
        self.source[is_habit] = DESTINATION_SOURCES.index("habit")
        self.confidence = np.where(is_habit, chance.round(2), journeys.confidence)
        self.place = places.seen_destination.copy()
        self.place[is_habit] = places.of_stops(journeys.riders.of_row[is_habit], usual[is_habit])
