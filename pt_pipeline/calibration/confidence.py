"""How likely an inferred stop is to lie within 400 m of the true one.

Inferences are sorted into cases by how they were made. A case starts from a prior, and the day's recorded
stops take over from that as far as the audit has tried the case on them.
"""

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.calibration.neighbours import LINKS
from pt_pipeline.calibration.rides import HOLDER, INFERRED, MISSING, Rides
from pt_pipeline.kernels import kernel

BY_STOP_ORDER, BY_LINE, BY_GATE = METHODS = range(3)
WALKS_M = (100.0, 400.0)
"""The limits of a short and a middling walk from the inferred stop to where the rider is next seen."""
CASES = (len(METHODS), len(LINKS), len(WALKS_M) + 1)

# The prior, as log odds that add up.
LINK_ODDS = np.array([1.0, 0.0, 0.0, -1.5])
WALK_ODDS = np.array([0.0, -0.5, -1.5])
BASE_ODDS, CHAINED_ODDS = 0.3, 3.0
"""Where few rides can be chained, riders often travel by other means, and a chain is more often wrong."""
USUAL_CHAINED_SHARE = 0.6
PRIOR_RIDES = 10
"""The prior counts as this many rides."""

TESTS = {"board": ["board_stop"], "alight": ["tap_off", "gate_exit"]}
TALLY = pa.schema(dict.fromkeys(("is_alighting", "open_ends", "inferred"), pa.int64()))


@kernel
def case_of(method: int, link: int, walk_m: float) -> int:
    return (method * CASES[1] + link) * CASES[2] + (walk_m > WALKS_M[0]) + (walk_m > WALKS_M[1])


def tally(batch: Rides) -> dict[str, np.ndarray]:
    """For card holders' boardings and alightings: how many were left to inference, and how many it gave."""
    sources = np.array([batch.boardings["source"], batch.alightings["source"]])
    is_open = (sources >= INFERRED) & (sources[::-1] != MISSING) & (batch.rides["traveller"] == HOLDER)
    inferred = (is_open & (sources == INFERRED)).sum(axis=1)
    return {"is_alighting": np.arange(2), "open_ends": is_open.sum(axis=1), "inferred": inferred}


def confidences(db: DuckDBPyConnection, side: str) -> list[float]:
    """Each case's confidence on one side, `board` or `alight`, from the tables `tallies` and `trials`."""
    own = db.sql("from tallies where is_alighting = ?", params=[int(side == "alight")]).fetchnumpy()
    inferred = own["inferred"].sum() + PRIOR_RIDES * USUAL_CHAINED_SHARE
    chained_share = inferred / (own["open_ends"].sum() + PRIOR_RIDES)
    odds = BASE_ODDS + CHAINED_ODDS * chained_share + LINK_ODDS[:, None] + WALK_ODDS
    prior = np.broadcast_to(1 / (1 + np.exp(-odds)), CASES).ravel()

    trials = db.sql("from trials where inference_case >= 0 and test in ?", params=[TESTS[side]]).fetchnumpy()
    tried = np.bincount(trials["inference_case"], minlength=len(prior))
    near = np.bincount(trials["inference_case"], trials["is_near"], len(prior))
    return ((near + PRIOR_RIDES * prior) / (tried + PRIOR_RIDES)).round(2).tolist()
