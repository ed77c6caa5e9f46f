"""Everything that is worked out about a batch of riders' months, for the layers and indicators to read."""

from functools import cached_property

import numpy as np

from pt_pipeline.arrays import UNKNOWN, Groups, Ints, pick
from pt_pipeline.graph.destinations import Destinations
from pt_pipeline.graph.journeys import Days, Journeys
from pt_pipeline.graph.paths import find_paths
from pt_pipeline.graph.places import Places
from pt_pipeline.graph.stays import Pauses, Stays
from pt_pipeline.settings.graph import GraphSettings, IndicatorSettings


class RiderMonths:
    """The arrays here have a row per journey, and `riders`, `pairs` and `departures` group those rows."""

    def __init__(
        self, journeys: Journeys, days: Days, graph: GraphSettings, indicators: IndicatorSettings
    ) -> None:
        self.days = days
        self.journeys = journeys
        self.places = places = Places(journeys, graph.place_diameter_m)
        self.destinations = Destinations(journeys, places, graph.min_habit_confidence)
        pauses = Pauses(
            journeys, places, self.destinations, graph.place_diameter_m, indicators.ride_speed_kmh
        )
        self.stays = Stays(pauses, places, indicators)

        self.weight = days.weight[journeys.day]
        self.origin = pick(places.number, places.origin, UNKNOWN)
        self.destination = pick(places.number, places.destination, UNKNOWN)
        self.has_both_ends = (self.origin != UNKNOWN) & (self.destination != UNKNOWN)

        self.riders = journeys.riders
        # Journeys with an unknown end make pairs too, so that each journey is in one node of layers 2 and 3.
        self.pairs = Groups.by(self.riders.of_row, self.origin, self.destination)
        self.departures = Groups.by(self.pairs.of_row, journeys.slot)
        self.path = find_paths(journeys, self.pairs, self.has_both_ends, graph)

    @cached_property
    def one_way(self) -> Ints:
        """The rows of each rider's commonest journey among those that are alone in their day.

        Where an end is unknown, only the routes can tell one journey from another.
        """
        days = self.journeys.rider_days
        routes = np.where(self.has_both_ends, UNKNOWN, self.journeys.routes)
        is_known = (self.origin != UNKNOWN) | (self.destination != UNKNOWN) | (routes != UNKNOWN)
        is_lone = is_known & (days.size == 1)[days.of_row]
        is_lone[self.stays.anchor_journeys] = False  # a night at the anchor already counts as a stay
        lone = np.flatnonzero(is_lone)
        alike = Groups.by(self.pairs.of_row[lone], routes[lone])
        commonest = self.riders[lone[alike.first]].best(alike.sum(self.weight[lone]))
        return lone[alike.of_row == commonest[self.riders.of_row[lone]]]
