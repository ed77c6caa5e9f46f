"""Layer 1: the places that a rider's chains begin and end at."""

import numpy as np

from pt_pipeline.arrays import UNKNOWN, Groups, Ints
from pt_pipeline.graph.journeys import Journeys
from pt_pipeline.graph.linkage import cluster


class Places:
    """A batch's places, and each journey's `origin` and `destination` among them.

    Those two include stand-ins for unknown ends; `seen_origin` and `seen_destination` do not.
    """

    def __init__(self, journeys: Journeys, diameter_m: float) -> None:
        stop = np.concatenate([journeys.origin_stop, journeys.destination_stop])
        is_known = stop != UNKNOWN
        rider, stop = np.tile(journeys.riders.of_row, 2)[is_known], stop[is_known]
        used = Groups.by(rider, stop)
        rider, stop = rider[used.first], stop[used.first]
        places = cluster(rider, journeys.stops.points[stop], diameter_m)

        self._used, self._place_of_used = rider << 32 | stop, places.of_row
        self.count = places.count
        self.riders = Groups(rider[places.first], journeys.riders.count)
        self.stops = places.size
        self.busiest_stop = stop[places.best(used.size)]
        self.lat = places.mean(journeys.stops.lat[stop], used.size)
        self.lon = places.mean(journeys.stops.lon[stop], used.size)

        place = np.full(len(is_known), UNKNOWN)
        place[is_known] = places.of_row[used.of_row]
        self.seen_origin, self.seen_destination = np.split(place, 2)
        following, preceding = _neighbours(journeys.rider_days)
        self.origin = _stand_in(self.seen_origin, self.seen_destination, preceding)
        self.destination = _stand_in(self.seen_destination, self.seen_origin, following)

        ends = np.concatenate([self.origin, self.destination])
        self.chains = np.bincount(ends[ends != UNKNOWN], minlength=places.count)
        self.number = self.riders.rank(self.chains)

    def of_stops(self, rider: Ints, stop: Ints) -> Ints:
        """The places of stops that those riders have used."""
        return self._place_of_used[np.searchsorted(self._used, rider << 32 | stop)]


def _neighbours(rider_days: Groups) -> tuple[Ints, Ints]:
    """The next journey and the one before, taking each of a rider's days as a loop."""
    rows = np.arange(len(rider_days.of_row))
    following, preceding = rows + 1, rows - 1
    following[rider_days.last], preceding[rider_days.first] = rider_days.first, rider_days.last
    return following, preceding


def _stand_in(end: Ints, other_end: Ints, neighbour: Ints) -> Ints:
    """For an unknown end, the neighbouring journey's adjoining one, unless that would lead nowhere."""
    adjoining = other_end[neighbour]
    return np.where((end == UNKNOWN) & (adjoining != other_end), adjoining, end)
