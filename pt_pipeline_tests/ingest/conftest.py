import pytest

from pt_pipeline_tests.ingest.agency import Agency


@pytest.fixture
def agency(tmp_path):
    return Agency(tmp_path / "agency [2019]")  # DuckDB takes brackets in a path for a pattern
