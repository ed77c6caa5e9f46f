"""The network over time: which feeds and lists are in force when, and their stops and routes merged."""

from datetime import date, timedelta
from itertools import product
from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import run_sql
from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.ingest.parse.layouts import PATTERN_DETAILS, ROUTE_LIST, STOP_LIST
from pt_pipeline.ingest.raw.rows import bind, placed, with_resent

SQL = Path(__file__).parent
_PATTERN = ["route_id", "route_name", "direction", "stop_ids", *PATTERN_DETAILS]
_STOP = [*STOP_LIST.columns, "entrance_ids", "transfers_to"]


def merge_stops(db: DuckDBPyConnection, deliveries: Deliveries) -> DuckDBPyRelation:
    judge_network(db, deliveries)
    return run_sql(db, SQL / "stops.sql")


def merge_route_stops(
    db: DuckDBPyConnection, deliveries: Deliveries
) -> tuple[DuckDBPyRelation, DuckDBPyRelation]:
    """The patterns' stops in order, and the patterns themselves."""
    judge_network(db, deliveries)
    return run_sql(db, SQL / "route_stops.sql"), db.table("numbered_patterns")


def judge_network(db: DuckDBPyConnection, deliveries: Deliveries) -> None:
    """Make `judged_stops` and `judged_route_stops`, whose rows have an outcome, and `editions`."""
    feeds, stop_lists, route_lists = (
        [delivery for delivery in deliveries.in_force("network") if delivery.contents.layout == layout]
        for layout in ("gtfs", "stops", "route_stops")
    )
    bind(db, "feed_stops", deliveries, feeds, _STOP, where="stop_id is not null")
    bind(db, "feed_patterns", deliveries, feeds, _PATTERN, where="stop_ids is not null")
    bind(db, "stop_lists", deliveries, stop_lists, STOP_LIST.columns)
    bind(db, "route_lists", deliveries, route_lists, ROUTE_LIST.columns)
    # A route's order is delivered, and corrected, as a whole.
    whole_routes = f"""(
        select * replace (max(place) over route as place),
            sum(hash(sequence, stop_id)) over route as whole_order
        from {placed("route_lists", "route_lists")}
        window route as (partition by delivery, route_id, direction)
    )"""
    db.execute(f"""
        create temp view listed_stops as
        from {with_resent(placed("stop_lists", "stop_lists"), "stop_id", STOP_LIST.columns)};
        create temp view listed_route_stops as
        from {with_resent(whole_routes, "(route_id, direction)", [*ROUTE_LIST.columns, "whole_order"])};
    """)
    run_sql(db, SQL / "judged_network.sql")

    db.execute("""
        create or replace temp table editions
            (valid_from date, valid_to date, delivery int, rank int, is_corrected boolean, label varchar)
    """)
    first_sent = {feed.digest: feed for feed in reversed(feeds)}
    lines = _lines(db, [feed for feed in feeds if feed.overwrites or feed is first_sent[feed.digest]])
    labels = _labels(lines)
    editions = _editions([[feed for feed in line if not _is_corrected(feed, line)] for line in lines])
    for (first, in_force), following in zip(editions.items(), [*list(editions)[1:], None], strict=True):
        last = following - timedelta(days=1) if following else None
        corrected = [
            feed
            for line, current in product(lines, in_force)
            for feed in line
            if current in line and _is_corrected(feed, [current])
        ]
        # Where two have the same stop, the later in this list is believed.
        numbers = [delivery.number for delivery in corrected + in_force + stop_lists + route_lists]
        db.execute(
            "insert into editions select $1, $2, delivery, rank, rank <= $4, ($5::varchar[])[rank] "
            "from (select unnest($3::int[]) as delivery, generate_subscripts($3::int[], 1) as rank)",
            [first, last, numbers, len(corrected), [labels.get(number) for number in numbers]],
        )
    run_sql(db, SQL / "clashing_stops.sql")


def _lines(db: DuckDBPyConnection, feeds: list[Delivery]) -> list[list[Delivery]]:
    """The feeds of each network, in order of their first days."""
    lines: list[list[Delivery]] = []
    for feed in sorted(feeds, key=lambda feed: (_start(feed), feed.number)):
        if line := next((line for line in lines if _succeeds(db, feed, line[-1])), None):
            line.append(feed)
        else:
            lines.append([feed])
    return lines


def _is_corrected(feed: Delivery, others: list[Delivery]) -> bool:
    """Whether a later delivery starts on the same day, or starts earlier and covers all of its days.

    Of feeds that landed together and end on one day, nothing says that the earlier starter is the newer.
    """
    return any(
        _start(other) == _start(feed)
        or (_start(other) < _start(feed) and (_end(other), other.batch) > (_end(feed), feed.batch))
        for other in others
        if other.number > feed.number
    )


def _editions(lines: list[list[Delivery]]) -> dict[date | None, list[Delivery]]:
    """The feeds in force from each date on. An operator's first feed also stands for the days before it."""

    def in_force(day: date) -> list[Delivery]:
        current = [next((feed for feed in reversed(line) if _start(feed) <= day), line[0]) for line in lines]
        return sorted(
            current, key=lambda feed: (_start(feed) <= max(day, earliest), _start(feed), feed.number)
        )

    earliest = min((_start(line[0]) for line in lines), default=date.min)
    changes = sorted({_start(feed) for line in lines for feed in line[1:]})
    return {None: in_force(date.min)} | {day: in_force(day) for day in changes}


def _start(feed: Delivery) -> date:
    return feed.contents.starts or date.min


def _end(feed: Delivery) -> date:
    return feed.contents.ends or date.max


def _succeeds(db: DuckDBPyConnection, feed: Delivery, earlier: Delivery) -> bool:
    """Whether two feeds are editions of one network.

    An operator may publish its buses and trains apart, and two operators may serve the same stops.
    """
    shares = run_sql(db, SQL / "feed_likeness.sql", one=feed.number, other=earlier.number)
    [(ids, places, calls)] = shares.fetchall()
    agencies = [set((one.contents.operator or "").split(", ")) for one in (feed, earlier)]
    is_same_agency = bool(agencies[0] & agencies[1])
    if feed.name == earlier.name and is_same_agency and ids >= 0.5:  # it may correct the positions
        return True
    return places >= 0.5 and (calls >= 0.5 or (is_same_agency and _start(feed) != _start(earlier)))


def _labels(lines: list[list[Delivery]]) -> dict[int, str]:
    """What each feed's network is called, by delivery: the name of the first of its feeds to arrive."""
    labels: dict[int, str] = {}
    for line in lines:
        first = min(line, key=lambda feed: feed.number)
        name = first.name.removesuffix(".zip")
        label = f"{name}-{first.number}" if name in labels.values() else name
        labels |= {feed.number: label for feed in line}
    return labels
