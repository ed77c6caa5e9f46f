from pt_pipeline.tables.survey import SURVEY_FUNNEL

CASES = {
    "survey_funnel.answers_agree": {SURVEY_FUNNEL: [{"stage": "consistent", "respondents": 99, "lost": 1}]},
    "survey_funnel.cards_are_found": {SURVEY_FUNNEL: [{"stage": "card_found", "respondents": 9, "lost": 91}]},
}
