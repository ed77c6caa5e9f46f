"""Scores a built simulated city's loads and commutes against its truth.

python -m benchmarks.service PROJECT
"""

from pathlib import Path

import click

from pt_pipeline import Project
from pt_pipeline.database import literal

TRUTH = """
    create temp view true_rides as
    select *, count(distinct service_date) over (partition by month) as days
    from {rides} inner join service_days using (service_date)
    where status = 'complete' and is_working_day;

    create temp view true_commutes as
    with journeys as (
        select
            month, rider_id, count(*) - 1 as transfers, sum(distance_m) as distance_m,
            minutes_between(min(board_time), max(alight_time)) as minutes
        from {rides} inner join service_days using (service_date)
        where status = 'complete' and purpose = 'anchor'
        group by month, rider_id, service_date, chain
        qualify chain = min(chain) over (partition by rider_id, service_date)
    )
    select month, rider_id, kind, is_commuter, median(columns('^(transfers|distance_m|minutes)$'))
    from journeys inner join {riders} using (rider_id)
    group by month, rider_id, kind, is_commuter;
"""
# The simulator's routes have one pattern each way, and a loop ends at the stop where it begins.
LINK_LOADS = """
    with links as (
        from route_stops
        qualify sequence = min(sequence) over (partition by route_id, direction, stop_id)
    ),
    truth as (
        select month, ride.route_id, ride.direction, link.sequence, sum(1 / days) as true_load
        from true_rides as ride
        join links as boarding using (route_id, direction)
        join links as alighting using (route_id, direction)
        join links as link using (route_id, direction)
        where mode = 'bus' and boarding.stop_id = board_stop and alighting.stop_id = alight_stop
            and if(
                boarding.sequence < alighting.sequence,
                link.sequence >= boarding.sequence and link.sequence < alighting.sequence,
                link.sequence >= boarding.sequence or link.sequence < alighting.sequence
            )
        group by all
    ),
    found as (
        select month, route_id, direction, sequence, sum(load) as load
        from route_loads where mode = 'bus' and day_type = 'working' group by all
    )
    select
        month,
        round(sum(load)) as bus_link_load,
        round(sum(true_load)) as truly,
        round(100 * (sum(load) / sum(true_load) - 1), 2) as error_in_total_pct,
        round(100 * sum(abs(ifnull(load, 0) - ifnull(true_load, 0))) / sum(true_load), 2) as error_by_link_pct
    from found full join truth using (month, route_id, direction, sequence)
    group by month order by month
"""
MARGINS = """
    with loads as (
        select
            month, sum(boardings - continuing_boardings) as first_boardings,
            sum(boardings - alightings) as left_aboard, min(load) as least_load,
            max(load) filter (next_stop is null) as most_at_an_end
        from route_loads where day_type = 'working' group by month
    ),
    truth as (select month, sum(1 / days) as true_rides from true_rides group by month)
    select month, round(columns(* exclude month), 3) from loads join truth using (month) order by month
"""
COMMUTES = """
    with truth as (
        select
            month, avg((transfers >= 1)::int) as transfer_share, median(minutes) as minutes,
            median(distance_m) as distance_m
        from true_commutes where is_commuter group by month
    )
    select
        month,
        round(100 * city.transfer_share, 1) as transfer_pct,
        round(100 * truth.transfer_share, 1) as true_pct,
        median_minutes,
        round(minutes, 1) as true_minutes,
        round(with_minutes / with_journeys, 3) as share_with_minutes,
        round(estimated_share, 3) as estimated_share,
        median_distance_m,
        round(distance_m) as true_m
    from zone_commuting as city join truth using (month) where scope = 'city' order by month
"""
BY_RIDER = """
    select
        if(estimated_share is null, 'none', if(estimated_share < 0.5, 'timed', 'estimated')) as duration,
        count(*) as commuters,
        round(median(found.minutes), 1) as median_minutes,
        round(median(truth.minutes), 1) as true_minutes,
        round(100 * median(abs(found.minutes / truth.minutes - 1)), 1) as median_error_pct
    from commutes as found join true_commutes as truth using (month, rider_id)
    group by duration order by duration
"""
PATTERNS = """
    pivot (select kind, pattern from commutes join {riders} using (rider_id))
    on pattern in ('full_week', 'hybrid', 'shift', 'one_way') order by kind
"""


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def main(folder: Path) -> None:
    files = {
        "rides": literal(folder / "truth/rides_*.parquet"),
        "riders": literal(folder / "truth/riders.parquet"),
    }
    with Project(folder).connect() as db:
        db.execute(TRUTH.format(**files))
        for query in (LINK_LOADS, MARGINS, COMMUTES, BY_RIDER, PATTERNS.format(**files)):
            db.sql(query).show(max_width=200)


if __name__ == "__main__":
    main()
