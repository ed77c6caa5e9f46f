"""How the service is used: loads, commutes, transfers, and where a direct bus would help."""

from pt_pipeline.tables.demand import DAY_TYPE, PERIOD
from pt_pipeline.tables.raw import MODE
from pt_pipeline.tables.schema import (
    MODES,
    MONTH,
    OUR_FAULT,
    RIDER_ID,
    Column,
    Rule,
    Table,
    count,
    position,
    share,
)

PATTERNS = {
    "full_week": "who commute on 3.5 days a week or more",
    "hybrid": "who commute on fewer",
    "shift": "who work late, at changing hours, or on changing days",
    "one_way": "who mostly ride one way only",
}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MIN_TIMED_SHARE = 0.9
"""A duration or distance is given for a group only if this share of its members have one."""


def _amount(name: str, description: str, *, required: bool = True) -> Column:
    return Column(name, "DOUBLE", description, required=required, low=0)


def _zone(prefix: str, subject: str) -> list[Column]:
    return [
        Column(f"{prefix}zone", "VARCHAR", f"The zone of {subject}."),
        Column(f"{prefix}zone_name", "VARCHAR", "That zone's name."),
    ]


_PROFILE = "day_type, period, mode, route_id, direction"

ROUTE_LOADS = Table(
    "route_loads",
    about="Boardings, alightings and load along each route.",
    group="demand",
    period="month",
    row="a stop of a route, and the link that leaves it, in one period of the average complete day",
    key=("day_type", "period", "mode", "route_id", "direction", "sequence", "stop_id"),
    columns=[
        MONTH,
        DAY_TYPE,
        PERIOD,
        MODE,
        Column("route_id", "VARCHAR", "The route or line; empty if the fares name none."),
        Column("route_name", "VARCHAR", "Its public number or name, if the network gives one."),
        Column("direction", "VARCHAR", "The direction, as the network names it."),
        Column("sequence", "INTEGER", "The stop's place in that direction; empty with no stop order.", low=1),
        Column("stop_id", "VARCHAR", "The stop; empty for rides whose stop nothing points to."),
        Column("stop_name", "VARCHAR", "Its name, or else its id."),
        Column("next_stop", "VARCHAR", "Where the link leads: at a fork, on the branch with most trips."),
        _amount("boardings", "People who get on."),
        _amount(
            "continuing_boardings",
            "Those of them who pay no new fare: they change line behind the gates, or stay on round a loop.",
        ),
        _amount("alightings", "People who get off."),
        _amount("load", "People aboard on leaving the stop; empty with no stop order.", required=False),
        _amount("commuter_load", "The commuters among them; empty without verdicts.", required=False),
        _amount("shared_out_load", "The part of the load that had an unknown end.", required=False),
        Column("is_assigned", "BOOLEAN", "Gate rides were put on this line by shortest path.", required=True),
        count(
            "riders", "At least this many cards got on, got off or rode past in the month. It stops at 128."
        ),
    ],
    rules=[
        Rule(
            "loads_end_at_zero",
            "{route ends|routes end} with riders aboard",
            OUR_FAULT,
            "load > 0 and next_stop is null",
            example="route_id",
        ),
        Rule(
            "boardings_equal_alightings",
            "A route's boardings differ from its alightings",
            OUR_FAULT,
            f"""exists (
                select 1 from route_loads group by {_PROFILE}
                having abs(sum(boardings - alightings)) > 1e-5 * count(*) + 1e-6 * sum(boardings)
            )""",
        ),
        Rule(
            "boardings_add_up",
            "The boardings do not add up to the passengers in calibrated_stages",
            OUR_FAULT,
            """not exists (from boarding_scales) and (
                select abs(sum(boardings - continuing_boardings) - any_value(fares))
                    > 1e-5 * count(*) + 1e-6 * sum(boardings)
                from route_loads, (
                    select ifnull(sum(passengers / days), 0) as fares
                    from (
                        select service_date, sum(passengers) as passengers
                        from calibrated_stages group by service_date
                    )
                    inner join (
                        select service_date, count(*) over (partition by is_working_day) as days
                        from service_days where status = 'complete'
                    ) using (service_date)
                )
            )""",
        ),
    ],
    figures={
        "Routes": "count(distinct route_id)",
        "Boardings on a working day": "round(sum(boardings) filter (day_type = 'working'))",
        "Share of boardings with a load": "round(sum(if(load is null, 0, boardings)) / sum(boardings), 3)",
    },
)

COMMUTES = Table(
    "commutes",
    about="Each commuter's week and journey to work.",
    group="demand",
    period="month",
    row="a commuter",
    key=("rider_id",),
    columns=[
        MONTH,
        RIDER_ID,
        Column("home_stop", "VARCHAR", "As in indicators."),
        *_zone("home_", "that stop"),
        Column("work_stop", "VARCHAR", "The anchor_stop of indicators."),
        *_zone("work_", "that stop"),
        Column("pattern", "VARCHAR", "The kind of week.", required=True, values=tuple(PATTERNS)),
        Column("days_per_week", "DOUBLE", "Days commuted in a usual week.", required=True, low=0, high=7),
        Column("weekdays", "VARCHAR", "Those commuted in half the weeks or more, such as `Tue Thu`."),
        *(share(day, f"Share of usual {day.title()}s commuted; empty if none was seen.") for day in WEEKDAYS),
        count("journeys", "Journeys to work: the first of each day."),
        Column("depart_time", "TIME", "Their median departure."),
        share("usual_time_share", "Share of days commuted with a journey to work within an hour of that."),
        _amount("minutes", "Their median time from first boarding to last alighting.", required=False),
        share("estimated_share", "Share of them in which a time was estimated from like rides."),
        Column("distance_m", "INTEGER", "Their median distance ridden.", low=0),
        Column("straight_m", "INTEGER", "The straight line from home to work.", low=0),
        _amount("transfers", "Their median transfers, without changes behind the gates.", required=False),
    ],
    rules=[
        Rule(
            "every_commuter_described",
            "The rows are not as many as the commuters in rider_segments",
            OUR_FAULT,
            "(select count(*) from commutes) "
            "<> (select count(*) from rider_segments where segment = 'commuter')",
        )
    ],
    figures={
        "Mean days a week": "round(avg(days_per_week), 2)",
        "Share with a duration": "round(count(minutes) / count(*), 3)",
    },
)

ZONE_COMMUTING = Table(
    "zone_commuting",
    about="Commuting by home zone, by work zone and in the whole city.",
    group="demand",
    period="month",
    row="the commuters who live in a zone, work in a zone, or are in the city. Small groups are not hidden",
    key=("scope", "zone"),
    columns=[
        MONTH,
        Column(
            "scope",
            "VARCHAR",
            "Each holds every commuter once, so choose one before summing.",
            required=True,
            values=("home", "work", "city"),
        ),
        *_zone("", "their home or work; empty for the city, and for those whose zone is unknown"),
        count("commuters", "How many."),
        *(count(pattern, f"Those {who}.") for pattern, who in PATTERNS.items()),
        _amount("days_per_week", "Their mean days a week."),
        _amount("days_per_week_sd", "Its standard deviation among them.", required=False),
        *(share(day, f"Share of them who commute on a usual {day.title()}.") for day in WEEKDAYS),
        count("with_journeys", "Those with a journey to work."),
        count("transferring", "Those whose median journey has a transfer."),
        share("transfer_share", "Their share of with_journeys."),
        Column("median_distance_m", "INTEGER", "The median of their distances.", low=0),
        count("with_minutes", "Those with a duration. Under 90% of with_journeys, the rest is left empty."),
        _amount("median_minutes", "The median of their durations.", required=False),
        _amount("mean_minutes", "The mean.", required=False),
        _amount("minutes_sd", "The standard deviation.", required=False),
        share("estimated_share", "The mean share of their journeys in which a time was estimated."),
        share("share_within_45", "Share who take 45 minutes or less."),
        share("share_over_60", "Share who take over 60 minutes."),
        Column("minutes_histogram", "BIGINT[]", "Those who take up to 5, 10 … 120 minutes, and longer."),
    ],
    rules=[
        Rule(
            "zones_add_up",
            "The zones do not add up to the rows of commutes",
            OUR_FAULT,
            "(select sum(commuters) from zone_commuting) <> 3 * (select count(*) from commutes)",
        )
    ],
    figures={
        "Median minutes": "max(median_minutes) filter (scope = 'city')",
        "Share who transfer": "round(max(transfer_share) filter (scope = 'city'), 3)",
    },
)

TRANSFER_POINTS = Table(
    "transfer_points",
    about="Where riders transfer.",
    group="demand",
    period="month",
    row="a place of transfer on the average complete day. Small groups are not hidden",
    key=("day_type", "stop_id"),
    columns=[
        MONTH,
        DAY_TYPE,
        Column("stop_id", "VARCHAR", "The place's busiest stop; empty for transfers at an unknown place."),
        Column("stop_name", "VARCHAR", "Its name, or else its id."),
        *position("", "that stop"),
        *_zone("", "that stop"),
        _amount("transfers", "Card holders' transfers at stops within 200 m of it."),
        _amount("commuter_transfers", "Those that commuters make; empty without verdicts.", required=False),
        count("riders", "Different riders who transferred here on the month's days of this type."),
        Column("commuters", "BIGINT", "The commuters among them; empty without verdicts.", low=0),
        _amount("wait_minutes", "The mean walk and wait; empty if under 90% are known.", required=False),
        Column("from_mode", "VARCHAR", "The mode that the commonest transfer leaves.", values=MODES),
        Column("from_route", "VARCHAR", "Its route, as the fares name it."),
        Column("to_mode", "VARCHAR", "The mode that it joins.", values=MODES),
        Column("to_route", "VARCHAR", "Its route."),
        _amount("pair_transfers", "Transfers between that pair."),
        count("pair_riders", "Different riders who made them."),
    ],
    figures={"Transfers on a working day": "round(sum(transfers) filter (day_type = 'working'))"},
)


def _terminus(end: str, subject: str) -> list[Column]:
    return [
        Column(f"{end}_stop", "VARCHAR", f"Where the bus would {subject}.", required=True),
        Column(f"{end}_name", "VARCHAR", "That stop's name, or else its id.", required=True),
        *position(f"{end}_", "that stop", required=True),
        *_zone(f"{end}_", "that stop"),
    ]


DIRECT_SERVICE_CANDIDATES = Table(
    "direct_service_candidates",
    about="Where a direct bus would save commuters the most time.",
    group="demand",
    period="month",
    row="a corridor from homes to workplaces, in its best window of departure",
    key=("origin_stop", "destination_stop"),
    columns=[
        MONTH,
        Column("rank", "INTEGER", "By saved_minutes_per_week; 1 saves the most.", required=True, low=1),
        *_terminus("origin", "pick up"),
        *_terminus("destination", "set down"),
        Column("straight_m", "INTEGER", "The straight line between them.", required=True, low=0),
        Column("depart_from", "TIME", "When the window opens.", required=True),
        Column("depart_until", "TIME", "When it closes.", required=True),
        count("commuters", "Those who usually leave in it, now transfer or go far round, and would gain."),
        count("transferring", "Those of them who now transfer."),
        _amount("journeys_per_week", "Their journeys to work at that time, in a usual week."),
        _amount("present_minutes", "Their median duration today."),
        share("assumed_share", "Share of them whose duration is unknown, and assumed.", required=True),
        _amount("direct_minutes", "The ride on the direct bus."),
        _amount("saved_minutes", "The mean saving on a journey, after the extra walk."),
        _amount("saved_minutes_per_week", "Rider-minutes saved in a usual week, on the way to work."),
    ],
    figures={"Rider-hours saved a week": "round(sum(saved_minutes_per_week) / 60)"},
)
