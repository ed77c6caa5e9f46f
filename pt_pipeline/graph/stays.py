"""Where riders are between their journeys: their homes, and their long stays elsewhere."""

import numpy as np

from pt_pipeline.chains.arrays import UNKNOWN, Floats, Groups, Ints, changes, pick
from pt_pipeline.graph.journeys import DAY, HOUR, Journeys
from pt_pipeline.graph.places import Places
from pt_pipeline.settings.graph import IndicatorSettings

LONGEST_REST = 3 * DAY  # a weekend counts in full towards home, but a fortnight's holiday does not
NIGHT = 3 * HOUR
NIGHT_WEIGHT = 1.5  # settles it for those who work as long as they rest, and leaves night workers their homes


class Stays:
    """Each rider's `home` and `anchor`, and their long stays away from home: a row per place and day."""

    def __init__(
        self, journeys: Journeys, places: Places, walk_m: float, settings: IndicatorSettings
    ) -> None:
        # Each journey is taken with the pause that it ends, and a rider's first with the pause after their last.
        riders = journeys.riders
        is_first = changes(riders.of_row)
        before = np.where(is_first, riders.last[riders.of_row], np.arange(len(is_first)) - 1)
        began = np.fmax(journeys.arrive, journeys.depart)[before]
        pause = np.where(is_first, LONGEST_REST, np.clip(journeys.depart - began, 0, LONGEST_REST))

        arrived_at, left_from = places.seen_destination[before], places.seen_origin
        metres = journeys.stops.metres_between(journeys.destination_stop[before], journeys.origin_stop)
        moved_unseen = (arrived_at != left_from) & (arrived_at != UNKNOWN) & (left_from != UNKNOWN)
        moved_unseen &= ~(metres <= walk_m)
        # One who moved unseen slept where they set off in the morning, or else where they last arrived.
        at_arrival = (left_from == UNKNOWN) | (moved_unseen & (journeys.time_of_day >= DAY / 2))
        place = np.where(at_arrival, arrived_at, left_from)

        is_overnight = is_first | (
            np.floor((began - NIGHT) / DAY) < np.floor((journeys.depart - NIGHT) / DAY)
        )
        self.home = places.riders.best(
            _per_place(places, place, pause * np.where(is_overnight, NIGHT_WEIGHT, 1))
        )

        day = journeys.day[before]
        is_away = np.where(place == UNKNOWN, ~is_overnight, place != self.home[riders.of_row])
        away = np.flatnonzero(is_away & ~moved_unseen & (pause <= settings.max_stay_hours * HOUR))
        visits = Groups.by(riders.of_row[away], day[away], place[away])
        total = visits.sum(pause[away])
        is_long = total >= settings.long_stay_hours * HOUR
        long = away[visits.first[is_long]]
        self.riders, self.day, self.place, self.seconds = riders[long], day[long], place[long], total[is_long]

        # Most days, and then most time.
        score = _per_place(places, self.place, 1 + self.seconds / (100 * DAY))
        busiest = places.riders.best(score)
        self.anchor = np.where(pick(score, busiest, 0) > 0, busiest, UNKNOWN)
        self.is_at_anchor = (self.place != UNKNOWN) & (self.place == self.anchor[self.riders.of_row])


def _per_place(places: Places, place: Ints, values: Floats) -> Floats:
    is_known = place != UNKNOWN
    return Groups(place[is_known], len(places.number)).sum(values[is_known])
