"""The monthly report."""

from pt_pipeline.tables.schema import MONTH, Column, Table, count

REPORT = Table(
    "report",
    about="The month's report, as one HTML file.",
    group="results",
    period="month",
    row="the month's HTML report",
    key=("month",),
    columns=[
        MONTH,
        Column("path", "VARCHAR", "Where it is, within the project folder.", required=True),
        count("size_bytes", "Its size."),
        Column("headline", "VARCHAR", "The answer that it opens with.", required=True),
    ],
    figures={"Headline": "max(headline)", "Size in kB": "max(size_bytes) // 1000"},
)
