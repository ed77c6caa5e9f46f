"""Where riders are between their journeys: their homes, and their long stays elsewhere."""

import numpy as np

from pt_pipeline.arrays import UNKNOWN, Floats, Groups, Ints, changes
from pt_pipeline.graph.destinations import Destinations
from pt_pipeline.graph.journeys import DAY, HOUR, Journeys
from pt_pipeline.graph.places import Places
from pt_pipeline.settings.graph import IndicatorSettings

LONGEST_PAUSE = 3 * DAY  # a weekend counts in full towards home, but a fortnight's holiday does not
DEAD_OF_NIGHT = 3 * HOUR
USUAL_RIDE = HOUR / 2  # for a journey whose length is unknown too
TRANSFER = HOUR / 6
NIGHT_WEIGHT = 1.5  # enough for those who work as long as they rest, too little to rehouse night workers


class Pauses:
    """The time before each journey. A rider's first follows their last, as if the month were a loop."""

    def __init__(
        self, journeys: Journeys, places: Places, destinations: Destinations, walk_m: float, speed_kmh: float
    ) -> None:
        self.riders = riders = journeys.riders
        is_first = changes(riders.of_row)
        before = np.where(is_first, riders.last[riders.of_row], np.arange(len(is_first)) - 1)
        began, ended = _arrivals(journeys, destinations.stop, speed_kmh)[before], journeys.depart

        self.day = journeys.day[before]
        self.seconds = np.where(is_first, LONGEST_PAUSE, np.clip(ended - began, 0, LONGEST_PAUSE))
        self.is_overnight = is_first | (_nights(began) < _nights(ended))

        arrived_at, left_from = destinations.place[before], places.seen_origin
        # A distance that is unknown is no sign of a move: the stop across the street has its own id.
        apart_m = journeys.stops.metres_between(destinations.stop[before], journeys.origin_stop)
        self.moved_unseen = (arrived_at != left_from) & (apart_m > walk_m)
        # A rider who moved by other means is taken to have been where they next set off, if that is in the
        # morning, and otherwise where they last arrived.
        is_afternoon = journeys.time_of_day >= DAY / 2
        self.place = np.where(
            (left_from == UNKNOWN) | (self.moved_unseen & is_afternoon), arrived_at, left_from
        )


class Stays:
    """Each rider's `home` and `anchor`, and a row for each place and day with a long stay away from home.

    Either may be somewhere unknown, as at the end of a feeder bus that records no stops. It must not then
    fall to the one station that is known, so a rider's unknown places compete as one more place.
    """

    def __init__(self, pauses: Pauses, places: Places, settings: IndicatorSettings) -> None:
        rider, is_unknown = pauses.riders.of_row, pauses.place == UNKNOWN
        place = np.where(is_unknown, places.count + rider, pauses.place)
        owners = Groups(np.append(places.riders.of_row, np.arange(places.riders.count)), places.riders.count)
        home = _top_place(owners, place, pauses.seconds * np.where(pauses.is_overnight, NIGHT_WEIGHT, 1))

        is_away = np.where(is_unknown, ~pauses.is_overnight, place != home[rider])
        is_stay = ~pauses.moved_unseen & (pauses.seconds <= settings.max_stay_hours * HOUR)
        away = np.flatnonzero(is_away & is_stay)
        visits = Groups.by(rider[away], pauses.day[away], place[away])
        seconds = visits.sum(pauses.seconds[away])
        is_long = seconds >= settings.long_stay_hours * HOUR

        rows = away[visits.first[is_long]]
        self.riders, self.day, self.seconds = pauses.riders[rows], pauses.day[rows], seconds[is_long]
        anchor = _top_place(owners, place[rows], 100 * DAY + self.seconds)  # most days, and then most time
        self.is_at_anchor = place[rows] == anchor[rider[rows]]
        at_anchor = away[is_long[visits.of_row] & (place[away] == anchor[rider[away]])]
        self.anchor_journeys = np.concatenate([at_anchor - 1, at_anchor])  # to those stays, and from them
        short = away[visits.first[~is_long]]
        self.short_days_at_anchor = pauses.riders[short].sum(place[short] == anchor[rider[short]])
        self.usual_seconds = self.riders[self.is_at_anchor].median(self.seconds[self.is_at_anchor])
        self.seconds_after = np.full(len(rider), np.nan)
        """For each journey that a stay follows, the day's stays at that place added up."""
        self.seconds_after[away - 1] = seconds[visits.of_row]
        self.home, self.anchor = (np.where(top < places.count, top, UNKNOWN) for top in (home, anchor))


def _arrivals(journeys: Journeys, destination_stop: Ints, speed_kmh: float) -> Floats:
    """When each journey ended. Where that is unknown, it is estimated, so that the ride is not in a stay."""
    arrive = np.maximum(journeys.arrive, journeys.depart)
    rows = np.flatnonzero(np.isnan(arrive))
    origin, destination = journeys.origin_stop[rows], destination_stop[rows]
    next_origin = journeys.origin_stop[
        np.minimum(rows + 1, journeys.riders.last[journeys.riders.of_row[rows]])
    ]
    metres = journeys.stops.metres_between(origin, np.where(destination == UNKNOWN, next_origin, destination))
    riding = np.where(np.isnan(metres), USUAL_RIDE, metres / speed_kmh * 3.6)
    arrive[rows] = journeys.depart[rows] + np.round(riding) + TRANSFER * (journeys.stages[rows] - 1)
    return arrive


def _nights(time: Floats) -> Floats:
    """How many nights of the month have passed."""
    return np.floor((time - DEAD_OF_NIGHT) / DAY)


def _top_place(owners: Groups, place: Ints, points: Floats) -> Ints:
    """Each rider's place with the most points, if any has some. `owners` groups the places by rider."""
    score = np.bincount(place, points, len(owners.of_row))
    top = owners.best(score)
    return np.where(score[top] > 0, top, UNKNOWN)
