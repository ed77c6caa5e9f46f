"""A month's gaps between rides, to hold the transfer thresholds against. Nothing here is ever applied."""

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from pt_pipeline.chains.transfers import threshold_minutes
from pt_pipeline.settings.chains import ChainSettings
from pt_pipeline.tables.chains import TRANSFER_THRESHOLDS

PERCENTILES = (50, 90, 95)


def describe_gaps(db: DuckDBPyConnection, settings: ChainSettings) -> pd.DataFrame:
    """A row for each kind of transfer in `transfer_gaps`."""
    cap = settings.gap_cap_minutes
    bars = db.table("transfer_gaps").filter(f"minutes <= {cap}").df()
    rows = []
    for (transfer, measure), kind in bars.groupby(["transfer", "measure"]):
        histogram = np.bincount(kind.minutes, kind.gaps, cap + 1).astype(int)
        up_to = histogram.cumsum()
        rows.append(
            {
                "transfer": transfer,
                "measure": measure,
                "gaps": up_to[-1],
                "links": kind.links.sum(),
                "threshold_minutes": threshold_minutes(str(transfer), str(measure), settings),
                "cap_minutes": cap,
                **{f"p{p}_minutes": np.searchsorted(100 * up_to, p * up_to[-1]) for p in PERCENTILES},
                "histogram": histogram.tolist(),
            }
        )
    return pd.DataFrame(rows, columns=[column.name for column in TRANSFER_THRESHOLDS.columns])
