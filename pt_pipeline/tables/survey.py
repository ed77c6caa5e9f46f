"""The survey's respondents, matched to their travel, and how sound the questionnaire is."""

from pt_pipeline.tables.graph import EXTENDED_FEATURES, INDICATORS, PAPER_FEATURES, ROUTINE_DAYS
from pt_pipeline.tables.schema import MONTH, RIDER_ID, Column, Rule, Table, count, share

FUNNEL_STAGES = ("questionnaires", "answered", "distinct", "consistent", "card_found", "adult", "travelled")
IS_COMMUTER = Column("is_commuter", "BOOLEAN", "The respondent's own answer.", required=True)
WEIGHT = Column("weight", "DOUBLE", "The survey's weight; 1 if it has none.", required=True, low=0)
FEATURE_COLUMNS = [
    column for column in INDICATORS.columns if column.name in PAPER_FEATURES + EXTENDED_FEATURES
]

SURVEY_JOIN = Table(
    "survey_join",
    about="Respondents, joined to their travel.",
    group="survey",
    period="whole",
    row="an adult respondent, with their indicators for the month in which they answered",
    key=("month", "rider_id"),
    columns=[
        MONTH,
        RIDER_ID,
        IS_COMMUTER,
        WEIGHT,
        *FEATURE_COLUMNS,
        ROUTINE_DAYS,
    ],
    figures={"Commuters": "count(*) filter (is_commuter)", "Waves": "count(distinct month)"},
)

SURVEY_FUNNEL = Table(
    "survey_funnel",
    about="Where questionnaires were lost in matching.",
    group="survey",
    period="whole",
    row="a stage on the way from questionnaires to matched respondents",
    key=("stage",),
    columns=[
        Column("position", "INTEGER", "The stage's place in the funnel, from 1.", required=True, low=1),
        Column("stage", "VARCHAR", "The stage.", required=True, values=FUNNEL_STAGES),
        Column("label", "VARCHAR", "What those who reach it have in common.", required=True),
        count("respondents", "How many reach it."),
        count("lost", "How many reach the stage before, but not this one."),
    ],
    rules=[
        Rule(
            "answers_agree",
            "Over 5% of the cards are left out for having both a yes and a no in one month",
            "Correct the survey file.",
            "lost > 0.05 * (lost + respondents)",
            among="stage = 'consistent'",
            severity="warning",
            example="lost || ' cards'",
        ),
        Rule(
            "cards_are_found",
            "Most surveyed cards have no fare records in the month of their survey_date",
            "Check that month's files, and that both sources spell card numbers alike, leading zeros "
            "included.",
            "lost > respondents",
            among="stage = 'card_found'",
            severity="warning",
            example="lost || ' cards not found'",
        ),
    ],
    figures={"Questionnaires": "max(respondents)", "Matched": "min(respondents)"},
)

SURVEY_QUALITY = Table(
    "survey_quality",
    about="How reliable the survey's scale items are.",
    group="survey",
    period="whole",
    row="a statistic of the survey's scale items",
    key=("statistic",),
    columns=[
        Column("statistic", "VARCHAR", "Which.", required=True, values=("cronbach_alpha", "kmo")),
        Column("value", "DOUBLE", "Its value; empty where the answers do not define one."),
        Column("items", "VARCHAR[]", "The scale items.", required=True),
        count("respondents", "Questionnaires that answer every item."),
    ],
    rules=[
        Rule(
            "items_are_answered",
            "No questionnaire has a number for every scale item",
            "Check model.scale_items in pipeline.toml.",
            "respondents = 0",
            severity="warning",
            example="array_to_string(items, ', ')",
        )
    ],
    figures={
        "Cronbach's alpha": "round(max(value) filter (statistic = 'cronbach_alpha'), 3)",
        "KMO": "round(max(value) filter (statistic = 'kmo'), 3)",
    },
)

SURVEY_DEMOGRAPHICS = Table(
    "survey_demographics",
    about="The answers of commuters and of others.",
    group="survey",
    period="whole",
    row="an answer to a question, among matched respondents",
    key=("question", "answer"),
    columns=[
        Column("question", "VARCHAR", "The survey's column.", required=True),
        Column("answer", "VARCHAR", "The answer. Rare ones are pooled as `(other)`.", required=True),
        count("commuters", "Commuters who gave it."),
        count("non_commuters", "Others who gave it."),
        share("share_of_commuters", "Its share of the commuters who answered the question."),
        share("share_of_non_commuters", "Its share of the others who did."),
    ],
    figures={"Questions": "count(distinct question)"},
)
