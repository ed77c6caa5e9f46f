"""A store with something missing loses nothing more."""

import shutil

import pytest

from pt_pipeline import Project
from pt_pipeline.errors import UsageError
from pt_pipeline_tests.projects import land_rides, new_project, query, update


@pytest.fixture
def root(tmp_path):
    land_rides(new_project(tmp_path), "may.csv", "05-06")
    update(tmp_path)
    (tmp_path / "landing/afc/may.csv").unlink()
    return tmp_path


@pytest.mark.parametrize("lost", [".received/000002.json", ".received"])
def test_rows_are_not_deleted_because_the_record_of_them_is_missing(root, lost):
    path = root / "store/v1" / lost
    kept = path.rename(root / "kept")
    copies = set(root.glob("store/**/*.parquet"))
    land_rides(root, "late.csv", "05-07")
    update(root)
    assert copies <= set(root.glob("store/**/*.parquet"))
    assert query(root, "select count(*) from travel_chains where service_date = '2019-05-06'") == [(24,)]
    assert kept.exists()


def test_a_backup_without_its_key_is_refused_until_the_key_is_back(root, tmp_path_factory):
    restored = tmp_path_factory.mktemp("restored")
    shutil.copy(root / "pipeline.toml", restored)
    shutil.copytree(root / "store/v1", restored / "store/v1")
    with pytest.raises(UsageError, match=r"rider\.key is missing"):
        Project(restored).rider_ids(["1"])
    assert not (restored / "rider.key").exists()

    shutil.copy(root / "rider.key", restored)
    assert Project(restored).rider_ids(["1"]) == Project(root).rider_ids(["1"])
