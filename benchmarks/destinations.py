"""How right journeys' destinations and purposes are, when only boardings are recorded.

    python -m benchmarks.destinations               simulated cities with an entry-only metro
    python -m benchmarks.destinations --data DIR    Hwaseong's rides and stops, with the alightings hidden

Everything goes through `pt-pipeline run`. Parameters were set on simulated seeds below 1000 and on Hwaseong's
cards with even numbers, so seeds from 1000 and the odd cards are scored.
"""

import shutil
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from benchmarks.measuring import COMMAND, time_process
from pt_pipeline import Project
from pt_pipeline.database import literal
from pt_pipeline.folders import create_project
from pt_pipeline.simulation import Scenario, simulate

FIRST_SEED = 1000
HWASEONG_SETTINGS = """
timezone = "Asia/Seoul"
country = "KR"
start_date = 2018-07-01
end_date = 2018-07-31

[[afc]]
files = "rides.csv"

[stops.columns]
stop_id = "이비카드정류장ID"
lat = "WGS84위도"
lon = "WGS84경도"
"""

# The view `truth` has each ride's rider_id and tap_time, with its journey's `destination` and `purpose`.
SIMULATED_TRUTH = """
    create temp view truth as
    select
        rider_id,
        tap_time,
        arg_max(alight_stop, stage) over (partition by service_date, rider_id, chain) as destination,
        case
            when purpose = 'home' then 'home'
            when purpose = 'outing' or kind like '%park%' then 'other'
            when kind = 'student' then 'study'
            else 'work'
        end as purpose
    from {rides} inner join {riders} using (rider_id)
"""

# A journey is judged by its first ride, so two true journeys that were joined into one count as wrong.
SCORED_JOURNEYS = """
    select
        journey.*,
        truth.purpose as true_purpose,
        journey.purpose is not distinct from truth.purpose as is_purpose_right,
        metres_between(found.lat, found.lon, real.lat, real.lon) <= 400 as is_near
    from completed_chains as journey
    inner join calibrated_stages as stage on stage.rider_id = journey.rider_id and board_time = depart_time
    inner join truth on truth.rider_id = stage.rider_id and truth.tap_time = stage.tap_time
    inner join stops as real on real.stop_id = destination
    left join stops as found on found.stop_id = destination_stop
"""

SCORED_RIDES = """
    select
        alight_source as destination_source,
        alight_stop as destination_stop,
        alight_confidence as confidence,
        metres_between(found.lat, found.lon, real.lat, real.lon) <= 400 as is_near
    from calibrated_stages
    inner join truth using (rider_id, tap_time)
    inner join stops as real on real.stop_id = own_alighting
    left join stops as found on found.stop_id = alight_stop
"""


def print_scores(title: str, scored: pd.DataFrame) -> None:
    """Only what was not recorded is judged."""
    scored = scored[scored.destination_source != "recorded"]
    found = scored[scored.destination_stop.notna()]
    print(f"{title}: {len(scored):,}")
    print(f"  {'':24}{'found':>8}{'within 400 m':>14}{'confidence':>12}")
    bands = pd.cut(found.confidence, [0, 0.5, 0.7, 0.9, 1])
    parts = [
        ("all", found),
        *found.groupby("destination_source"),
        *((f"confidence {band}", part) for band, part in found.groupby(bands, observed=True)),
    ]
    for label, part in parts:
        near = part.is_near.fillna(False).mean()
        print(f"  {label:24}{len(part) / len(scored):8.1%}{near:14.1%}{part.confidence.mean():12.1%}")
    if "true_purpose" in scored and scored.true_purpose.notna().any():
        right, of_given = (
            scored.is_purpose_right.mean(),
            scored.is_purpose_right[scored.purpose.notna()].mean(),
        )
        print(f"  purpose right for {right:.1%} of all, and {of_given:.1%} of those that have one")


def simulated_journeys(db: DuckDBPyConnection, root: Path) -> pd.DataFrame:
    rides, riders = (literal(root / "truth" / name) for name in ("rides_*.parquet", "riders.parquet"))
    db.execute(SIMULATED_TRUTH.format(rides=rides, riders=riders))
    return db.sql(SCORED_JOURNEYS).df()


def score_cities(folder: Path, seeds: range, riders: int, next_stop_share: float) -> None:
    cities = []
    for seed in seeds:
        root = folder / f"{seed} {next_stop_share}"
        only_boardings = {"records": "tap_on", "exits": False, "next_stop_share": next_stop_share}
        simulate(root, Scenario(riders, 30, date(2019, 6, 1), seed, survey_size=0, **only_boardings))
        time_process(*COMMAND, "run", "--project", root)
        with Project(root).connect() as db:
            cities.append(simulated_journeys(db, root))
    print_scores(
        f"Simulated journeys, with walks to the next stop at {next_stop_share:.0%} of ends", pd.concat(cities)
    )


def land_hwaseong(root: Path, data: Path, shows_even_cards: bool) -> pd.DataFrame:
    """Gives every ride as it was before its alighting was hidden."""
    create_project(root)
    (root / "pipeline.toml").write_text(HWASEONG_SETTINGS, encoding="utf-8")
    shutil.copyfile(data / "stops.csv", root / "landing/network/stops.csv")
    rides = pd.read_csv(data / "rides.csv", dtype=str)
    rides["mode"] = rides.mode_code.str.startswith("2").map({True: "rail", False: "bus"})
    rides["is_odd"] = rides.card_id.astype(int) % 2 == 1
    landed = rides.drop(columns=["user_type", "mode_code", "is_odd"])
    landed.loc[rides.is_odd | (not shows_even_cards), ["alight_time", "alight_stop"]] = None
    landed.to_csv(root / "landing/afc/rides.csv", index=False)

    rides = rides.merge(pd.read_csv(data / "expected_chains.csv", dtype=str), on=["card_id", "board_time"])
    rides["rider_id"] = np.array(Project(root).rider_ids(rides.card_id), np.uint64)
    rides["tap_time"] = pd.to_datetime(rides.board_time, format="%Y%m%d%H%M%S")
    return rides


def print_hwaseong(db: DuckDBPyConnection, rides: pd.DataFrame) -> None:
    db.register("whole_rides", rides)
    db.execute("""
        create or replace temp view truth as
        select
            rider_id,
            tap_time,
            alight_stop as own_alighting,
            arg_max_null(alight_stop, tap_time) over (partition by rider_id, operator_chain) as destination,
            null as purpose
        from whole_rides
    """)
    print_scores("Journeys on complete days, with a true destination", db.sql(SCORED_JOURNEYS).df())
    print_scores("Rides with a true alighting stop, from their own day", db.sql(SCORED_RIDES).df())


def score_hwaseong(folder: Path, data: Path) -> None:
    for title, shows_even_cards in (("every alighting hidden", False), ("the even cards' recorded", True)):
        rides = land_hwaseong(folder / title, data, shows_even_cards)
        time_process(*COMMAND, "run", "--project", folder / title)
        print(f"Hwaseong's odd cards, with {title}")
        with Project(folder / title).connect() as db:
            print_hwaseong(db, rides[rides.is_odd])


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--cities", default=2, show_default=True)
@click.option("--riders", default=1500, show_default=True)
def main(data: Path | None, cities: int, riders: int) -> None:
    with TemporaryDirectory() as name:
        if data:
            score_hwaseong(Path(name), data)
        else:
            for next_stop_share in (Scenario().next_stop_share, 0):
                score_cities(Path(name), range(FIRST_SEED, FIRST_SEED + cities), riders, next_stop_share)


if __name__ == "__main__":
    main()
