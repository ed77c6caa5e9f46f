import pytest

from pt_pipeline.chains.linking import link_stages
from pt_pipeline.settings.chains import ChainSettings
from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline.tables.chains import TRANSFER_GAPS, TRAVEL_CHAINS
from pt_pipeline.tables.raw import STOPS
from pt_pipeline_tests.chains.town import STOP_ROWS
from pt_pipeline_tests.support import DAY, keep, load


@pytest.fixture
def link(db):
    """Links rides in the town, and gives the chains as dicts, in order."""
    load(db, STOPS, STOP_ROWS)

    def chains_of(*rides, timezone="UTC", **settings):
        load(db, CALIBRATED_STAGES, rides)
        chains, gaps = link_stages(db, DAY, ChainSettings(**settings), timezone)
        keep(db, TRANSFER_GAPS, gaps)
        return keep(db, TRAVEL_CHAINS, chains).order("rider_id, depart_time").to_arrow_table().to_pylist()

    return chains_of
