"""The paper's experiments on the user's own survey: one thing varied at a time."""

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.report.blocks import Figure, Listing
from pt_pipeline.report.sections.scores import FEATURE_COLOURS, FEATURE_NAMES, HEIGHT
from pt_pipeline.report.style import Row, words
from pt_pipeline.report.theme import HALF, colours, plot, sized
from pt_pipeline.settings.operations import PrivacySettings

FUNCTION_NAMES = {"rprop": "Rprop (the paper's)", "lbfgs": "L-BFGS"}


def hidden_sizes(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    return _accuracy_curve(db, "hidden_units", "Hidden layer size", "Hidden units")


def learning_curve(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    return _accuracy_curve(db, "training_size", "Learning curve", "Respondents trained on")


def _accuracy_curve(db: DuckDBPyConnection, experiment: str, title: str, axis: str) -> Figure | None:
    if not (trials := _trials(db, experiment)):
        return None
    base = plot(trials).encode(
        alt.X(f"{experiment}:Q", title=axis).scale(zero=False, nice=False).axis(grid=False, tickMinStep=1),
        colours("features", FEATURE_COLOURS, trials),
    )
    y = alt.Y("accuracy:Q", title="Accuracy").scale(zero=False).axis(format="%")
    chart = alt.layer(
        base.mark_area(opacity=0.15, aria=False).encode(y="low:Q", y2="high:Q"),
        base.mark_line(aria=False).encode(y),
        base.mark_circle(opacity=1, size=40).encode(y, description="label:N"),
    )
    caption = (
        f"The paper's network, as a mean over {trials[0]['repeats']} splits. The band is one standard "
        "deviation either side."
    )
    return Figure(title, caption, sized(chart, HALF, HEIGHT))


def training_functions(db: DuckDBPyConnection, privacy: PrivacySettings) -> Listing | None:
    if not (trials := _trials(db, "training_function")):
        return None
    return Listing(
        "Training functions",
        f"The paper's network, trained in each way. Means over {trials[0]['repeats']} splits.",
        [
            {
                "Function": FUNCTION_NAMES.get(trial["training_function"], words(trial["training_function"])),
                "Accuracy": trial["accuracy"],
                "Epochs": trial["epochs"],
                "Milliseconds": trial["training_ms"],
            }
            for trial in sorted(trials, key=lambda trial: -trial["accuracy"])
        ],
        {"Accuracy": ".1%", "Epochs": ",.0f", "Milliseconds": ",.0f"},
    )


def _trials(db: DuckDBPyConnection, experiment: str) -> list[Row]:
    trials = db.sql(f"""
        select *, accuracy - accuracy_sd as low, least(accuracy + accuracy_sd, 1) as high,
            format('{{:.1f}}%', 100 * accuracy) as label
        from model_trials where experiment = '{experiment}' order by features, {experiment}
    """).to_dicts()
    return [trial | {"features": FEATURE_NAMES[trial["features"]]} for trial in trials]
