"""Journeys, the gaps between their rides, and the days that they can be counted on."""

from pt_pipeline.tables.calibration import SOURCES
from pt_pipeline.tables.raw import IS_HOLDERS, MODE, ROUTE_ID
from pt_pipeline.tables.schema import (
    CARD_TYPE,
    MONTH,
    OUR_FAULT,
    RIDER_ID,
    SERVICE_DATE,
    Column,
    Rule,
    Table,
    count,
    share,
)

START_REASONS = ("first_ride", "not_travel", "long_gap", "gate_to_gate", "same_route", "long_walk", "return")
# Both are in the order that two yes-or-no questions give, one about each ride.
TRANSFERS = ("bus>bus", "bus>metro", "metro>bus", "metro>metro")
MEASURES = ("alight_to_board", "alight_to_alight", "board_to_board", "board_to_alight")
FAULTS = (
    "stray_rows",
    "mode_short",
    "hours_short",
    "day_short",
    "taps_unpaired",
    "cards_short",
    "ruled_partial",
)
_HAS_RIDES = "status in ('complete', 'partial')"
COMPLETE_WORKING_DAYS = "count(*) filter (status = 'complete' and is_working_day)"
"""SQL that counts them among rows of `service_days`."""

TRAVEL_CHAINS = Table(
    "travel_chains",
    about="Journeys: rides joined across transfers.",
    group="chains",
    period="day",
    row="a journey of one or more rides",
    group_rows=125_000,
    columns=[
        SERVICE_DATE,
        RIDER_ID,
        CARD_TYPE,
        Column(
            "depart_time",
            "TIMESTAMP",
            "The first boarding, or the first alighting if unknown. The chain holds the rider's rides from "
            "then until their next chain departs.",
            required=True,
        ),
        Column("arrive_time", "TIMESTAMP", "The last alighting."),
        Column("origin_stop", "VARCHAR", "Where the first ride began."),
        Column("destination_stop", "VARCHAR", "Where the last ride ended."),
        Column("destination_source", "VARCHAR", "The last ride's alight_source.", values=SOURCES),
        share("destination_confidence", "Its alight_confidence: empty unless the destination is inferred."),
        Column("stages", "INTEGER", "Rides in the chain.", required=True, low=1),
        Column("modes", "VARCHAR", "Their modes in order, such as `bus>metro`.", required=True),
        Column("routes", "VARCHAR", "Their routes in order, with `?` for an unknown one; empty if all are."),
        Column("transfer_minutes", "DOUBLE", "Time spent between rides; empty if a wait is unknown.", low=0),
        Column("distance_m", "INTEGER", "Distance ridden; empty if a ride's is unknown.", low=0),
        Column("heading_deg", "SMALLINT", "The first ride's bearing, clockwise from north.", low=0, high=359),
        Column("is_travel", "BOOLEAN", "False for going in and out of one station.", required=True),
        Column(
            "start_reason",
            "VARCHAR",
            "Why the first ride did not join the chain before.",
            required=True,
            values=START_REASONS,
        ),
    ],
    rules=[
        Rule(
            "stages_add_up",
            "The chains do not hold as many rides as card holders have in calibrated_stages",
            OUR_FAULT,
            "(select sum(stages) from travel_chains) "
            f"<> (select count_if({IS_HOLDERS}) from calibrated_stages)",
        )
    ],
    figures={
        "Rides per chain": "round(avg(stages), 3)",
        "Share with a transfer": "round(avg((stages > 1)::int), 3)",
        "Share with a destination": "round(count(destination_stop) / count(*), 3)",
        "Not travel": "count(*) filter (not is_travel)",
    },
)

GAP_KIND = [
    Column(
        "transfer",
        "VARCHAR",
        "The two rides: `bus` is any mode paid on the vehicle, `metro` any paid at a gate.",
        required=True,
        values=TRANSFERS,
    ),
    Column(
        "measure",
        "VARCHAR",
        "The times that the gap runs between. `alight_to_board` is the true wait; the others include riding.",
        required=True,
        values=MEASURES,
    ),
]
GAP_COUNTS = [
    count("gaps", "Gaps between a rider's consecutive rides, up to the cap."),
    count("links", "Those that were judged to be transfers."),
]

TRANSFER_GAPS = Table(
    "transfer_gaps",
    about="The waits between consecutive rides.",
    group="chains",
    period="day",
    row="the gaps of one kind and length between consecutive rides",
    columns=[
        SERVICE_DATE,
        *GAP_KIND,
        Column("minutes", "INTEGER", "The gaps' length, rounded up.", required=True, low=0),
        *GAP_COUNTS,
    ],
    figures={"Gaps": "sum(gaps)", "Transfers": "sum(links)"},
)

TRANSFER_THRESHOLDS = Table(
    "transfer_thresholds",
    about="The month's waits, beside the thresholds in use.",
    group="chains",
    period="month",
    row="a kind of transfer: its gaps as observed, beside the threshold in use",
    key=("transfer", "measure"),
    columns=[
        MONTH,
        *GAP_KIND,
        *GAP_COUNTS,
        Column("threshold_minutes", "DOUBLE", "The longest gap that the settings let join.", low=0),
        Column("cap_minutes", "INTEGER", "The longest gap counted. Percentiles move with it.", required=True),
        Column("p50_minutes", "INTEGER", "The median gap.", required=True, low=0),
        Column("p90_minutes", "INTEGER", "The 90th percentile.", required=True, low=0),
        Column("p95_minutes", "INTEGER", "The 95th, which the paper takes as its threshold.", required=True),
        Column("histogram", "BIGINT[]", "Gaps of 0, 1, 2 … cap_minutes minutes, rounded up.", required=True),
    ],
    figures={"Gaps": "sum(gaps)", "Transfers": "sum(links)"},
)

DAY_VOLUMES = Table(
    "day_volumes",
    about="Rides by route and hour.",
    group="chains",
    period="day",
    row="a route's rides in one hour, by which the day is judged",
    columns=[
        SERVICE_DATE,
        MODE,
        ROUTE_ID,
        Column("hour", "INTEGER", "Of the first tap, from midnight: 25 is 01:00 next day.", required=True),
        count("rides", "Its rides."),
        count("card_rides", "Those of card holders."),
        count("entries", "Those of card holders with an entry at a gate."),
        count("exits", "Those of card holders with an exit at a gate."),
        count("paired", "Those with both."),
    ],
    figures={"Rides": "sum(rides)"},
)


def _day_warning(name: str, problem: str, cure: str, broken_by: str) -> Rule:
    return Rule(name, problem, cure, broken_by, severity="warning", example="strftime(service_date, '%d %b')")


SERVICE_DAYS = Table(
    "service_days",
    about="Which days are working days, and which are complete.",
    group="chains",
    period="month",
    row="a day of the month, and whether its data is complete",
    key=("service_date",),
    columns=[
        MONTH,
        SERVICE_DATE,
        Column("is_working_day", "BOOLEAN", "Neither a weekend nor a public holiday.", required=True),
        Column("holiday", "VARCHAR", "The public holiday's name."),
        Column("regional_holiday", "VARCHAR", "A holiday that depends on the region, if none is set."),
        Column(
            "status",
            "VARCHAR",
            "By its volume, shape and paired taps. Only complete days count in the graph and indicators.",
            required=True,
            values=("complete", "partial", "missing", "no_service"),
        ),
        Column("fault", "VARCHAR", "Why a partial day is partial.", values=FAULTS),
        Column("is_blocked", "BOOLEAN", "Its latest build failed: it has its last good data.", required=True),
        Column("note", "VARCHAR", "What is wrong with the day, if anything."),
        Column("step", "VARCHAR", "A lasting step in ridership that begins on the day and awaits a ruling."),
        count("chains", "Chains on the day."),
    ],
    rules=[
        _day_warning(
            "days_full_sized",
            "{day is|days are} far smaller than like days, and left out",
            "Deliver the rest of the rides or, for a day off, set country or calendar.extra_holidays.",
            "fault in ('stray_rows', 'day_short')",
        ),
        _day_warning(
            "modes_all_there",
            "{day is|days are} left out because a mode has vanished or shrunk",
            "Deliver that mode's file.",
            "fault = 'mode_short'",
        ),
        _day_warning(
            "hours_all_there",
            "{day is|days are} left out for lack of hours that are usually busy",
            "The export was probably cut short: deliver the rest of it.",
            "fault = 'hours_short'",
        ),
        _day_warning(
            "taps_pair_up",
            "{day is|days are} left out because most entries at a gate have no exit",
            "The taps are a fragment or a sample: deliver the rest of them.",
            "fault = 'taps_unpaired'",
        ),
        _day_warning(
            "cards_all_there",
            "{day is|days are} left out because card holders' rides have vanished or shrunk",
            "Deliver the card fares, or check that the fares still have their card numbers.",
            "fault = 'cards_short'",
        ),
        Rule(
            "steps_are_ruled_on",
            "Ridership takes a lasting step",
            "If the service truly changed, add the date to calendar.service_changes. If rides were lost, "
            "deliver them or add the days to calendar.partial_days.",
            "step is not null",
            severity="warning",
            example="step",
        ),
        Rule(
            "region_is_known",
            "{day is a holiday|days are holidays} in only some of the country's regions",
            "Name yours in country, as in `GB-ENG`, or add the day to calendar.extra_holidays or "
            "calendar.extra_working_days.",
            f"regional_holiday is not null and {_HAS_RIDES}",
            severity="warning",
            example="service_date || ' (' || regional_holiday || ')'",
        ),
        _day_warning(
            "days_unbroken",
            "{day is|days are} missing between the month's first and last days with rides",
            "Deliver the missing files.",
            f"""status = 'missing'
            and isodow(service_date) in (select isodow(service_date) from service_days where {_HAS_RIDES})
            and service_date > (select min(service_date) from service_days where {_HAS_RIDES})
            and service_date < (select max(service_date) from service_days where {_HAS_RIDES})""",
        ),
        _day_warning(
            "days_unblocked",
            "{day|days} failed to build",
            "`pt-pipeline status` says why.",
            "is_blocked",
        ),
    ],
    figures={
        "Complete days": "count(*) filter (status = 'complete')",
        "Complete working days": COMPLETE_WORKING_DAYS,
        "Partial days": "count(*) filter (status = 'partial')",
        "Missing days": "count(*) filter (status = 'missing')",
    },
)
