"""How well the classifier and its rivals do on respondents that they have not seen."""

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.report.blocks import Figure
from pt_pipeline.report.style import BLUE, GREY, INK, MUTED, ORANGE, SHADE, Row, words
from pt_pipeline.report.theme import BAR_STEP, HALF, WIDE, colours, plot, sized
from pt_pipeline.settings.operations import PrivacySettings

FEATURE_NAMES = {"extended": "With stay features", "paper": "The paper's seven", "none": "No features"}
FEATURE_COLOURS = dict(zip(FEATURE_NAMES.values(), (BLUE, ORANGE, GREY), strict=True))
MODEL_NAMES = {
    "ensemble": "Ensemble of networks",
    "network": "The paper's network",
    "always_commuter": "Always say commuter",
    "rule": "Stated rule",
    "naive_bayes": "Naive Bayes",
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
    served = "".join(
        " The ringed one is in use, with accuracy {accuracy:.1%} and kappa {kappa:.2f}.".format(**row)
        for row in scores
        if row["is_served"]
    )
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
        width=(WIDE - 170) // 2,
        height=(BAR_STEP + 5) * len(models),
    )


def ensemble_confusion(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    outcomes = db.sql("""
        select true, sum(commuters_right + commuters_missed) as respondents, sum(commuters_right)
        from model_calibration having sum(commuters_right + commuters_missed) > 0
        union all
        select false, sum(others_right + others_mistaken), sum(others_right)
        from model_calibration having sum(others_right + others_mistaken) > 0
    """).fetchall()
    caption = "Each respondent is judged by networks that were trained without them. Rows add up to 100%."
    return _confusion_matrix("Confusion matrix: the ensemble", caption, outcomes, privacy)


def paper_confusion(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    split = next(iter(db.sql("from model_holdout where features = 'paper'").to_dicts()), None)
    if not split:
        return None
    outcomes = [
        (True, split["commuters_right"] + split["commuters_missed"], split["commuters_right"]),
        (False, split["others_right"] + split["others_mistaken"], split["others_right"]),
    ]
    caption = (
        "One network, the seven indicators and one held-out split. Accuracy is {accuracy:.0%}, with a 95% "
        "interval of {accuracy_low:.0%} to {accuracy_high:.0%}."
    ).format(**split)
    return _confusion_matrix("Confusion matrix: the paper's way", caption, outcomes, privacy)


def _confusion_matrix(
    title: str, caption: str, outcomes: list[tuple[bool, int, int]], privacy: PrivacySettings
) -> Figure | None:
    """`outcomes` has each class's size, and how many of it were called rightly.

    Cells are rates within a class, because a good model's mistakes are too few to count aloud.
    """
    names = {True: "Commuter", False: "Other"}
    cells = [
        {
            "said": names[said],
            "called": names[called],
            "label": f"{(right if said == called else size - right) / size:.0%}",
            "fill": BLUE if said == called else SHADE,
            "ink": "white" if said == called else INK,
        }
        for said, size, right in sorted(outcomes)
        for called in names
        if size >= privacy.min_group_riders
    ]
    if not cells:
        return None
    base = plot(cells).encode(
        alt.X("called:N", title="Verdict"), alt.Y("said:N", title="Own answer"), description="label:N"
    )
    chart = alt.layer(
        base.mark_rect(stroke="white", strokeWidth=4).encode(fill=alt.Fill("fill:N").scale(None)),
        base.mark_text(fontSize=20).encode(alt.Color("ink:N").scale(None), text="label:N"),
    )
    return Figure(title, caption, sized(chart, HALF, 30 * len(cells)))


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
        "Dots near the diagonal mean that the probabilities can be taken at face value. A larger dot has "
        "more respondents.",
        sized(chart, HALF, HEIGHT),
    )
