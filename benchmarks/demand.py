"""Scores a project's zone matrix against journeys that are known from elsewhere.

python -m benchmarks.demand PROJECT [RIDES.csv CHAINS.csv]

The first file has `card_id`, `board_time` (20180701050808), `board_stop` and `alight_stop`, and the second
gives each of those rides its `operator_chain`. Cards that the project leaves out are left out of both.
To hide a file's alightings, map `alight_stop` and `alight_time` to `{ sql = "null" }`.
Without the two files, the project is a simulated city, and is scored against its truth.

A journey is in the wrong cell if the matrix would have to move it to equal the truth: that is half the summed
differences between the two, each as shares of its own total.
"""

from pathlib import Path

import click
import numpy as np
import pandas as pd

from pt_pipeline import Project
from pt_pipeline.database import literal
from pt_pipeline.demand.average_day import define_complete_days

SCORES = """
    with true_journeys as (
        select
            min(service_date) as service_date,
            first(board_stop order by tap_time) as origin_stop,
            last(alight_stop order by tap_time) as destination_stop
        from true_rides group by rider_id, chain
    ),
    truth as (
        select
            day_type, origin.zone as origin_zone, destination.zone as destination_zone, weight as true_trips
        from true_journeys
        inner join complete_days using (service_date)
        left join stop_zones as origin on origin.stop_id = origin_stop
        left join stop_zones as destination on destination.stop_id = destination_stop
    ),
    cells as (
        select day_type, origin_zone, destination_zone, ifnull(sum(columns('trips$')), 0)
        from (from truth union all by name from od_matrix)
        group by day_type, origin_zone, destination_zone
    ),
    by_polygon as (
        select day_type, origins.zone as origin, destinations.zone as destination, sum(columns('trips$'))
        from cells
        left join zones as origins on origins.zone = origin_zone
        left join zones as destinations on destinations.zone = destination_zone
        where exists (from zones)
        group by all
    ),
    scoped as (
        select 'all zones' as scope, * from cells
        union all
        select 'polygons, and the rest as one', * from by_polygon
        union all
        select 'polygons only', * from by_polygon where origin is not null and destination is not null
    ),
    shares as (
        select *, trips / sum(trips) over whole - true_trips / sum(true_trips) over whole as excess
        from scoped window whole as (partition by scope, day_type)
    )
    select
        day_type,
        scope,
        count(distinct origin_zone) as origins,
        round(sum(true_trips)) as true_trips,
        round(sum(trips)) as trips,
        round(sum(scaled_trips) / sum(trips), 3) as shared_out,
        round(sum(abs(excess)) / 2, 4) as in_wrong_cell
    from shares group by day_type, scope order by day_type desc, scope
"""


def operators_rides(project: Project, files: tuple[Path, ...]) -> pd.DataFrame:
    rides, chains = (pd.read_csv(file, dtype=str) for file in files)
    rides = rides.merge(chains.drop_duplicates(["card_id", "board_time"]))
    tap_time = pd.to_datetime(rides.board_time, format="%Y%m%d%H%M%S")
    return rides.assign(
        rider_id=np.array(project.rider_ids(rides.card_id), np.uint64),
        chain=rides.operator_chain,
        tap_time=tap_time,
        service_date=(tap_time - pd.Timedelta(str(project.settings.day_starts_at))).dt.date,
    )


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.argument("expected", type=click.Path(exists=True, path_type=Path), nargs=-1)
def main(folder: Path, expected: tuple[Path, ...]) -> None:
    project = Project(folder)
    with project.connect() as db:
        [(month,)] = db.sql("select max(month) from od_matrix").fetchall()
    with project.connect(month) as db:
        define_complete_days(db)
        if expected:
            db.register("operators_rides", operators_rides(project, expected))
            rides = "from operators_rides semi join calibrated_stages using (rider_id)"
        else:
            truth = literal(folder / "truth/rides_*.parquet")
            rides = f"select * replace ((service_date, chain) as chain) from {truth}"
        db.execute(f"create temp view true_rides as {rides}")
        print(db.sql(SCORES))


if __name__ == "__main__":
    main()
