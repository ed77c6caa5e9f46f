"""Commuters' days: whether each was commuted, and by which journey."""

import numpy as np
import pyarrow as pa

from pt_pipeline.arrays import UNKNOWN, Floats, Groups, Ints, changes, floats, ints, metres_between, pick
from pt_pipeline.chains.stops import Stops
from pt_pipeline.tables.graph import PURPOSES

NIGHT_ENDS_S = 10 * 3600
"""Whoever begins the day by leaving work, before this, began work the day before."""


class Days:
    """`commuters` has a row for each of `journeys`, with its rider's home and work."""

    def __init__(
        self,
        journeys: pa.Table,
        commuters: pa.Table,
        stops: Stops,
        place_diameter_m: float,
        long_stay_s: float,
    ) -> None:
        day, depart = ints(journeys["day"]), floats(journeys["depart"])
        origin, purpose, work_stop = (
            ints(journeys["origin_stop"]),
            ints(journeys["purpose"]),
            ints(commuters["work_stop"]),
        )
        is_riders_first = changes(journeys["rider_id"].to_numpy())
        days = Groups.beginning_at(is_riders_first | changes(day))

        def metres_to(place: str) -> Floats:
            there = floats(commuters[f"{place}_lat"]), floats(commuters[f"{place}_lon"])
            return metres_between(pick(stops.lat, origin), pick(stops.lon, origin), *there)

        leaves_work = (origin == work_stop) & (origin != UNKNOWN)
        leaves_work |= metres_to("work") < np.fmin(place_diameter_m / 2, metres_to("home"))
        may_leave_work = leaves_work | ((work_stop == UNKNOWN) & (origin == UNKNOWN))
        to_work = days.first_of(purpose == PURPOSES.index("work"))
        to_unknown = days.first_of((purpose == UNKNOWN) & ~leaves_work)
        went, first_left, last_left = (
            pick(depart, row) for row in (to_work, days.first_of(leaves_work), days.last_of(leaves_work))
        )
        is_errand = (first_left > went) & (last_left < went + long_stay_s)
        is_back_from_lunch = (first_left <= went) & (went <= first_left + long_stay_s)
        has_stayed = pick(depart, days.last_of(may_leave_work)) >= pick(depart, to_unknown) + long_stay_s
        journey = np.select(
            [is_errand | is_back_from_lunch, to_work != UNKNOWN, has_stayed],
            [UNKNOWN, to_work, to_unknown],
            UNKNOWN,
        )
        is_one_way = (days.size == 1) & commuters["is_one_way"].to_numpy()[days.first]
        is_commute = is_one_way | (journey != UNKNOWN) | (~is_errand & (last_left >= NIGHT_ENDS_S))
        ends_night = (first_left == depart[days.first]) & (first_left < NIGHT_ENDS_S)

        bit = 1 << day[days.first]
        self.to_work: Ints = journey[journey != UNKNOWN]
        """The rows of the journeys to work, one a day at most."""
        self.commuted: Ints = np.bitwise_or.reduceat(
            bit * is_commute | (bit >> 1) * ends_night, np.flatnonzero(is_riders_first[days.first])
        )
        """For each rider, a bit for each day of the month."""
