"""A year of one city's habits. Its true journeys stand in for the chains, so that no file is written."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.commuters.months import Month, cached
from pt_pipeline.database import connect
from pt_pipeline.periods import last_day_of
from pt_pipeline.simulation import Scenario
from pt_pipeline.simulation.city import City
from pt_pipeline.simulation.fleet import Service
from pt_pipeline.simulation.network import degrees
from pt_pipeline.simulation.population import Riders, trait
from pt_pipeline.tables.chains import TRAVEL_CHAINS

MONTHS = 13
CHAINS = """
    select
        service_date,
        rider as rider_id,
        any_value($card_types[kind + 1]) as card_type,
        service_date + to_seconds(min(board)) as depart_time,
        service_date + to_seconds(max(alight)) as arrive_time,
        arg_min(board_stop, stage)::varchar as origin_stop,
        arg_max(alight_stop, stage)::varchar as destination_stop,
        count(*) as stages,
        string_agg(route, '>' order by stage) as routes,
        sum(distance_m) as distance_m,
        true as is_travel
    from rides group by service_date, rider, chain
"""


def unchanged_months(cache: Path, scenario: Scenario) -> Iterator[Month]:
    """The month of the survey, and the twelve that follow it."""
    city = City(scenario)
    for start in pd.date_range(scenario.start, periods=MONTHS, freq="MS").date:
        yield Month(start, cached(cache / f"{scenario.seed}-{start}", partial(_month, city, start)))


def hybrid_month(cache: Path, scenario: Scenario, start: date) -> Month:
    """A month in which a fifth of the commuters have gone from five days a week to two or three."""
    city = City(scenario)
    city.groups = [_turn_hybrid(riders, scenario.random("hybrid")) for riders in city.groups]
    return Month(start, cached(cache / f"{scenario.seed}-{start}-hybrid", partial(_month, city, start)))


def _turn_hybrid(riders: Riders, rng: np.random.Generator) -> Riders:
    regulars = np.flatnonzero(trait("name")[riders.kind] == "regular")
    turning = rng.choice(regulars, trait("is_commuter")[riders.kind].sum() // 5, replace=False)
    days = riders.usual_days.copy()
    days[turning, :5] = rng.random((len(turning), 5)).argsort() < rng.integers(2, 4, (len(turning), 1))
    return replace(riders, usual_days=days)


def _month(city: City, start: date) -> dict[str, pa.Table]:
    scenario, network = city.scenario, city.network
    days = [
        pd.DataFrame(rides).assign(service_date=day)
        for day in pd.date_range(start, last_day_of(start)).date
        for rides in city.rides(Service(scenario, network, day))
    ]
    with connect() as db:
        db.register("rides", pd.concat(days))
        db.execute(f"create table chains ({TRAVEL_CHAINS.definition})")
        db.execute(f"insert into chains by name {CHAINS}", {"card_types": trait("card_type").tolist()})
        chains = db.table("chains").to_arrow_table()
    stops = {"stop_id": np.arange(len(network.stops)).astype(str), **degrees(network.stop_position)}
    tables = {
        "stops": pa.table(stops | {"parent_station": stops["stop_id"]}),
        "truth": pa.table(
            {"rider_id": np.arange(len(city.kind)), "is_commuter": trait("is_commuter")[city.kind]}
        ),
    }
    return Month(start, tables).with_chains(chains).tables
