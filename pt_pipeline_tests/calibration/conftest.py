import pytest

from pt_pipeline_tests.calibration.town import Town


@pytest.fixture
def town(db):
    return Town(db)
