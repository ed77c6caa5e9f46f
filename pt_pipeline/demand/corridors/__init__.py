"""Corridors where a direct bus would save commuters the most time."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.arrays import take
from pt_pipeline.chains.stops import Stops
from pt_pipeline.database import run_sql, scalar
from pt_pipeline.demand.hubs import find_hubs
from pt_pipeline.settings.service import DirectServiceSettings
from pt_pipeline.tables.demand import STOP_ZONES
from pt_pipeline.tables.service import DIRECT_SERVICE_CANDIDATES

SQL = Path(__file__).parent


def find_candidates(db: DuckDBPyConnection, settings: DirectServiceSettings) -> DuckDBPyRelation:
    run_sql(db, SQL / "indirect_commutes.sql", **settings.model_dump())
    if not scalar(db, "select exists (from indirect_commutes)"):
        return db.sql(DIRECT_SERVICE_CANDIDATES.no_rows)
    stops = Stops.number(db, STOP_ZONES, "stop_id")
    for end in ("home", "work"):
        used = db.sql(f"select number from indirect_commutes inner join stop_numbers on stop_id = {end}_stop")
        uses = np.bincount(used.fetchnumpy()["number"], minlength=len(stops.id))
        hubs = take(stops.id, find_hubs(stops, uses, settings.max_walk_m))
        db.register(f"{end}_hubs", pa.table({"stop_id": stops.id, "hub": hubs}))
    return run_sql(db, SQL / "candidates.sql")
