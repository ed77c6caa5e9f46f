"""The commuter share of a month's adults, overall and by how often they travel."""

from itertools import pairwise
from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import literal, run_sql, scalar
from pt_pipeline.model.ensemble import served_row
from pt_pipeline.settings.model import SegmentSettings
from pt_pipeline.survey.eligibility import why_undetermined


def estimate_shares(
    db: DuckDBPyConnection, segments: SegmentSettings
) -> tuple[DuckDBPyRelation, DuckDBPyRelation]:
    """The rows of `commuter_share` and `commuter_bands`."""
    served = served_row(db)
    _define_bands(db, segments.activity_bands_days)
    variables = {"method": served["method"], "borrowed_respondents": segments.borrowed_respondents}
    run_sql(db, Path(__file__).with_name("shares.sql"), **variables).to_table("shares")
    note = _why_nobody_is_classified(db, segments) or served["note"]
    return (
        db.sql(f"select *, {literal(note)} as note from shares where days_from is null"),
        db.sql("from shares inner join bands using (days_from)"),
    )


def _define_bands(db: DuckDBPyConnection, starts: list[int]) -> None:
    starts = sorted(set(starts))
    names = {0: f"under {starts[0]} days", starts[-1]: f"{starts[-1]} days or more"}
    names |= {start: f"{start} to {end - 1} days" for start, end in pairwise(starts)}
    cases = " ".join(f"when days >= {start} then {start}" for start in reversed(starts))
    db.execute(f"""
        create temp macro band_of(days) as case {cases} else 0 end;
        create temp view bands (days_from, band) as values {", ".join(map(str, names.items()))};
    """)


def _why_nobody_is_classified(db: DuckDBPyConnection, segments: SegmentSettings) -> str | None:
    if scalar(db, "select max(classified) from shares"):
        return None
    reasons = db.sql("""
        select undetermined_reason from rider_segments where segment = 'undetermined'
        group by undetermined_reason order by count(*) desc, undetermined_reason
    """).fetchall()
    if not reasons:
        return "No adult card was seen in this month."
    return f"Adults are undetermined, because {why_undetermined(db, reasons[0][0], segments)}."
