"""The factors by which fares are scaled to counted boardings."""

from pathlib import Path

import numpy as np
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import run_sql
from pt_pipeline.demand.average_day import define_complete_days
from pt_pipeline.route_spellings import define_spellings

SQL = Path(__file__).parent
ROUNDS = 100


def scale_to_counts(db: DuckDBPyConnection) -> tuple[DuckDBPyRelation, DuckDBPyRelation]:
    """A factor for each route at each stop, and every count beside its fares."""
    define_complete_days(db)
    define_spellings(db)
    run_sql(db, SQL / "cells.sql")
    run_sql(db, SQL / "counts.sql")
    run_sql(db, SQL / "controls.sql")
    db.register("fitted", _fit(db))
    return run_sql(db, SQL / "boarding_scales.sql"), run_sql(db, SQL / "count_comparison.sql")


def _fit(db: DuckDBPyConnection) -> dict[str, np.ndarray]:
    """Iterative proportional fitting. Where counts contradict each other, the last kind has its way."""
    cells = db.sql("from starts order by cell").fetchnumpy()
    scale = np.array(cells["scale"], float)
    kinds = [
        db.sql(f"""
            select cell, dense_rank() over (order by control) - 1 as control, ratio
            from members where kind = {kind} order by cell
        """).fetchnumpy()
        for (kind,) in db.sql("select distinct kind from members order by kind").fetchall()
    ]
    for _ in range(ROUNDS):
        for members in kinds:
            cell, control = members["cell"], members["control"]
            wanted = np.bincount(control, cells["boardings"][cell] * members["ratio"])[control]
            present = np.bincount(control, cells["boardings"][cell] * scale[cell])[control]
            scale[cell] *= np.divide(wanted, present, out=np.ones(len(cell)), where=present > 0)
    return {"cell": cells["cell"], "scale": scale}
