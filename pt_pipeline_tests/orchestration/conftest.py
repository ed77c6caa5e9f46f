import shutil

import dagster as dg
import pytest

from pt_pipeline_tests.projects import land_rides, new_project, update


@pytest.fixture
def instance():
    with dg.DagsterInstance.ephemeral() as instance:
        yield instance


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    root = new_project(tmp_path_factory.mktemp("built"))
    land_rides(root, "may.csv", "05-06", "05-07")
    land_rides(root, "june.csv", "06-03")
    update(root)
    return root


@pytest.fixture
def built(built_once, tmp_path):
    """An up-to-date project with two days in May and one in June."""
    root = shutil.copytree(built_once, tmp_path / "project")
    update(root)
    return root
