"""What the fare system keeps of each ride."""

import numpy as np

from pt_pipeline.simulation.fleet import Clocks
from pt_pipeline.simulation.scenario import NONE, Columns, Scenario

RECORDS = ("full", "beijing", "tap_on")
MISSING_STOP_SHARE = 0.1  # at each end, on buses that record stops
NO_TAP_OFF_SHARE = {"bus": 0.03, "metro": 0.003}
REPEAT_SHARE = 0.003
LATE_TAP_SHARE, EARLY_TAP_SHARE = 0.08, 0.25


def card_numbers(rider: np.ndarray) -> np.ndarray:
    """An issuer's prefix and a scrambled serial. Padded to 16 digits, a third begin with zeros."""
    serial = (rider.astype(np.int64) + 1) * 61_803_398_873 % 10**12  # coprime to 10, so no two agree
    return np.array([10, 1000, 9310])[rider % 3] * 10**12 + serial


def record(
    rng: np.random.Generator, scenario: Scenario, rides: Columns, clocks: Clocks, fleet_numbers: np.ndarray
) -> Columns:
    """The fare record of each ride. The rides are by rider, in the order taken."""
    size, is_bus = len(rides["rider"]), rides["vehicle"] != NONE

    def sometimes(share: float | np.ndarray) -> np.ndarray:
        return rng.random(size) < share

    style = rides["route"] % len(RECORDS) if scenario.records == "mixed" else RECORDS.index(scenario.records)
    records = np.where(is_bus, style, RECORDS.index("full"))
    is_full, is_beijing, is_tap_on = (records == number for number in range(len(RECORDS)))
    forgets = sometimes(np.where(is_bus, NO_TAP_OFF_SHARE["bus"], NO_TAP_OFF_SHARE["metro"]))
    has_tap_off = is_beijing | (is_full & ~forgets & (is_bus | scenario.exits))
    has_board_stop = ~is_tap_on & ~(is_bus & sometimes(MISSING_STOP_SHARE))
    if scenario.layout == "taps":
        has_board_stop &= ~is_beijing  # there is no tap-on to carry it
    has_alight_stop = has_tap_off & ~(is_bus & sometimes(MISSING_STOP_SHARE))

    # On a bus some find their card only as it pulls away, and some tap off as it draws in.
    late, early = (
        (is_bus & sometimes(share)) * rng.integers(1, 16, size) for share in [LATE_TAP_SHARE, EARLY_TAP_SHARE]
    )
    tap_on, tap_off = (
        time + is_bus * clocks.error_at(rides["vehicle"], time)
        for time in [rides["board"] + late, rides["alight"] - early]
    )
    tap = np.where(is_beijing, tap_off, tap_on)
    # Two readers' clocks can give a rider's two rides one time, which would spoil the truth's key.
    clash = (np.diff(tap, prepend=NONE) == 0) & (np.diff(rides["rider"], prepend=NONE) == 0)
    kept = {
        "records": records,
        "fleet_number": np.where(is_bus, fleet_numbers[rides["vehicle"]], NONE),
        "tap": tap + clash,
        "tap_on": np.where(is_beijing, NONE, tap_on + clash),
        "tap_off": np.where(has_tap_off, tap_off + clash, NONE),
        "tap_on_stop": np.where(has_board_stop, rides["board_stop"], NONE),
        "tap_off_stop": np.where(has_alight_stop, rides["alight_stop"], NONE),
    }
    return {
        "card": card_numbers(rides["rider"]),
        "is_repeated": sometimes(REPEAT_SHARE),
        **{name: column.astype(np.int32) for name, column in kept.items()},
    }
