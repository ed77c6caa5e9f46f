"""The classifier that is served, how well it and its rivals do, and the paper's experiments."""

from pt_pipeline.tables.schema import MONTH, RIDER_ID, Column, Rule, Table, count, share
from pt_pipeline.tables.survey import IS_COMMUTER, WEIGHT

METHOD = Column("method", "VARCHAR", "What classifies adults.", required=True, values=("model", "rule"))
IS_BORROWED = Column("is_borrowed", "BOOLEAN", "Whether that is another project's model, from `model.file`.")
FEATURES = Column(
    "features",
    "VARCHAR",
    "The inputs: the paper's seven, those with the stay features, or none.",
    required=True,
    values=("paper", "extended", "none"),
)
SCORES = [
    share("accuracy", "Share of unseen respondents classified as they answered."),
    share("accuracy_low", "Lower end of its 95% interval."),
    share("accuracy_high", "Upper end."),
    Column("kappa", "DOUBLE", "Cohen's kappa: 0 is chance, 1 is perfect.", low=-1, high=1),
    Column("kappa_low", "DOUBLE", "Lower end of its 95% interval.", low=-1, high=1),
    Column("kappa_high", "DOUBLE", "Upper end.", low=-1, high=1),
]
CONFUSION = [
    count("commuters_right", "Commuters called commuters."),
    count("commuters_missed", "Commuters called non-commuters."),
    count("others_mistaken", "Non-commuters called commuters."),
    count("others_right", "Non-commuters called non-commuters."),
]

COMMUTER_MODEL = Table(
    "commuter_model",
    about="The classifier in use, and its scores.",
    group="model",
    period="whole",
    row="the classifier in use (there is one): networks as plain numbers, or the reason for the rule",
    columns=[
        METHOD,
        IS_BORROWED,
        Column("note", "VARCHAR", "Why this method is used, in a sentence.", required=True),
        FEATURES,
        count("respondents", "Matched respondents."),
        count("commuters", "Those who commute."),
        Column("trained_in", "VARCHAR", "The survey's time zone; for a borrowed model, also its project."),
        Column("trained_months", "DATE[]", "The months in which the respondents answered."),
        Column("is_simulated", "BOOLEAN", "Whether the respondents were made up."),
        *SCORES,
        Column("inputs", "VARCHAR[]", "The indicators that the networks read; empty for the rule."),
        Column("fill", "DOUBLE[]", "What stands in for an empty input."),
        Column("low", "DOUBLE[]", "Each input's least value among respondents, which is scaled to -1."),
        Column("high", "DOUBLE[]", "Its greatest, which is scaled to 1."),
        Column("hidden_weights", "DOUBLE[][]", "A list per tanh unit: each input's weight, then the bias."),
        Column("output_weights", "DOUBLE[]", "Each unit's weight in the log-odds of commuting."),
        Column("output_bias", "DOUBLE", "The constant in those log-odds."),
        Column(
            "rule_limits", "DOUBLE[]", "The rule that training started from: its day rate and fewest days."
        ),
        Column("rule_weights", "DOUBLE[]", "The weight in the log-odds of each of those two conditions."),
        Column("commuter_medians", "DOUBLE[]", "Each input's median among respondents who commute."),
        Column("other_medians", "DOUBLE[]", "And among those who do not."),
        Column("band_days", "INTEGER[]", "The days travelled a month at which each activity band begins."),
        Column("band_respondents", "BIGINT[]", "The respondents in each."),
        Column("band_answers", "DOUBLE[][]", "Their effective number, by held-out verdict: other, commuter."),
        Column("band_yeses", "DOUBLE[][]", "Those of them who say that they commute."),
        Column(
            "bin_edges", "DOUBLE[][]", "Points across each input's range among the surveyed months' adults."
        ),
        Column("bin_riders", "BIGINT[][]", "Those adults, shared out among the edges; last, the empty."),
        Column("bin_commuters", "BIGINT[][]", "The same, for those who commute by the rule."),
        Column("bin_window", "DOUBLE", "Those months' days with service, for each complete one."),
    ],
    rules=[
        Rule(
            "better_than_chance",
            "The trained model does not beat chance on unseen respondents, so the rule classifies",
            "Check that the survey's answers and card numbers line up, or survey more riders.",
            "kappa_low <= 0",
            severity="warning",
            example="printf('kappa %.2f, from %.2f to %.2f', kappa, kappa_low, kappa_high)",
        )
    ],
    figures={
        "Method": "max(method)",
        "Why": "max(note)",
        "Respondents": "max(respondents)",
        **{score.name: f"round(max({score.name}), 3)" for score in SCORES},
    },
)

MODEL_SCORES = Table(
    "model_scores",
    about="The classifier beside its rivals.",
    group="model",
    period="whole",
    row="a model's cross-validated score on one set of features",
    key=("model", "features"),
    columns=[
        Column(
            "model",
            "VARCHAR",
            "`ensemble` (of networks), `network` (the paper's), a rival, `rule` or `always_commuter`.",
            required=True,
        ),
        FEATURES,
        *SCORES,
        Column("is_served", "BOOLEAN", "Whether this is what classifies riders.", required=True),
        Column("is_best", "BOOLEAN", "Whether no other row has a higher kappa.", required=True),
        count("respondents", "Respondents scored."),
        count("repeats", "Times that each was scored, in different folds."),
    ],
    figures={
        "Best": "min(model || ' on ' || features || ' features') filter (is_best)",
        "Best kappa": "round(max(kappa), 3)",
        "Served kappa": "round(max(kappa) filter (is_served), 3)",
    },
)

MODEL_PREDICTIONS = Table(
    "model_predictions",
    about="Each respondent's cross-validated verdict.",
    group="model",
    period="whole",
    row="a respondent, as judged by ensembles that were trained without them",
    key=("month", "rider_id"),
    columns=[
        MONTH,
        RIDER_ID,
        IS_COMMUTER,
        WEIGHT,
        Column("atd", "DOUBLE", "Days travelled, scaled to the whole month.", low=0),
        share("commuter_probability", "The mean over the repeats.", required=True),
    ],
    figures={"Brier score": "round(avg(pow(commuter_probability - is_commuter::int, 2)), 3)"},
)

MODEL_CALIBRATION = Table(
    "model_calibration",
    about="Whether predicted probabilities come true.",
    group="model",
    period="whole",
    row="a band of predicted probability, and how many of its respondents do commute",
    key=("probability_from",),
    columns=[
        share("probability_from", "Where the band begins.", required=True),
        share("probability_to", "Where it ends.", required=True),
        count("respondents", "Respondents in it."),
        share("predicted", "Their mean cross-validated probability.", required=True),
        share("observed", "The share who say that they commute.", required=True),
        *CONFUSION,
    ],
    figures={"Calibration error": "round(weighted_avg(abs(predicted - observed), respondents), 3)"},
)

MODEL_HOLDOUT = Table(
    "model_holdout",
    about="The paper's own test, repeated.",
    group="model",
    period="whole",
    row="the paper's network on one split in the paper's proportion, 145 to 44: its confusion matrix",
    key=("features",),
    columns=[FEATURES, count("training_size", "Respondents trained on."), *CONFUSION, *SCORES],
    figures={"Accuracy on the paper's seven": "round(max(accuracy) filter (features = 'paper'), 3)"},
)

MODEL_TRIALS = Table(
    "model_trials",
    about="The paper's experiments, repeated.",
    group="model",
    period="whole",
    row="one variation of the paper's network, averaged over repeated 145-to-44 splits",
    key=("experiment", "features", "training_function", "hidden_units", "learning_rate", "training_size"),
    columns=[
        Column(
            "experiment",
            "VARCHAR",
            "The column that is varied. `training_size` gives the learning curve.",
            required=True,
            values=("hidden_units", "training_function", "learning_rate", "training_size"),
        ),
        FEATURES,
        Column("hidden_units", "INTEGER", "Units in the hidden layer.", required=True, low=1),
        Column("training_function", "VARCHAR", "How the weights are found.", required=True),
        Column("learning_rate", "DOUBLE", "Empty for a function that has none.", low=0),
        count("training_size", "Respondents trained on."),
        count("repeats", "Splits averaged over."),
        share("accuracy", "Mean accuracy on the held-out respondents.", required=True),
        Column("accuracy_sd", "DOUBLE", "Its standard deviation over the repeats.", low=0),
        Column("kappa", "DOUBLE", "Mean kappa.", low=-1, high=1),
        Column("epochs", "DOUBLE", "Mean epochs until training stopped.", low=0),
        Column("training_ms", "DOUBLE", "Processor time per network; it varies from run to run.", low=0),
    ],
    figures={
        "Best hidden size": "arg_max(hidden_units, (accuracy, -hidden_units)) "
        "filter (experiment = 'hidden_units')",
        "Best training function": "arg_max(training_function, (accuracy, -epochs)) "
        "filter (experiment = 'training_function')",
    },
)
