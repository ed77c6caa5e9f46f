"""The self-audit: hide recorded stops, restore them, and see how many come back right."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from pt_pipeline.arrays import UNKNOWN
from pt_pipeline.calibration.rides import MISSING, RECORDED, Rides
from pt_pipeline.tables.calibration import AUDIT_TESTS

CODED_TRIALS = pa.schema(dict.fromkeys(("test", "recorded", "restored", "inference_case"), pa.int32()))


def audit(batch: Rides, share: float, restore: Callable[[Rides], None]) -> dict[str, np.ndarray]:
    """Put a share of the riders through each test. Gives each hidden stop, and what was put in its place."""
    chosen = _sample(batch.rides, share)
    trials = []
    for test, name in enumerate(AUDIT_TESTS):
        sample = Rides(*(records[chosen] for records in batch))
        ends = sample.boardings if name == "board_stop" else sample.alightings
        hidden = (ends["source"] == RECORDED) & (sample.rides["is_gated"] == (name == "gate_exit"))
        if name in ("tap_off", "gate_exit"):
            hidden &= ~np.isnan(sample.boardings["time"])
            ends["time"][hidden] = np.nan
        recorded = ends["stop"][hidden]
        ends["stop"][hidden], ends["source"][hidden], ends["x"][hidden] = UNKNOWN, MISSING, np.nan
        ends["other_kerb"][hidden] = UNKNOWN
        if hidden.any():
            restore(sample)
        trials.append((np.full(len(recorded), test), recorded, ends["stop"][hidden], ends["case"][hidden]))
    return dict(zip(CODED_TRIALS.names, map(np.concatenate, zip(*trials, strict=True)), strict=True))


def _sample(rides: np.ndarray, share: float) -> np.ndarray:
    """Whole days of a share of the riders. The first tap decides, since a rider's id depends on the key."""
    is_first = np.ones(len(rides), bool)
    is_first[1:] = rides["rider_id"][1:] != rides["rider_id"][:-1]
    first = rides[is_first]
    # Multiples of irrational numbers spread evenly, whatever the times and stops are rounded to.
    lot = (first["tap_time"] * 2**0.5 + first["vehicle"] * 3**0.5 + first["route"] * 5**0.5) % 1
    return np.flatnonzero((lot < share)[is_first.cumsum() - 1])
