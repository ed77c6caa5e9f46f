"""Zones, and the journeys of an average day between them."""

from pt_pipeline.tables.graph import PURPOSES
from pt_pipeline.tables.raw import IS_HOLDERS, MODE
from pt_pipeline.tables.schema import MONTH, OUR_FAULT, Column, Rule, Table, count, position

DAY_TYPE = Column(
    "day_type",
    "VARCHAR",
    "Figures are for the average complete day of this type.",
    required=True,
    values=("working", "off"),
)
PERIOD = Column("period", "VARCHAR", "The period of the day, from `demand.periods`.", required=True)

STOP_ZONES = Table(
    "stop_zones",
    about="The zone of every stop.",
    group="demand",
    period="month",
    row="a stop that the network or a ride names",
    key=("stop_id",),
    columns=[
        MONTH,
        Column("stop_id", "VARCHAR", "The stop.", required=True),
        Column("stop_name", "VARCHAR", "Its name, or else its id.", required=True),
        *position("stop_", "the stop"),
        Column("zone", "VARCHAR", "Its zone's id.", required=True),
        Column("zone_name", "VARCHAR", "That zone's name, which no other zone has.", required=True),
        *position("zone_", "the zone's centre"),
        Column(
            "source",
            "VARCHAR",
            "Where the zone comes from. `stop` is a stop with no position, which is a zone of its own.",
            required=True,
            values=("polygon", "stop_list", "grid", "stop"),
        ),
        Column("is_in_use", "BOOLEAN", "Whether one of the month's rides began or ended there."),
    ],
    rules=[
        Rule(
            "polygons_hold_the_stops",
            "{stop in use is|stops in use are} outside every polygon, and given other zones",
            "Check that the polygons cover the network, with longitude before latitude.",
            "source <> 'polygon'",
            severity="warning",
            among="is_in_use and stop_lat is not null and exists (from zones)",
            tolerance=0.2,
            example="stop_name",
        )
    ],
    figures={"Zones": "count(distinct zone)"},
)

BOARDING_SCALES = Table(
    "boarding_scales",
    about="The factors that scale fares to counted boardings.",
    group="demand",
    period="month",
    row="a route at a stop, in a month that has counts",
    key=("day_type", "mode", "route_id", "stop_id"),
    columns=[
        MONTH,
        DAY_TYPE,
        MODE,
        Column("route_id", "VARCHAR", "The route; empty for fares that name none."),
        Column("stop_id", "VARCHAR", "The boarding stop; empty for the route as a whole."),
        Column("scale", "DOUBLE", "The boardings that one fare stands for.", required=True, low=0),
    ],
    figures={"Largest factor": "round(max(scale), 2)"},
)


def _count_warning(name: str, problem: str, cure: str, broken_by: str) -> Rule:
    example = "concat_ws(' at ', 'route ' || route_id, 'stop ' || stop_id)"
    return Rule(name, problem, cure, broken_by, severity="warning", example=example)


COUNT_COMPARISON = Table(
    "count_comparison",
    about="Counted boardings beside the fares.",
    group="demand",
    period="month",
    row="a route, a stop, or a route at a stop, that was counted, spelled as in the fares",
    key=("day_type", "route_id", "stop_id"),
    columns=[
        MONTH,
        DAY_TYPE,
        Column("route_id", "VARCHAR", "The route; empty for all routes at the stop."),
        Column("stop_id", "VARCHAR", "The stop; empty for all stops of the route."),
        count("days", "The complete days on which it was counted. With none, the count is unused."),
        Column(
            "counted_boardings",
            "DOUBLE",
            "The mean count on those days, or else on any.",
            required=True,
            low=0,
        ),
        Column("fare_boardings", "DOUBLE", "The mean boardings in their fares.", required=True, low=0),
        Column("scaled_boardings", "DOUBLE", "Those, times their `boarding_scales`.", required=True, low=0),
    ],
    rules=[
        _count_warning(
            "counts_are_used",
            "{count falls|counts fall} on no complete day, so nothing is scaled to it",
            "Check the counts' dates against `service_days`, or deliver those days' fares.",
            "days = 0 and counted_boardings > 0",
        ),
        _count_warning(
            "counts_have_fares",
            "{count matches|counts match} no fare, so nothing can be scaled to it",
            "Check that the counts spell routes and stops as the fares or the network do.",
            "days > 0 and fare_boardings = 0 and counted_boardings > 0",
        ),
        _count_warning(
            "counts_are_met",
            "{count is|counts are} missed by over 1% after scaling",
            "The counts by route and by stop contradict each other. Correct one kind, or forget its file.",
            "fare_boardings > 0 and abs(scaled_boardings - counted_boardings) > 0.01 * counted_boardings",
        ),
        _count_warning(
            "counts_cover_the_fares",
            "{count is|counts are} over a tenth below the fares, which are scaled down to match",
            "Check that each count is for a whole day and all vehicles.",
            "counted_boardings < 0.9 * fare_boardings",
        ),
    ],
    figures={
        "Counted per fare": "round(sum(counted_boardings * sign(days)) / nullif(sum(fare_boardings), 0), 3)"
    },
)

RIDERLESS_RIDES = f"""
    select *, passengers - ({IS_HOLDERS})::int as riderless_passengers from calibrated_stages
    where (passengers > 1 or traveller <> 'holder')
        and (is_gated(mode) and board_stop = alight_stop) is not true
"""
"""SQL for the rides that carry people who are in no chain, unless they went in and out of one station."""


def _trips(name: str, description: str) -> Column:
    return Column(name, "DOUBLE", description, required=True, low=0)


def _zone(end: str) -> list[Column]:
    return [
        Column(f"{end}_zone", "VARCHAR", f"The {end}'s zone; empty if no ride of its mode shows a stop."),
        Column(f"{end}_zone_name", "VARCHAR", "That zone's name."),
    ]


def _matrix(name: str, places: str, *stops: Column) -> Table:
    is_complete = "service_date in (select service_date from service_days where status = 'complete')"
    in_the_matrix = f"""(
        select sum(trips - expansion_trips) from {name} inner join service_days
        on status = 'complete' and is_working_day = (day_type = 'working')
    )"""
    in_the_fares = f"""(
        (select count(*) from completed_chains)
        + (select ifnull(sum(riderless_passengers), 0) from ({RIDERLESS_RIDES}) where {is_complete})
    )"""
    return Table(
        name,
        about=f"Journeys between {places} on an average day.",
        group="demand",
        period="month",
        row=f"a pair of {places}, for one type of day, period and purpose. Rows do not overlap",
        columns=[
            MONTH,
            DAY_TYPE,
            PERIOD,
            Column("purpose", "VARCHAR", "As in `completed_chains`; empty if unknown.", values=PURPOSES),
            *stops,
            *_zone("origin"),
            *_zone("destination"),
            _trips("trips", "Journeys a day: the sum of the next three."),
            _trips("recorded_trips", "Card holders' journeys whose destination a tap or GPS gives."),
            _trips("inferred_trips", "Those whose destination is inferred from the rider's other rides."),
            Column(
                "scaled_trips",
                "DOUBLE",
                "The rest: journeys with an unknown end that are shared out, and the next two.",
                required=True,
            ),
            _trips(
                "riderless_trips", "Journeys of companions, and of fares with a shared number or no card."
            ),
            Column(
                "expansion_trips",
                "DOUBLE",
                "What scaling to counts adds; negative if a count is below the fares.",
                required=True,
            ),
            Column(
                "commuter_trips", "DOUBLE", "The commuters' part of `trips`; empty with no verdicts.", low=0
            ),
        ],
        rules=[
            Rule(
                "parts_add_up",
                "{cell has|cells have} parts that do not add up to the trips",
                OUR_FAULT,
                "abs(recorded_trips + inferred_trips + scaled_trips - trips) > 1e-6 "
                "or commuter_trips > trips + 1e-6",
            ),
            Rule(
                "trips_add_up_to_journeys",
                "The matrix does not hold as many journeys as the complete days do",
                OUR_FAULT,
                f"(select abs({in_the_matrix} - fares) > 0.01 + 1e-6 * fares "
                f"from (select {in_the_fares} as fares))",
            ),
        ],
        figures={
            "Trips on a working day": "round(sum(trips) filter (day_type = 'working'))",
            "Share scaled": "round(sum(scaled_trips) / nullif(sum(trips), 0), 3)",
        },
    )


STOP_OD_MATRIX = _matrix(
    "stop_od_matrix",
    "stops",
    Column("origin_stop", "VARCHAR", "Where the journeys begin."),
    Column("destination_stop", "VARCHAR", "Where they end."),
)
OD_MATRIX = _matrix("od_matrix", "zones")
