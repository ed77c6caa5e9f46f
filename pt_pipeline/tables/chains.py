"""Journeys, and the days that they can be counted on."""

from pt_pipeline.tables.schema import CARD_TYPE, MONTH, RIDER_ID, SERVICE_DATE, Column, Table, count

TRAVEL_CHAINS = Table(
    "travel_chains",
    group="chains",
    period="day",
    row="a journey of one or more rides",
    columns=[
        SERVICE_DATE,
        RIDER_ID,
        CARD_TYPE,
        Column("depart_time", "TIMESTAMP", "The first boarding, or the first tap if unknown.", required=True),
        Column("arrive_time", "TIMESTAMP", "The last alighting."),
        Column("origin_stop", "VARCHAR", "Where the first ride began."),
        Column("destination_stop", "VARCHAR", "Where the last ride ended."),
        Column("stages", "INTEGER", "Rides in the chain.", required=True, low=1),
        Column("modes", "VARCHAR", "Their modes in order, such as `bus>metro`.", required=True),
        Column("transfer_minutes", "DOUBLE", "Time spent between rides; empty if a wait is unknown.", low=0),
        Column("distance_m", "INTEGER", "Distance ridden; empty if a ride's is unknown.", low=0),
        Column("is_travel", "BOOLEAN", "False for going in and out of one station.", required=True),
    ],
)

SERVICE_DAYS = Table(
    "service_days",
    group="chains",
    period="month",
    row="a day of the month, and whether its data is complete",
    key=("service_date",),
    columns=[
        MONTH,
        SERVICE_DATE,
        Column("is_working_day", "BOOLEAN", "Neither a weekend nor a public holiday.", required=True),
        Column("holiday", "VARCHAR", "The public holiday's name."),
        Column(
            "status",
            "VARCHAR",
            "By volume per mode against like days. Only complete days count in the graph and indicators.",
            required=True,
            values=("complete", "partial", "missing"),
        ),
        Column("note", "VARCHAR", "What is wrong with the day, if anything."),
        count("chains", "Chains on the day."),
    ],
)
