"""The survey, matched to travel."""

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.orchestration.plan.step import step, surveyed_months
from pt_pipeline.settings.model import SegmentSettings
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline.tables.chains import SERVICE_DAYS
from pt_pipeline.tables.graph import INDICATORS
from pt_pipeline.tables.raw import SURVEY
from pt_pipeline.tables.survey import SURVEY_DEMOGRAPHICS, SURVEY_FUNNEL, SURVEY_JOIN, SURVEY_QUALITY


@step(SURVEY_JOIN, SURVEY_FUNNEL, reads=[SURVEY, surveyed_months(INDICATORS), surveyed_months(SERVICE_DAYS)])
def survey_matches(db: DuckDBPyConnection, segments: SegmentSettings) -> tuple[DuckDBPyRelation, ...]:
    """Adult respondents joined to their own month's indicators, and where the others were lost."""
    from pt_pipeline.survey.matching import match_respondents

    return match_respondents(db, segments)


@step(SURVEY_QUALITY, SURVEY_DEMOGRAPHICS, reads=[SURVEY, SURVEY_JOIN])
def survey_answers(
    db: DuckDBPyConnection, model_scale_items: list[str] | None, privacy: PrivacySettings
) -> tuple[DuckDBPyRelation, ...]:
    """Cronbach's alpha and KMO of the scale items, and the other answers by class."""
    from pt_pipeline.survey.questionnaire import describe_answers

    return describe_answers(db, model_scale_items, privacy)
