"""Whether fare records are still arriving."""

from pt_pipeline.tables.schema import Column, Rule, Table

INPUT_FRESHNESS = Table(
    "input_freshness",
    about="Whether fare records are still arriving.",
    group="raw",
    period="whole",
    row="the project",
    columns=[
        Column("newest_day", "DATE", "The newest service day that has fare records."),
        Column("expected_day", "DATE", "Today, or `end_date` if that is earlier.", required=True),
    ],
    rules=[
        Rule(
            "input_is_fresh",
            "The newest fares are over 3 days old",
            "If no more will come, set end_date in pipeline.toml.",
            "expected_day - newest_day > 3",
            severity="warning",
            example="newest_day",
        )
    ],
    figures={"newest day": "max(newest_day)::varchar"},
)
