"""Hiding groups of too few riders, so that no subtraction finds them and nothing that is left is false.

A whole is always the true one. What is hidden of it is either nothing or enough riders to be a group.
"""

import math
from collections.abc import Callable
from operator import itemgetter

from duckdb import DuckDBPyConnection

from pt_pipeline.database import literal
from pt_pipeline.report.style import Row
from pt_pipeline.settings.operations import PrivacySettings

ENOUGH_JOURNEYS = 10_000_000
"""Further days would not change the shape of a day, so a large city's are not read."""

GivesAway = Callable[[list[Row]], bool]
"""Whether some groups, taken together, are still only a few riders."""


def first_days(db: DuckDBPyConnection, day_type: str) -> list[str]:
    """As SQL values, the complete days of a type: all of them, or the first that hold enough journeys."""
    days = db.sql(f"""
        select service_date from service_days
        where status = 'complete' and is_working_day = {day_type == "working"}
        qualify sum(chains) over (order by service_date) - chains < {ENOUGH_JOURNEYS}
    """).fetchall()
    return [literal(day) for (day,) in days]


def count_groups(db: DuckDBPyConnection, query: str, privacy: PrivacySettings) -> list[Row]:
    """Count a query's `rows` by every column but `rider_id`. A small group has its ids in `few_riders`.

    A distinct count of a month's riders needs gigabytes. But riders whose ids differ in their last six bits
    are different riders, so one word per group proves most groups large. Only the rest are counted.
    """
    least = privacy.min_group_riders
    group = ", ".join(column for column in db.sql(query).columns if column != "rider_id")
    db.execute(f"""
        create or replace temp table rider_groups as
        select {group}, count(*) as rows,
            bit_count(bit_or(1::ubigint << (rider_id & 63))) >= {least} as is_proven
        from ({query}) group by {group}
    """)
    return db.sql(f"""
        with doubtful as (from rider_groups where not is_proven),
        small as (
            select {group}, list(distinct rider_id) as few_riders
            from ({query}) semi join doubtful using ({group})
            group by {group} having len(few_riders) < {least}
        )
        select {group}, rows, few_riders from rider_groups left join small using ({group}) order by {group}
    """).to_dicts()


def few_riders(privacy: PrivacySettings) -> GivesAway:
    """For the groups of `count_groups`, of which a rider may be in several."""

    def gives_away(groups: list[Row]) -> bool:
        ids = [group["few_riders"] for group in groups]
        return bool(ids) and None not in ids and len(set().union(*ids)) < privacy.min_group_riders

    return gives_away


def few_in(privacy: PrivacySettings, *columns: str) -> GivesAway:
    """For groups that share no rider, and whose `columns` count riders."""
    return lambda groups: any(
        0 < sum(group[column] for group in groups) < privacy.min_group_riders for column in columns
    )


def safe_to_show(groups: list[Row], gives_away: GivesAway, size: str) -> list[Row]:
    """The parts of a whole, less the small ones, and enough of the next smallest to cover for them."""
    hidden = [group for group in groups if gives_away([group])]
    cover = (
        group for group in sorted(groups, key=itemgetter(size)) if group[size] and not gives_away([group])
    )
    while gives_away(hidden) and (group := next(cover, None)):
        hidden.append(group)
    left_out = set(map(id, hidden))
    return [group for group in groups if id(group) not in left_out]


def safe_to_rank(groups: list[Row], gives_away: GivesAway, size: str, privacy: PrivacySettings) -> list[Row]:
    """The same for a ranking or a map, which a large group's absence would falsify: the cover is rounded."""
    exact = set(map(id, safe_to_show(groups, gives_away, size)))
    shown = (
        group if id(group) in exact else group | {size: rounded(group[size], privacy), "is_rounded": True}
        for group in groups
        if not gives_away([group])
    )
    return [group for group in shown if group[size]]


def rounded(count: float, privacy: PrivacySettings) -> int:
    """To a multiple of the smallest group, so that no difference between such figures counts a few riders."""
    return math.floor(count / privacy.min_group_riders + 0.5) * privacy.min_group_riders


def percentage(part: float, whole: int, privacy: PrivacySettings) -> str | None:
    """A share of some riders, or only a limit to it if they or the rest are too few."""
    least = privacy.min_group_riders
    if whole >= least and not any(0 < riders < least for riders in (part, whole - part)):
        return f"{part / whole:.0%}"
    if whole < 2 * least:
        return None
    limit = math.ceil(100 * least / whole)
    return f"under {limit}%" if part < least else f"over {100 - limit}%"
