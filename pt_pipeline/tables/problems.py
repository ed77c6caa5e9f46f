"""What went wrong in a month. These are not stored: a step gets them from the store's records."""

from pt_pipeline.tables.schema import SERVICE_DATE, Column, Table

FAILED_DAYS = Table(
    "failed_days",
    about="The days that failed to build.",
    group="problems",
    period="day",
    row="a day whose latest build failed, so that it has its last good data or none",
    columns=[SERVICE_DATE, Column("table_name", "VARCHAR", "The table that failed.")],
)

FAILED_CHECKS = Table(
    "failed_checks",
    about="The checks that did not pass.",
    group="problems",
    period="month",
    row="a rule that a table broke, in the month or on one of its days",
    columns=[
        Column("table_name", "VARCHAR", "The table."),
        Column("service_date", "DATE", "The day, for a daily table."),
        Column("rule", "VARCHAR", "The rule's name."),
        Column("severity", "VARCHAR", "`blocking` or `warning`."),
        Column("description", "VARCHAR", "The problem and its cure."),
        Column("violations", "BIGINT", "Rows that broke it."),
        Column("rows", "BIGINT", "Rows that it is about."),
    ],
)
