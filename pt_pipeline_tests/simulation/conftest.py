import pytest

from pt_pipeline_tests.simulation.cities import WEEKEND, simulated


@pytest.fixture(scope="package")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("city")


@pytest.fixture(scope="package")
def city(root):
    with simulated(root, WEEKEND) as db:
        yield db
