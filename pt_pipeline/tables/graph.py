"""Each rider's month: the three layers of the travel graph, and the indicators read from it."""

from pt_pipeline.tables.schema import CARD_TYPE, MONTH, RIDER_ID, Column, Table, count, position, share

INDICATORS = Table(
    "indicators",
    group="indicators",
    period="month",
    row="a rider",
    key=("rider_id",),
    columns=[
        MONTH,
        RIDER_ID,
        CARD_TYPE,
        count("chains", "Chains that are travel, on complete days, as counted."),
        Column("atd", "DOUBLE", "Days travelled, scaled to the whole month.", low=0),
        Column("ant", "DOUBLE", "Chains, scaled to the whole month.", low=0),
        Column("odcn", "INTEGER", "Places.", low=0),
        share("rc", "Share of chains whose service day also holds the reverse place pair."),
        Column("dtc", "INTEGER", "The busiest departure slot; the earliest on a tie.", low=1, high=9),
        share("tpf", "Among chains on pairs travelled twice or more, the share whose pair has one path."),
        Column("tse", "DOUBLE", "Entropy of (place, day) visits over places, in bits.", low=0),
        share("anchor_day_rate", "Share of complete days with a long stay at the anchor."),
        Column("anchor_stay_hours", "DOUBLE", "The median stay at the anchor.", low=0),
        share("working_day_share", "Share of chains made on working days."),
        Column("first_departure_spread_hours", "DOUBLE", "Spread of the day's first departure.", low=0),
        share("known_end_share", "Share of chain ends whose stop is known."),
        Column("home_stop", "VARCHAR", "The busiest stop of the place where the rider's days begin."),
        *position("home_", "that place"),
        Column("anchor_stop", "VARCHAR", "The busiest stop of the place, not home, with most long stays."),
        *position("anchor_", "that place"),
        Column("is_flagged", "BOOLEAN", "More chains than one person makes; not classified.", required=True),
    ],
)
