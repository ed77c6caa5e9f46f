"""Each rider's month: the three layers of the travel graph, and the indicators read from it."""

from pt_pipeline.tables.schema import (
    CARD_TYPE,
    MONTH,
    RIDER_ID,
    SERVICE_DATE,
    Column,
    Label,
    Rule,
    Table,
    count,
    position,
    share,
)

SLOTS = 9
DESTINATION_SOURCES = ("recorded", "gps", "inferred", "habit", "missing")
SOURCES_IN_BRIEF = {
    "recorded": ("recorded", "gps"),
    "inferred": ("inferred", "habit"),
    "unknown": ("missing",),
}
PURPOSES = ("home", "work", "study", "other")

PAPER_FEATURES = ("atd", "ant", "odcn", "rc", "dtc", "tpf", "tse")
EXTENDED_FEATURES = (
    "atd",
    "ant",
    "rc",
    "anchor_day_rate",
    "away_day_rate",
    "one_way_day_rate",
    "anchor_stay_hours",
    "working_day_share",
    "first_departure_spread_hours",
)
"""All that the served model reads. odcn, tse and tpf are left out: they move with the days observed."""

# The layers declare no key: their rows are groups, so unique, and checking that is slow at scale.
GRAPH_PLACES = Table(
    "graph_places",
    about="Each rider's places.",
    group="graph",
    period="month",
    row="a node of layer 1: a cluster of the stops where a rider's chains begin and end",
    columns=[
        MONTH,
        RIDER_ID,
        Column("place", "SMALLINT", "Its number among the rider's places; 1 is the busiest.", required=True),
        Column("stop_id", "VARCHAR", "Its busiest stop.", required=True),
        *position("", "its centre, weighting each stop by its use"),
        Column("stops", "INTEGER", "Stops in it.", required=True, low=1),
        count("chains", "Chains that begin here, plus chains that end here."),
        share("probability", "Its share of the rider's chain ends that have a place.", required=True),
    ],
    figures={
        "Stops per place": "round(avg(stops), 2)",
        "Share with coordinates": "round(count(lat) / count(*), 3)",
    },
)

DEPARTURE = [
    MONTH,
    RIDER_ID,
    Column("origin_place", "SMALLINT", "The place where the chains begin; empty if unknown.", low=1),
    Column("destination_place", "SMALLINT", "The place where they end; empty if unknown.", low=1),
    Column("slot", "TINYINT", "When they depart: 1 is 05:00 to 07:00.", required=True, low=1, high=SLOTS),
]

GRAPH_DEPARTURES = Table(
    "graph_departures",
    about="When each rider leaves one place for another.",
    group="graph",
    period="month",
    row="a node of layer 2: a departure slot on a directed pair of a rider's places",
    columns=[
        *DEPARTURE,
        count("chains", "Chains on the pair in the slot."),
        share("probability", "Their share of the pair's chains.", required=True),
    ],
    figures={"Chains": "sum(chains)", "Chains per node": "round(avg(chains), 2)"},
)

GRAPH_PATHS = Table(
    "graph_paths",
    about="The paths that each rider takes.",
    group="graph",
    period="month",
    row="a node of layer 3: a path taken on a pair of places in a departure slot",
    columns=[
        *DEPARTURE,
        Column("path", "SMALLINT", "Its number among the pair's paths; empty if it cannot be told.", low=1),
        Column("distance_m", "INTEGER", "The mean distance ridden.", low=0),
        count("chains", "Chains on the path in the slot."),
        share("probability", "Their share of the pair's chains in the slot.", required=True),
    ],
    figures={"Chains": "sum(chains)", "Chains with no path": "sum(chains) filter (path is null)"},
)

ROUTINE_DAYS = Column(
    "routine_days", "INTEGER", "The days behind anchor_day_rate and one_way_day_rate, as counted.", low=0
)

INDICATORS = Table(
    "indicators",
    about="Each rider's month in numbers.",
    group="indicators",
    period="month",
    row="a rider",
    key=("rider_id",),
    columns=[
        MONTH,
        RIDER_ID,
        CARD_TYPE,
        count("chains", "Chains that are travel, on complete days, as counted."),
        Column(
            "atd",
            "DOUBLE",
            "Days travelled, scaled to the whole month.",
            low=0,
            label=Label("Days travelled", ".0f", "scaled to a full month", (0, 31)),
        ),
        Column(
            "ant",
            "DOUBLE",
            "Chains, scaled to the whole month.",
            low=0,
            label=Label("Journeys", ".0f", "scaled to a full month"),
        ),
        Column("odcn", "INTEGER", "Places.", low=0, label=Label("Places", ".0f", "clusters of stops")),
        share(
            "rc",
            "Share of chains whose service day also holds the reverse place pair.",
            label=Label("Round trips", ".0%", "share of journeys", (0, 1)),
        ),
        Column(
            "dtc",
            "INTEGER",
            "The busiest departure slot; the earliest on a tie.",
            low=1,
            high=SLOTS,
            label=Label("Busiest slot", ".0f", "1 is early, 9 is late", (1, SLOTS)),
        ),
        share(
            "tpf",
            "Among chains on pairs travelled twice or more, the share whose pair has one path.",
            label=Label("Fixed paths", ".0%", "share of repeat journeys", (0, 1)),
        ),
        Column(
            "tse",
            "DOUBLE",
            "Entropy of (place, day) visits over places, in bits.",
            low=0,
            label=Label("Place entropy", ".1f", "in bits; high is varied"),
        ),
        share(
            "anchor_day_rate",
            "Share of days with a long stay at the anchor.",
            label=Label("Days with a long stay at one place away from home", ".0%"),
        ),
        share(
            "away_day_rate",
            "Share of days with a long stay anywhere but home.",
            label=Label("Days with a long stay anywhere away from home", ".0%"),
        ),
        share(
            "one_way_day_rate",
            "Share of days whose only chain is the commonest such, and borders no stay at the anchor.",
            label=Label("Days with the same journey one way only", ".0%"),
        ),
        Column(
            "anchor_stay_hours",
            "DOUBLE",
            "The median day's stay at the anchor; 0 with none.",
            low=0,
            label=Label("Usual stay at the main place away from home, in hours", ".1f"),
        ),
        share(
            "working_day_share",
            "Share of chains made on working days.",
            label=Label("Journeys made on working days", ".0%"),
        ),
        Column(
            "first_departure_spread_hours",
            "DOUBLE",
            "Median deviation of a day's first departure.",
            low=0,
            label=Label("Spread of the day's first departure, in hours", ".1f"),
        ),
        ROUTINE_DAYS,
        share("known_end_share", "Share of chain ends whose stop is known."),
        Column("home_stop", "VARCHAR", "The busiest stop of the place where the rider spends most time."),
        *position("home_", "that place"),
        Column("anchor_stop", "VARCHAR", "The busiest stop of the place, not home, with most long stays."),
        *position("anchor_", "that place"),
        Column("is_flagged", "BOOLEAN", "More chains than one person makes; not classified.", required=True),
    ],
    rules=[
        Rule(
            "cards_personal",
            "{card has|cards have} more chains than graph.max_chains_per_card, and no verdict",
            "Such a number is probably a test card, or shared by cash fares. If it is one person's, raise "
            "that limit.",
            "is_flagged",
            severity="warning",
        ),
        Rule(
            "riders_placed",
            "{rider has|riders have} no place, and so no verdict",
            "Map the stop columns of the fare files, or deliver GPS and the network.",
            "odcn = 0",
            severity="warning",
            among="chains > 0",
            tolerance=0.5,
        ),
    ],
    figures={
        "Mean days travelled": "round(avg(atd), 1)",
        "Mean chains": "round(avg(ant), 1)",
        "Mean places": "round(avg(odcn), 1)",
        "Riders with an anchor": "count(anchor_stop)",
        "Flagged cards": "count(*) filter (is_flagged)",
    },
)

DESTINATION_SOURCE = Column(
    "destination_source",
    "VARCHAR",
    "`inferred` is from the rider's same day, and `habit` from their other days.",
    required=True,
    values=DESTINATION_SOURCES,
)

# No key is declared, for the same reason as in the layers.
COMPLETED_CHAINS = Table(
    "completed_chains",
    about="Journeys, with their purposes and the destinations that riders' habits give.",
    group="graph",
    period="month",
    row="a chain that is travel, on a complete day. Join `travel_chains` on service_date, rider_id and "
    "depart_time for its modes, routes and card type",
    columns=[
        MONTH,
        SERVICE_DATE,
        RIDER_ID,
        Column("depart_time", "TIMESTAMP", "As in travel_chains.", required=True),
        Column("arrive_time", "TIMESTAMP", "As in travel_chains: empty unless a tap or GPS gives it."),
        Column("origin_stop", "VARCHAR", "Where the first ride began."),
        Column("destination_stop", "VARCHAR", "Where the journey ended."),
        DESTINATION_SOURCE,
        share("confidence", "The probability that the journey ended within 400 m of destination_stop."),
        Column("purpose", "VARCHAR", "What the rider does there; empty if unknown.", values=PURPOSES),
        Column("stages", "INTEGER", "Rides in the chain.", required=True, low=1),
        Column("distance_m", "INTEGER", "As in travel_chains: empty if a ride's is unknown.", low=0),
    ],
    figures={
        "Share with a destination": "round(count(destination_stop) / count(*), 3)",
        "Share with a purpose": "round(count(purpose) / count(*), 3)",
    },
)

DESTINATION_SHARES = Table(
    "destination_shares",
    about="How many journeys have a recorded, an inferred or no destination.",
    group="graph",
    period="month",
    row="the completed chains whose destinations have one source",
    key=("destination_source",),
    columns=[
        MONTH,
        DESTINATION_SOURCE,
        count("chains", "Those chains."),
        share("share", "Their share of the month's.", required=True),
        share("mean_confidence", "The share of them that is expected to be right to 400 m."),
    ],
    rules=[
        Rule(
            "destinations_known",
            "Over a quarter of the journeys have no destination",
            "Matrices and loads then rest on the rest. Map the fare files' stop or coordinate columns, or "
            "deliver the stop list, GPS or more days.",
            "destination_source = 'missing' and share > 0.25",
            severity="warning",
            example="format('{:.0f}%', 100 * share)",
        )
    ],
)

LABELS = {column.name: column.label for column in INDICATORS.columns if column.label}
