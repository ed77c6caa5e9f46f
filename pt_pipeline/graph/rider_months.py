"""Everything that is worked out about a batch of riders' months, for the layers and indicators to read."""

from pt_pipeline.chains.arrays import UNKNOWN, Groups, pick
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
        self.stays = Stays(Pauses(journeys, places, walk_m=graph.place_diameter_m), places, indicators)

        self.weight = days.weight[journeys.day]
        self.origin = pick(places.number, places.origin, UNKNOWN)
        self.destination = pick(places.number, places.destination, UNKNOWN)
        self.has_both_ends = (self.origin != UNKNOWN) & (self.destination != UNKNOWN)

        self.riders = journeys.riders
        # Journeys with an unknown end make pairs too, so that each journey is in one node of layers 2 and 3.
        self.pairs = Groups.by(self.riders.of_row, self.origin, self.destination)
        self.departures = Groups.by(self.pairs.of_row, journeys.slot)
        self.path = find_paths(journeys, self.pairs, self.has_both_ends, graph)
