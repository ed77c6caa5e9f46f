"""What riders do with a day: the trip to their anchor and back, stops on the way, and outings."""

from datetime import date, timedelta

import numpy as np

from pt_pipeline.simulation.population import HAUNTS, LEAVE_CYCLE_DAYS, Places, Riders, trait
from pt_pipeline.simulation.scenario import HOUR, MINUTE, Scenario, is_working_day
from pt_pipeline.simulation.travel import Travellers

NIGHT_SHIFT_FROM = 19 * HOUR  # who leaves later comes home on the next service day
LAST_OUTING, LAST_TRIP = 20.5 * HOUR, 24.5 * HOUR
OUTING_HOURS, OUTING_SHARES = np.array([(9.7, 1.2), (14, 1.7), (18.3, 1)]), (0.45, 0.4, 0.15)  # mean, spread
ATTENDS_SHARE, CALLED_OUT_SHARE, STOPS_OFF_SHARE = 0.93, 0.03, 0.1  # of usual days, and of days at the anchor
GOES_ON_SHARE, NEW_PLACE_SHARE, QUICK_ERRAND_SHARE = 0.2, 0.35, 0.15  # of outings
LIFT_HOME_SHARE, LIFT_OUT_SHARE, LIFT_BACK_SHARE = 0.06, 0.12, 0.15  # from the anchor; to and from an outing


class Diary:
    """One day of a group of riders."""

    def __init__(
        self, scenario: Scenario, places: Places, riders: Riders, travellers: Travellers, day: date
    ) -> None:
        self._scenario, self._places, self._riders, self._travellers = scenario, places, riders, travellers
        self._day = day
        self._rng = scenario.random("diary", day, riders.number[0])

    def live(self) -> None:
        """Take everyone through the day."""
        works_nights = self._riders.leaves_s >= NIGHT_SHIFT_FROM
        attends = self._attends(self._day)
        self._end_night_shift(np.flatnonzero(works_nights & self._attends(self._day - timedelta(1))))
        self._go_to_anchor(np.flatnonzero(attends))
        self._stay_and_return(np.flatnonzero(attends & ~works_nights))
        self._go_out(np.flatnonzero(self._wants_outing() & ~(attends & works_nights)))

    def _is_in_town(self, day: date) -> np.ndarray:
        return (day.toordinal() + self._riders.phase) % LEAVE_CYCLE_DAYS >= self._riders.leave_days

    def _attends(self, day: date) -> np.ndarray:
        """Who goes to their anchor. It has its own stream, as the next day asks again for the night shift."""
        riders = self._riders
        is_usual = np.where(
            trait("keeps_working_days")[riders.kind],
            riders.usual_days[:, min(day.weekday(), 4)] & is_working_day(day),
            riders.usual_days[:, day.weekday()],
        )
        chance = np.where(is_usual, ATTENDS_SHARE, 0.01 * trait("days")[riders.kind, 1])
        luck = self._scenario.random("attendance", day, riders.number[0]).random(len(chance))
        return (luck < chance) & self._is_in_town(day)

    def _wants_outing(self) -> np.ndarray:
        chance = trait("outings")[self._riders.kind, 0 if is_working_day(self._day) else 1]
        return (self._rng.random(len(chance)) < chance * self._riders.appetite) & self._is_in_town(self._day)

    def _end_night_shift(self, who: np.ndarray) -> None:
        riders = self._riders
        self._travellers.site[who] = riders.anchor[who]
        ends = riders.leaves_s[who] + 40 * MINUTE + riders.stays_s[who] - 24 * HOUR
        leaves = np.maximum(ends, 5 * HOUR) + self._rng.exponential(riders.spread_s[who])
        self._go_home(who, leaves, LIFT_HOME_SHARE)
        self._travellers.free_at[who] += 6 * HOUR  # asleep

    def _go_to_anchor(self, who: np.ndarray) -> None:
        riders = self._riders
        is_late_week = ((self._day.toordinal() - 1) // 7 + riders.phase[who]) % 2
        usual = riders.leaves_s[who] + is_late_week * HOUR * trait("rotates_h")[riders.kind[who]]
        late = riders.spread_s[who] * self._rng.standard_t(5, len(who))
        leaves = np.clip(usual + late, 4.8 * HOUR, 23 * HOUR)
        self._travellers.go(who, riders.anchor[who], leaves, "anchor", riders.lift_share[who])

    def _stay_and_return(self, who: np.ndarray) -> None:
        riders, travellers, rng = self._riders, self._travellers, self._rng
        stay = riders.stays_s[who] + riders.spread_s[who] * rng.gumbel(-0.8, 1.6, len(who))
        ends = np.minimum(travellers.free_at[who] + stay.clip(30 * MINUTE), LAST_TRIP)

        out = who[(stay > 7 * HOUR) & (ends < LAST_OUTING) & (rng.random(len(who)) < CALLED_OUT_SHARE)]
        self._visit(out, travellers.free_at[out] + rng.uniform(1, 4, len(out)) * HOUR)
        travellers.go(out, riders.anchor[out], travellers.free_at[out], "anchor", LIFT_BACK_SHARE)

        stops_off = (ends < LAST_OUTING) & (rng.random(len(who)) < STOPS_OFF_SHARE)
        self._visit(who[stops_off], ends[stops_off])
        self._go_home(who, ends, LIFT_HOME_SHARE)

    def _go_out(self, who: np.ndarray) -> None:
        rng, travellers = self._rng, self._travellers
        hour, spread = rng.choice(OUTING_HOURS, len(who), p=OUTING_SHARES).T
        rested = travellers.free_at[who] + rng.uniform(0.5, 2, len(who)) * HOUR
        leaves = np.maximum(np.maximum(rng.normal(hour, spread), 5.5) * HOUR, rested)
        who, leaves = who[leaves < LAST_OUTING], leaves[leaves < LAST_OUTING]
        self._visit(who, leaves)
        goes_on = who[(rng.random(len(who)) < GOES_ON_SHARE) & (travellers.free_at[who] < LAST_OUTING)]
        self._visit(goes_on, travellers.free_at[goes_on])
        self._go_home(who, travellers.free_at[who], LIFT_BACK_SHARE)

    def _visit(self, who: np.ndarray, leaves: np.ndarray) -> None:
        """Go to a favourite place or a new one, and stay for anything from a quick errand to a day out."""
        rng, riders, travellers = self._rng, self._riders, self._travellers
        site = riders.haunts[who, rng.integers(HAUNTS, size=len(who))]
        is_new = rng.random(len(who)) < NEW_PLACE_SHARE
        site[is_new] = self._places.away_from(rng, "busy", riders.home[who[is_new]], 0.6)
        travellers.go(who, site, leaves, "outing", LIFT_OUT_SHARE)
        usual_s = np.where(rng.random(len(who)) < QUICK_ERRAND_SHARE, 10 * MINUTE, 1.5 * HOUR)
        ends = travellers.free_at[who] + np.minimum(rng.lognormal(np.log(usual_s), 0.8), 9 * HOUR)
        closing = rng.uniform(21.5 * HOUR, 23.5 * HOUR, len(who))
        travellers.free_at[who] = np.maximum(travellers.free_at[who], np.minimum(ends, closing))

    def _go_home(self, who: np.ndarray, leaves: np.ndarray, other_means: float) -> None:
        self._travellers.go(who, self._riders.home[who], leaves, "home", other_means)
