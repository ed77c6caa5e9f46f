"""Who answered the survey, and how sound its scale items are."""

import itertools
from pathlib import Path

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.database import run_sql
from pt_pipeline.report.blocks import Figure, Listing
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
    return Figure(
        "From questionnaires to matched respondents",
        "Each bar is part of the one above it.",
        sized(labelled_bars(stages, alt.value(SLATE)), HALF, BAR_STEP * len(stages)),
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
    answers = run_sql(
        db,
        Path(__file__).with_name("common_answers.sql"),
        min_group_riders=privacy.min_group_riders,
        questions_shown=QUESTIONS_SHOWN,
        answers_shown=ANSWERS_SHOWN,
    ).to_dicts()
    if not answers:
        return None
    answers = [row | {"segment": SEGMENT_NAMES[row["segment"]]} for row in answers]
    colour = colours("segment", SEGMENT_COLOURS, answers)
    panels = [
        _question_panel(question, list(rows), colour)
        for question, rows in itertools.groupby(answers, lambda row: row["question"])
    ]
    return Figure(
        "Who the respondents are",
        "The share of commuters, and of other adults, who gave each answer. Small groups have no bar.",
        alt.concat(*panels, columns=4, spacing=26).resolve_scale(x="shared"),
        is_wide=True,
    )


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
