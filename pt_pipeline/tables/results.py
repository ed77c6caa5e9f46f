"""Who commutes, how many they are, where they go, and how that changes."""

from pt_pipeline.tables.model import IS_BORROWED, METHOD
from pt_pipeline.tables.schema import MONTH, OUR_FAULT, RIDER_ID, Column, Rule, Table, count, position, share

SEGMENTS = ("commuter", "non_commuter", "student", "senior", "staff", "other", "undetermined")
UNDETERMINED_REASONS = {
    "short_month": "the month has only {days} of the {needed} complete working days that a verdict needs",
    "flagged": "there are more journeys than one person could make",
    "no_travel": "no journey was made on a day whose data is complete",
    "no_places": "no journey has a known stop",
}
COMMUTER_COUNT = [
    count("adults", "Adult cards seen."),
    count("classified", "Those that are not undetermined."),
    count("commuters", "Those in the segment `commuter`: the count to quote."),
    share("share", "Commuters among the classified: by the model, their mean probability."),
    share("share_low", "Lower end of its 95% interval; empty for the rule, which has none."),
    share("share_high", "Upper end."),
    count("journeys", "Chains that the classified made on complete days."),
    share("journey_share", "The share of those that commuters made."),
    Column(
        "commuters_low", "BIGINT", "Lower end of the 95% interval of `commuters`; empty for the rule.", low=0
    ),
    Column("commuters_high", "BIGINT", "Upper end.", low=0),
    *(
        column
        for unit in ("card", "journey")
        for column in (
            share(
                f"working_day_{unit}_share", f"Commuters' share of the classified's {unit}s on a working day."
            ),
            share(f"working_day_{unit}_share_low", "Lower end of its 95% interval."),
            share(f"working_day_{unit}_share_high", "Upper end."),
        )
    ),
    IS_BORROWED,
]

RIDER_SEGMENTS = Table(
    "rider_segments",
    about="Who commutes: every rider's verdict.",
    group="results",
    period="month",
    row="a rider",
    key=("rider_id",),
    columns=[
        MONTH,
        RIDER_ID,
        Column("segment", "VARCHAR", "An adult's verdict, or the card type.", required=True, values=SEGMENTS),
        share("commuter_probability", "For adults whom the model classifies; the rule gives none."),
        METHOD,
        Column(
            "undetermined_reason",
            "VARCHAR",
            "Too few complete working days, too many chains, none on a complete day, or no known place.",
            values=tuple(UNDETERMINED_REASONS),
        ),
        Column("is_unlike_respondents", "BOOLEAN", "An input of the model lies well outside the survey's."),
        IS_BORROWED,
    ],
    figures={
        "Method": "max(method)",
        "Commuters": "count(*) filter (segment = 'commuter')",
        "Non-commuters": "count(*) filter (segment = 'non_commuter')",
        "Undetermined": "count(*) filter (segment = 'undetermined')",
    },
)

COMMUTER_SHARE = Table(
    "commuter_share",
    about="The count of commuters, and their share of adults' cards and journeys.",
    group="results",
    period="month",
    row="the month's adults",
    key=("month",),
    columns=[
        MONTH,
        METHOD,
        *COMMUTER_COUNT,
        Column("note", "VARCHAR", "How adults were classified, or why they were not.", required=True),
    ],
    rules=[
        Rule(
            "share_within_interval",
            "The share lies outside its interval",
            OUR_FAULT,
            "share < share_low or share > share_high",
        )
    ],
    figures={
        "Commuters": "max(commuters)",
        "95% interval": "max(commuters_low) || ' to ' || max(commuters_high)",
        "Share of a working day's adult cards": "round(max(working_day_card_share), 3)",
        "Commuter share": "round(max(share), 3)",
        "Note": "max(note)",
    },
)

COMMUTER_BANDS = Table(
    "commuter_bands",
    about="The commuters' share, by how often people ride.",
    group="results",
    period="month",
    row="the month's adults who travel about equally often",
    key=("days_from",),
    columns=[
        MONTH,
        METHOD,
        Column("band", "VARCHAR", "Days travelled a month, such as `4 to 7 days`.", required=True),
        Column("days_from", "INTEGER", "Where the band begins.", required=True, low=0),
        *COMMUTER_COUNT,
        count("respondents", "Respondents in the band whom the model learnt from."),
    ],
    figures={"Share in the busiest band": "round(arg_max(share, days_from), 3)"},
)

COMMUTER_FLOWS = Table(
    "commuter_flows",
    about="Commuters by home and work zone.",
    group="results",
    period="month",
    row="a pair of home and work zones, or the commuters who are in no pair that may be shown",
    key=("kind", "home_zone", "work_zone"),
    columns=[
        MONTH,
        METHOD,
        Column(
            "kind",
            "VARCHAR",
            "A `flow`; or, without zones, the total in flows too small to show, or with no home or anchor.",
            required=True,
            values=("flow", "suppressed", "unlocated"),
        ),
        Column("home_zone", "VARCHAR", "The zone of the commuters' home."),
        Column("home_zone_name", "VARCHAR", "That zone's name."),
        *position("home_", "that zone's centre"),
        Column("work_zone", "VARCHAR", "The zone of their anchor."),
        Column("work_zone_name", "VARCHAR", "That zone's name."),
        *position("work_", "that zone's centre"),
        count("commuters", "How many."),
        IS_BORROWED,
    ],
    figures={
        "Commuters shown": "coalesce(sum(commuters) filter (kind = 'flow'), 0)::bigint",
        "Commuters suppressed": "coalesce(sum(commuters) filter (kind = 'suppressed'), 0)::bigint",
    },
)

SEGMENT_MOVEMENT = Table(
    "segment_movement",
    about="How riders changed segment since last month.",
    group="results",
    period="month",
    row="the riders who went from one segment last month to one this month; none if either month is empty",
    key=("previous_segment", "segment"),
    columns=[
        MONTH,
        METHOD,
        Column("previous_segment", "VARCHAR", "Last month's.", required=True, values=(*SEGMENTS, "absent")),
        Column("segment", "VARCHAR", "This month's.", required=True, values=(*SEGMENTS, "absent")),
        count("riders", "How many."),
        IS_BORROWED,
    ],
    figures={
        "Kept their segment": "sum(riders) filter (segment = previous_segment)::bigint",
        "New cards": "sum(riders) filter (previous_segment = 'absent')::bigint",
    },
)

FEATURE_DRIFT = Table(
    "feature_drift",
    about="How far riders have moved from those surveyed.",
    group="results",
    period="month",
    row="an input of the model: this month's adults against those of the surveyed months",
    key=("feature",),
    columns=[
        MONTH,
        Column("feature", "VARCHAR", "The indicator.", required=True),
        Column("psi", "DOUBLE", "Population stability index, less what chance gives.", required=True, low=0),
        Column("has_drifted", "BOOLEAN", "Whether that is above `segments.drift_psi`.", required=True),
        Column("among", "VARCHAR", "Where it is greater.", values=("adults", "commuters")),
    ],
    rules=[
        Rule(
            "riders_resemble_training",
            "{input of the model has|inputs of the model have} drifted since the surveyed months",
            "Look for a change in the data or the city, and trust the model less until there is a new "
            "survey.",
            "has_drifted",
            severity="warning",
            example="feature",
        )
    ],
    figures={"Largest drift": "round(max(psi), 3)", "In": "arg_max(feature, (psi, feature))"},
)
