"""The survey's questionnaires, each counted once."""

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.ingest.deliveries import Deliveries
from pt_pipeline.ingest.records import bind

COLUMNS = (
    "rider_id ubigint, rider_id_by_length ubigint[], survey_date date, is_commuter boolean, weight double, "
    "answers map(varchar,varchar)"
)


def merge_questionnaires(db: DuckDBPyConnection, deliveries: Deliveries) -> DuckDBPyRelation:
    judge_questionnaires(db, deliveries)
    return db.sql("from questionnaires anti join resent_questionnaires using (delivery, row)")


def judge_questionnaires(db: DuckDBPyConnection, deliveries: Deliveries) -> None:
    """Make `questionnaires`, and `resent_questionnaires` of those among them that are not kept."""
    bind(db, "as_answered", deliveries, deliveries.in_force("survey"), COLUMNS)
    db.execute(f"""
        create temp view questionnaires as
        select * replace (coalesce(rider_id_by_length[{deliveries.card_length or 0}], rider_id) as rider_id)
        from as_answered;

        create temp view resent_questionnaires as
        select delivery, row, case
            when row_number() over alike > 1 then 'duplicate'
            when delivery < max(delivery) over (partition by rider_id, survey_date) then 'superseded'
        end as outcome
        from questionnaires
        window alike as (
            partition by rider_id, survey_date, is_commuter, weight, answers order by delivery desc, row
        )
        qualify outcome is not null
    """)
