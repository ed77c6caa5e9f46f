"""What riders do at their journeys' destinations."""

import numpy as np

from pt_pipeline.arrays import UNKNOWN, Floats, Ints, pick
from pt_pipeline.graph.rider_months import RiderMonths
from pt_pipeline.tables.graph import PURPOSES

HOME, WORK, STUDY, OTHER = map(PURPOSES.index, ("home", "work", "study", "other"))
FEWEST_DAYS = 2
"""Of long stays at a place of work or study: one is a day out."""
NEXT_STOP_M = 750
"""A stop this near to home or the anchor serves it, even if it fell into another place."""


def purposes(month: RiderMonths) -> Ints:
    """Each journey's position in `PURPOSES`, or `UNKNOWN`."""
    stays, rider = month.stays, month.riders.of_row
    long_days = stays.riders[stays.is_at_anchor].size
    has_occupation = (long_days >= FEWEST_DAYS) & (long_days > stays.short_days_at_anchor)
    is_brief = stays.seconds_after < stays.usual_seconds[rider] / 2
    is_student = month.journeys.card_type.to_numpy(zero_copy_only=False) == "student"

    from_home, from_anchor = _metres_from(month, stays.home), _metres_from(month, stays.anchor)
    is_at_anchor = (from_anchor <= NEXT_STOP_M) & ~(from_home < from_anchor)
    return np.select(
        [
            month.destinations.place == UNKNOWN,
            is_at_anchor & has_occupation[rider] & ~is_brief,
            from_home <= NEXT_STOP_M,
        ],
        [UNKNOWN, np.where(is_student, STUDY, WORK)[rider], HOME],
        OTHER,
    )


def _metres_from(month: RiderMonths, place: Ints) -> Floats:
    """To each journey's destination from a place of its rider's; zero within the place."""
    rider, destinations = month.riders.of_row, month.destinations
    stop = pick(month.places.busiest_stop, place, UNKNOWN)[rider]
    return np.where(
        destinations.place == place[rider], 0, month.journeys.stops.metres_between(destinations.stop, stop)
    )
