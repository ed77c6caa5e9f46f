import pytest
from hypothesis import HealthCheck, settings

from pt_pipeline.database import connect

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def db():
    with connect(threads=2) as connection:
        yield connection
