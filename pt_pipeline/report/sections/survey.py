"""Who answered the survey, and how sound its scale items are."""

import itertools
from pathlib import Path

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.database import run_sql
from pt_pipeline.report.blocks import Figure, Listing
from pt_pipeline.report.groups import few_in, safe_to_show
from pt_pipeline.report.style import SEGMENT_COLOURS, SEGMENT_NAMES, SLATE, Row, shortened, words
from pt_pipeline.report.theme import BAR_STEP, HALF, colours, labelled_bars, plot, sized
from pt_pipeline.settings.operations import PrivacySettings

QUESTIONS_SHOWN = 12
ANSWERS_SHOWN = 10


def funnel(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    stages = db.sql(f"""
        select label as name, respondents as value, format('{{:,}}', respondents) as label
        from survey_funnel where respondents >= {privacy.min_group_riders} order by position
    """).to_dicts()
    if not stages:
        return None
    # The step between two bars is a group too. The first and last counts are also given elsewhere.
    first, shown = stages[0], [stages.pop()]
    for stage in reversed(stages):
        steps = (first["value"] - stage["value"], stage["value"] - shown[0]["value"])
        if not any(0 < step < privacy.min_group_riders for step in steps):
            shown.insert(0, stage)
    return Figure(
        "From questionnaires to matched respondents",
        "Each bar is part of the one above it. A stage that differs from another by only a few is left out.",
        sized(labelled_bars(shown, alt.value(SLATE)), HALF, BAR_STEP * len(shown)),
    )


def reliability(db: DuckDBPyConnection, privacy: PrivacySettings) -> Listing | None:
    statistics = db.sql(f"""
        select if(statistic = 'kmo', 'Kaiser-Meyer-Olkin', 'Cronbach''s alpha') as "Statistic",
            value as "Value", len(items) as "Items", respondents as "Respondents"
        from survey_quality where respondents >= {privacy.min_group_riders} order by statistic
    """).to_dicts()
    if not statistics:
        return None
    return Listing(
        "Reliability and validity",
        "Of the questions on a rating scale. By convention, above 0.7 is good.",
        statistics,
        {"Value": ".2f", "Items": ",", "Respondents": ","},
    )


def demographics(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    query = Path(__file__).with_name("common_answers.sql")
    answers = run_sql(db, query, questions_shown=QUESTIONS_SHOWN).to_dicts()
    questions = {
        question: bars
        for question, rows in itertools.groupby(answers, lambda row: row["question"])
        if (bars := _bars(list(rows), privacy))
    }
    if not questions:
        return None
    colour = colours("segment", SEGMENT_COLOURS, [bar for bars in questions.values() for bar in bars])
    panels = [_question_panel(question, bars, colour) for question, bars in questions.items()]
    return Figure(
        "Who the respondents are",
        "The share of commuters, and of other adults, who gave each answer. Small groups are hidden, and "
        "others with them.",
        alt.concat(*panels, columns=4, spacing=26).resolve_scale(x="shared"),
        is_wide=True,
    )


def _bars(answers: list[Row], privacy: PrivacySettings) -> list[Row]:
    """Both classes' bars for each answer that either can show, and one for all that is not shown."""
    classes = {
        segment: safe_to_show(
            [row for row in answers if row["segment"] == segment],
            few_in(privacy, "respondents"),
            "respondents",
        )
        for segment in ("commuter", "non_commuter")
    }
    shares = {(row["answer"], segment): row["share"] for segment, rows in classes.items() for row in rows}
    commonest = sorted((key for key in shares if shares[key]), key=lambda key: -shares[key])
    listed = list(dict.fromkeys(answer for answer, _ in commonest))[:ANSWERS_SHOWN]
    bars = [
        (row["answer"], row["segment"], shares.get((row["answer"], row["segment"])))
        for row in answers
        if row["answer"] in listed
    ]
    for segment in classes:
        shown = sum(share or 0 for _, whose, share in bars if whose == segment)
        if 0 < shown < 0.995:
            bars.append(("(not shown)", segment, 1 - shown))
    return [
        {
            "answer": answer,
            "segment": SEGMENT_NAMES[segment],
            "share": share or 0,
            "label": "hidden" if share is None else f"{share:.0%}",
        }
        for answer, segment, share in bars
    ]


def _question_panel(question: str, answers: list[Row], colour: alt.Color) -> alt.LayerChart:
    # The number, which is not shown, keeps apart two long answers that begin alike.
    different = list(dict.fromkeys(row["answer"] for row in answers))
    for row in answers:
        row["numbered"] = f"{different.index(row['answer']):02} {shortened(row['answer'], 18)}"
    base = plot(answers).encode(
        alt.X("share:Q").axis(None),
        alt.Y("numbered:N", title=None, sort=None)
        .scale(paddingInner=0.25)
        .axis(labelExpr="slice(datum.value, 3)"),
        alt.YOffset("segment:N").scale(domain=[SEGMENT_NAMES["commuter"], SEGMENT_NAMES["non_commuter"]]),
        description="label:N",
    )
    return alt.LayerChart(
        layer=[
            base.mark_bar().encode(colour),
            base.mark_text(align="left", dx=4, fontSize=11).encode(text="label:N"),
        ],
        title=shortened(words(question), 24),
        width=140,
        height=34 * len(different),
    )
