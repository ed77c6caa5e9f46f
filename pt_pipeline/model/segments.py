"""Giving every rider of a month a segment."""

from uuid import uuid4

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation
from duckdb.func import PythonUDFType

from pt_pipeline.database import literal
from pt_pipeline.model.ensemble import Ensemble, served_row
from pt_pipeline.model.rule import commutes_by_rule
from pt_pipeline.model.sample import as_input
from pt_pipeline.settings.model import SegmentSettings
from pt_pipeline.survey.eligibility import define_riders


def segment_riders(db: DuckDBPyConnection, segments: SegmentSettings) -> DuckDBPyRelation:
    define_riders(db, segments)
    served, probability, is_unlike = served_row(db), "null::double", "null::boolean"
    if served["method"] == "model":
        ensemble = Ensemble.from_row(served)
        probability, is_unlike = _probability(db, ensemble), _is_unlike(ensemble, segments.unlike_margin)
    db.execute(f"""
        create or replace temp table judged as
        select
            rider_id,
            card_type,
            undetermined_reason,
            {commutes_by_rule(segments)} as by_rule,
            if(is_classifiable, {probability}, null) as commuter_probability,
            if(is_classifiable, {is_unlike}, null) as is_unlike_respondents
        from riders
    """)
    return db.sql(f"""
        select
            rider_id,
            case
                when card_type <> 'adult' then card_type
                when undetermined_reason is not null then 'undetermined'
                when coalesce(commuter_probability > {_cut(db)}, by_rule) then 'commuter'
                else 'non_commuter'
            end as segment,
            commuter_probability,
            {literal(served["method"])} as method,
            {bool(served["is_borrowed"])} as is_borrowed,
            undetermined_reason,
            is_unlike_respondents
        from judged
    """)


def _cut(db: DuckDBPyConnection) -> float:
    """Above this probability lie as many riders as the probabilities add up to, so that there is one count.

    Riders with the same probability stay together.
    """
    found = db.sql("""
        select commuter_probability as probability, count(*) as riders from judged
        where probability is not null group by probability order by probability desc
    """).fetchnumpy()
    probability, riders = found["probability"], found["riders"]
    taken = np.abs(np.r_[0, riders.cumsum()] - (probability * riders).sum()).argmin()
    return float(np.r_[probability, -1][taken] + 0.00005)  # probabilities have four decimals


def _probability(db: DuckDBPyConnection, ensemble: Ensemble) -> str:
    """SQL for a rider's probability. DuckDB hands the ensemble a few thousand riders at a time."""

    def probabilities(riders: pa.ChunkedArray) -> pa.Array:
        values = riders.combine_chunks().flatten().to_numpy()
        return pa.array(ensemble.probabilities(values.reshape(-1, len(ensemble.reads))))

    name = f"probability_{uuid4().hex}"  # the database may be shared by several months
    db.create_function(name, probabilities, ["double[]"], "double", type=PythonUDFType.ARROW)
    return f"{name}([{', '.join(map(as_input, ensemble.reads))}])"


def _is_unlike(ensemble: Ensemble, margin: float) -> str:
    """SQL for whether any input lies beyond the respondents' range by more than that share of the range."""
    scaling = ensemble.scaling
    room = margin * (scaling.high - scaling.low)
    return " or ".join(
        f"coalesce(round({name}, 6) not between '{low}'::double and '{high}'::double, false)"
        for name, low, high in zip(ensemble.inputs, scaling.low - room, scaling.high + room, strict=True)
    )
