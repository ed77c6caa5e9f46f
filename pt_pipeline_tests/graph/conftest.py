from datetime import date
from types import SimpleNamespace

import pytest

from pt_pipeline.graph.building import build_graphs
from pt_pipeline.orchestration.assets.graph import travel_graphs
from pt_pipeline.settings.graph import GraphSettings, IndicatorSettings
from pt_pipeline.tables.calibration import SHARED_NUMBERS
from pt_pipeline.tables.chains import SERVICE_DAYS, TRAVEL_CHAINS
from pt_pipeline.tables.raw import STOPS
from pt_pipeline_tests.chains.town import STOP_ROWS
from pt_pipeline_tests.graph.diaries import MAY, WEEKDAYS
from pt_pipeline_tests.support import MONTH, keep, load


@pytest.fixture
def build(db):
    """Builds May's graphs from chains, and gives each table as dicts, in order."""

    def tables_of(chains, complete=MAY, stops=STOP_ROWS, no_service=(), shared=(), **settings):
        days = [
            {
                "month": MONTH,
                "service_date": date(2019, 5, day),
                "is_working_day": day in WEEKDAYS,
                "status": "complete" if day in complete else "no_service" if day in no_service else "partial",
            }
            for day in MAY
        ]
        load(db, SERVICE_DAYS, days)
        load(db, STOPS, stops)
        load(db, TRAVEL_CHAINS, chains)
        load(db, SHARED_NUMBERS, shared)
        built = build_graphs(db, MONTH, GraphSettings(**settings), IndicatorSettings())
        return SimpleNamespace(
            **{
                table.name.removeprefix("graph_"): keep(db, table, rows)
                .order("all")
                .to_arrow_table()
                .to_pylist()
                for table, rows in zip(travel_graphs.writes, built, strict=True)
            }
        )

    return tables_of


@pytest.fixture
def rider(build):
    """The indicators of the one rider whose chains are given."""

    def indicators_of(chains, **options):
        [row] = build(chains, **options).indicators
        return SimpleNamespace(**row)

    return indicators_of
