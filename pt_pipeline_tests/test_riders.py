import hashlib

import pytest

from pt_pipeline import Project
from pt_pipeline.errors import UsageError
from pt_pipeline.folders import create_project
from pt_pipeline.ingest.archive.key import KEY_FILE, project_key


@pytest.fixture
def project(tmp_path):
    create_project(tmp_path)
    return Project(tmp_path)


def test_a_rider_id_is_the_start_of_the_keyed_sha256(project):
    cards = ["0012", "12", "卡9", "0012"]
    key = project_key(project.root)
    expected = [int(hashlib.sha256((key + card).encode()).hexdigest()[:16], 16) for card in cards]
    assert project.rider_ids(cards) == expected
    assert project.rider_ids([]) == []


def test_only_its_owner_can_read_the_key(project):
    project_key(project.root)
    assert (project.root / KEY_FILE).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("change", [lambda key: key.write_text("another"), lambda key: key.unlink()])
def test_a_store_refuses_any_key_but_its_own(project, change):
    project_key(project.root)
    change(project.root / KEY_FILE)
    with pytest.raises(UsageError, match="not the key that this store was built with"):
        project.rider_ids(["1"])


@pytest.mark.parametrize("cards", [[12], "0012"])
def test_card_numbers_must_be_a_list_of_text(project, cards):
    with pytest.raises(TypeError):
        project.rider_ids(cards)
