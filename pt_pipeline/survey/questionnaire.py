"""What the survey's other columns say: the scale's soundness, and who the respondents are."""

from pathlib import Path

import numpy as np
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import run_sql
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline.survey.reliability import cronbach_alpha, kaiser_meyer_olkin
from pt_pipeline.tables.rows import as_rows
from pt_pipeline.tables.survey import SURVEY_QUALITY

HERE = Path(__file__).parent
STATISTICS = {"cronbach_alpha": cronbach_alpha, "kmo": kaiser_meyer_olkin}


def describe_answers(
    db: DuckDBPyConnection, scale_items: list[str] | None, privacy: PrivacySettings
) -> tuple[DuckDBPyRelation, DuckDBPyRelation]:
    """Alpha and KMO over all questionnaires, and the other answers of matched respondents by class."""
    run_sql(db, HERE / "answers.sql").create_view("answers")
    if scale_items is None:
        items = [question for (question,) in run_sql(db, HERE / "scale_items.sql").fetchall()]
    else:
        items = sorted(set(scale_items))
    ratings = _complete_ratings(db, items)
    quality = [
        {
            "statistic": name,
            "value": statistic(ratings),
            "items": items,
            "respondents": len(ratings),
        }
        for name, statistic in STATISTICS.items()
        if items
    ]
    demographics = run_sql(
        db, HERE / "demographics.sql", scale_items=items, min_group_riders=privacy.min_group_riders
    )
    return as_rows(db, SURVEY_QUALITY, quality), demographics


def _complete_ratings(db: DuckDBPyConnection, items: list[str]) -> np.ndarray:
    people = db.execute(
        """
        select list(rating order by question) as ratings from answers
        where list_contains($1::varchar[], question) and isfinite(rating)
        group by month, rider_id having count(*) = len($1::varchar[]) order by ratings
        """,
        [items],
    ).fetchall()
    return np.array(people, dtype=float).reshape(len(people), len(items))
