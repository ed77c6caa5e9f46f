import pytest

from pt_pipeline.database import connect
from pt_pipeline_tests.model.riders import CITY, SURVEYED, TO_SEGMENTS, answer, load_month, run


@pytest.fixture(scope="package")
def trained():
    with connect(threads=2) as db:
        load_month(db, CITY, map(answer, SURVEYED))
        run(db, *TO_SEGMENTS)
        yield db
