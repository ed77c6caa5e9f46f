"""Scores a project's links between consecutive rides against chains that are known from elsewhere.

python -m benchmarks.chain_links PROJECT [EXPECTED.csv]

The file has `card_id`, `board_time` (20180701050808) and `operator_chain`. Without one, the project is a
simulated city, and is scored against its truth.
"""

from pathlib import Path

import click
import numpy as np
import pandas as pd

from pt_pipeline import Project
from pt_pipeline.database import literal

SCORES = """
    with rides as (
        select stage.rider_id, stage.tap_time, depart_time, (stage.service_date, expected.chain) as chain
        from calibrated_stages as stage
        asof join travel_chains as found
            on stage.rider_id = found.rider_id
            and stage.service_date = found.service_date
            and coalesce(stage.board_time, stage.alight_time, stage.tap_time) >= found.depart_time
        inner join expected on expected.rider_id = stage.rider_id and expected.tap_time = stage.tap_time
    ),
    pairs as (
        select
            depart_time = lag(depart_time) over own as is_linked,
            chain = lag(chain) over own as is_expected
        from rides
        window own as (partition by rider_id order by tap_time, depart_time)
    )
    select
        count_if(is_linked) as links,
        count_if(is_expected) as expected_links,
        count_if(is_linked and is_expected) as agreed,
        round(2 * agreed / (links + expected_links), 4) as f1
    from pairs
"""


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.argument("expected", type=click.Path(exists=True, path_type=Path), required=False)
def main(folder: Path, expected: Path | None) -> None:
    project = Project(folder)
    with project.connect() as db:
        if expected:
            rides = pd.read_csv(expected, dtype=str).rename(columns={"operator_chain": "chain"})
            rides["rider_id"] = np.array(project.rider_ids(rides.card_id), np.uint64)
            rides["tap_time"] = pd.to_datetime(rides.board_time, format="%Y%m%d%H%M%S")
            db.register("expected", rides)
        else:
            db.execute(f"create temp view expected as from {literal(folder / 'truth/rides_*.parquet')}")
        print(db.sql(SCORES))


if __name__ == "__main__":
    main()
