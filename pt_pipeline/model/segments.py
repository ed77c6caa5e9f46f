"""Giving every rider of a month a segment."""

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
    served = served_row(db)
    if served["method"] == "model":
        ensemble = Ensemble.from_row(served)
        probability, is_unlike = _probability(db, ensemble), _is_unlike(ensemble, segments.unlike_margin)
        commutes = "commuter_probability >= 0.5"
    else:
        probability, is_unlike, commutes = "null", "null", commutes_by_rule(segments)
    return db.sql(f"""
        with judged as (
            select
                riders.*,
                if(is_classifiable, {probability}, null) as commuter_probability,
                if(is_classifiable, {is_unlike}, null) as is_unlike_respondents
            from riders
        )
        select
            rider_id,
            case
                when card_type <> 'adult' then card_type
                when not is_classifiable then 'undetermined'
                when {commutes} then 'commuter'
                else 'non_commuter'
            end as segment,
            commuter_probability,
            {literal(served["method"])} as method,
            undetermined_reason,
            is_unlike_respondents
        from judged
    """)


def _probability(db: DuckDBPyConnection, ensemble: Ensemble) -> str:
    """SQL for a rider's probability. DuckDB hands the ensemble a few thousand riders at a time."""

    def probabilities(riders: pa.ChunkedArray) -> pa.Array:
        values = riders.combine_chunks().flatten().to_numpy()
        return pa.array(ensemble.probabilities(values.reshape(-1, len(ensemble.inputs))))

    db.create_function("probability_of", probabilities, ["double[]"], "double", type=PythonUDFType.ARROW)
    return f"probability_of([{', '.join(map(as_input, ensemble.inputs))}])"


def _is_unlike(ensemble: Ensemble, margin: float) -> str:
    """SQL for whether any input lies beyond the respondents' range by more than that share of the range."""
    scaling = ensemble.scaling
    room = margin * (scaling.high - scaling.low)
    return " or ".join(
        f"coalesce(round({name}, 6) not between '{low}'::double and '{high}'::double, false)"
        for name, low, high in zip(ensemble.inputs, scaling.low - room, scaling.high + room, strict=True)
    )
