"""The survey's questionnaires, each counted once."""

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.ingest.parse.layouts import SURVEY
from pt_pipeline.ingest.raw.rows import bind, placed, with_resent


def merge_questionnaires(db: DuckDBPyConnection, deliveries: Deliveries) -> DuckDBPyRelation:
    judge_questionnaires(db, deliveries)
    return db.sql("from questionnaires anti join resent_questionnaires using (delivery, row)")


def judge_questionnaires(db: DuckDBPyConnection, deliveries: Deliveries) -> None:
    """Make `questionnaires`, and `resent_questionnaires` of those among them that are not kept."""
    bind(db, "as_answered", deliveries, deliveries.in_force("survey"), SURVEY.columns)
    judged = with_resent(
        placed("questionnaires", "as_answered"),
        "(rider_id, survey_date)",
        ["is_commuter", "weight", "answers"],
    )
    db.execute(f"""
        create temp view questionnaires as
        select * replace (coalesce(rider_id_by_length[{deliveries.card_length or 0}], rider_id) as rider_id)
        from as_answered;

        create temp view resent_questionnaires as
        select delivery, row, case
            when is_resent then 'duplicate'
            when place < max(place) over (partition by record_key, is_resent) then 'superseded'
        end as outcome
        from {judged}
        qualify outcome is not null
    """)
