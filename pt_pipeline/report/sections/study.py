"""How well the classifier does, and the paper's experiments on the user's own survey."""

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.report.blocks import Figure
from pt_pipeline.report.style import BLUE, GREY, INK, MUTED, ORANGE, SHADE, Row, words
from pt_pipeline.report.theme import BAR_STEP, HALF, WIDE, colours, labelled_bars, plot, sized
from pt_pipeline.settings.operations import PrivacySettings

FEATURE_NAMES = {"extended": "With stay features", "paper": "The paper's seven", "none": "No features"}
FEATURE_COLOURS = dict(zip(FEATURE_NAMES.values(), (BLUE, ORANGE, GREY), strict=True))
MODEL_NAMES = {
    "ensemble": "Ensemble of networks",
    "network": "The paper's network",
    "always_commuter": "Always say commuter",
    "rule": "Stated rule",
}
HEIGHT = 200


def rivals(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    scores = db.sql("""
        from model_scores where kappa is not null
        order by max(kappa) over (partition by model) desc, model, features
    """).to_dicts()
    if not scores:
        return None
    for row in scores:
        row["model"] = MODEL_NAMES.get(row["model"], words(row["model"]))
        row["features"] = FEATURE_NAMES[row["features"]]
        row["shift"] = 0 if row["features"] == FEATURE_NAMES["extended"] else 1
        row["about"] = "{model}: accuracy {accuracy:.1%}, kappa {kappa:.2f}".format(**row)
    panels = [
        _score_panel(scores, "accuracy", "Accuracy", ".0%", has_names=True),
        _score_panel(scores, "kappa", "Kappa: 0 is chance, 1 is perfect", ".1f", has_names=False),
    ]
    served = "".join(f" In use (ringed): {row['about']}." for row in scores if row["is_served"])
    return Figure(
        "The classifier and its rivals",
        f"Scored by cross-validation on {scores[0]['respondents']:,} respondents. Lines are 95% intervals: "
        f"where they overlap widely, the survey cannot tell two models apart.{served}",
        alt.hconcat(*panels, spacing=30),
        is_wide=True,
    )


def _score_panel(scores: list[Row], score: str, title: str, number: str, has_names: bool) -> alt.LayerChart:
    models = list(dict.fromkeys(row["model"] for row in scores))
    base = plot(scores).encode(
        alt.Y("model:N", title=None).scale(domain=models, paddingInner=0.4).axis(labels=has_names),
        alt.YOffset("shift:O"),
        colours("features", FEATURE_COLOURS, scores),
        description="about:N",
    )
    x = alt.X(f"{score}:Q", title=title).scale(zero=False, domainMax=1).axis(format=number)
    ring = base.transform_filter("datum.is_served").mark_point(size=200, strokeWidth=1.5, opacity=1)
    return alt.LayerChart(
        layer=[
            base.mark_circle(size=60, opacity=1).encode(x),
            base.mark_rule(strokeWidth=2, opacity=0.5).encode(x=f"{score}_low:Q", x2=f"{score}_high:Q"),
            ring.encode(x, color=alt.value(INK)),
        ],
        width=(WIDE - 210) // 2,
        height=(BAR_STEP + 5) * len(models),
    )


def confusion_matrix(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    holdout = next(iter(db.sql("from model_holdout where features = 'paper'").to_dicts()), None)
    if not holdout:
        return None
    cells = [
        {
            "said": said,
            "called": called,
            "label": f"{n:,}"
            if n == 0 or n >= privacy.min_group_riders
            else f"under {privacy.min_group_riders}",
            "fill": BLUE if said == called else SHADE,
            "ink": "white" if said == called else INK,
        }
        for said, called, n in [
            ("Commuter", "Commuter", holdout["commuters_right"]),
            ("Commuter", "Other", holdout["commuters_missed"]),
            ("Other", "Commuter", holdout["others_mistaken"]),
            ("Other", "Other", holdout["others_right"]),
        ]
    ]
    base = plot(cells).encode(
        alt.X("called:N", title="The network's verdict"),
        alt.Y("said:N", title="Own answer"),
        description="label:N",
    )
    chart = alt.layer(
        base.mark_rect(stroke="white", strokeWidth=4).encode(fill=alt.Fill("fill:N").scale(None)),
        base.mark_text(fontSize=20).encode(alt.Color("ink:N").scale(None), text="label:N"),
    )
    return Figure(
        "Confusion matrix",
        "The paper's network and seven indicators, on one held-out split. Accuracy {accuracy:.0%}, with a 95% "
        "interval of {accuracy_low:.0%} to {accuracy_high:.0%}.".format(**holdout),
        sized(chart, HALF, HEIGHT),
    )


def calibration(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    bands = db.sql(f"""
        select predicted, observed, respondents, format('{{:,}} respondents', respondents) as about
        from model_calibration where respondents >= {privacy.min_group_riders} order by predicted
    """).to_dicts()
    if not bands:
        return None
    position = (
        alt.X("predicted:Q", title="Probability given by the ensemble").axis(format="%"),
        alt.Y("observed:Q", title="Share who do commute").axis(format="%"),
    )
    diagonal = plot([{"predicted": end, "observed": end} for end in (0, 1)])
    size = alt.Size("respondents:Q").scale(range=[30, 400]).legend(None)
    chart = alt.layer(
        diagonal.mark_line(color=MUTED, strokeDash=[4, 3], strokeWidth=1, aria=False).encode(*position),
        plot(bands).mark_circle(color=BLUE, opacity=0.85).encode(*position, size, description="about:N"),
    )
    return Figure(
        "Calibration",
        "Dots near the diagonal mean that the probabilities can be taken at face value. A larger dot has more "
        "respondents.",
        sized(chart, HALF, HEIGHT),
    )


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
    caption = f"The paper's network, over {trials[0]['repeats']} splits. The band is one standard deviation."
    return Figure(title, caption, sized(chart, HALF, HEIGHT))


def training_functions(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    if not (trials := _trials(db, "training_function")):
        return None
    panels = [
        labelled_bars(
            [
                {
                    "name": trial["training_function"],
                    "value": trial[column],
                    "label": label.format(trial[column]),
                }
                for trial in trials
            ],
            alt.value(ORANGE),
        ).properties(title=title, width=160)
        for title, column, label in [
            ("Accuracy", "accuracy", "{:.1%}"),
            ("Epochs", "epochs", "{:.0f}"),
            ("Time to train", "training_ms", "{:.1f} ms"),
        ]
    ]
    caption = f"The paper's network, trained in each way. Means over {trials[0]['repeats']} splits."
    return Figure("Training functions", caption, alt.hconcat(*panels, spacing=30), is_wide=True)


def _trials(db: DuckDBPyConnection, experiment: str) -> list[Row]:
    trials = db.sql(f"""
        select *, accuracy - accuracy_sd as low, least(accuracy + accuracy_sd, 1) as high,
            format('{{:.1f}}%', 100 * accuracy) as label
        from model_trials where experiment = '{experiment}' order by features, {experiment}
    """).to_dicts()
    return [trial | {"features": FEATURE_NAMES[trial["features"]]} for trial in trials]
