from pt_pipeline.tables.survey import SURVEY_FUNNEL, SURVEY_QUALITY

CASES = {
    "survey_quality.items_are_answered": {SURVEY_QUALITY: [{"items": ["q1", "typo"], "respondents": 0}]},
    "survey_funnel.answers_agree": {SURVEY_FUNNEL: [{"stage": "consistent", "respondents": 94, "lost": 6}]},
    "survey_funnel.cards_are_found": {SURVEY_FUNNEL: [{"stage": "card_found", "respondents": 9, "lost": 91}]},
}
