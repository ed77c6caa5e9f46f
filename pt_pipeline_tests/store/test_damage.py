"""A store with a file missing or damaged says which, and loses nothing more."""

import re
import shutil
from pathlib import Path

import pytest

from pt_pipeline import Project
from pt_pipeline.errors import DataError, UsageError
from pt_pipeline.ingest.archive.withdrawal import withdraw
from pt_pipeline.integrity import find_damage
from pt_pipeline.orchestration.plan.pipeline import RECEIVING
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.store.partitions import Store
from pt_pipeline.store.warehouse import prepare_store
from pt_pipeline_tests.ingest.agency import RIDES, Agency, ride
from pt_pipeline_tests.projects import land_rides, new_project, pt_pipeline, query, results, update


def overwrite_eight_bytes(path):
    content = path.read_bytes()
    middle = len(content) // 2
    replace(path, content[:middle] + bytes(byte ^ 1 for byte in content[middle:][:8]) + content[middle + 8 :])


def replace(path, content):
    path.unlink(missing_ok=True)
    path.write_bytes(content)


HARMS = {
    "removed": Path.unlink,
    "emptied": lambda path: replace(path, b""),
    "corrupted": overwrite_eight_bytes,
}
ARCHIVE = [
    "key_seal.json",
    "catalogue.json",
    *(f"deliveries/00000{n}/*.{kind}" for n in (2, 3) for kind in ("json", "parquet")),
]


@pytest.fixture
def agency(tmp_path):
    """One file that has grown and one that has not, both cleared away."""
    agency = Agency(tmp_path)
    agency.land("afc/a.csv", RIDES + ride(1, "A 08:00"))
    agency.receive()
    agency.land("afc/a.csv", RIDES + ride(1, "A 08:00") + ride(2, "B 09:00"))
    agency.receive()
    agency.land("afc/b.csv", RIDES + ride(3, "C 10:00"))
    agency.receive()
    (tmp_path / "landing").rename(tmp_path / "cleared")
    return agency


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("pattern", ARCHIVE)
def test_each_file_of_the_archive_is_named_and_costs_no_other_its_rows(agency, pattern, harm):
    store = Store(agency.root)
    [path] = store.archive.glob(pattern)
    content, other_rows = path.read_bytes(), set(store.archive.rglob("*.parquet")) - {path}
    HARMS[harm](path)
    assert [damage.path for damage in find_damage(store)] == [path]

    agency.land("afc/new.csv", RIDES + ride(4, "D 11:00"))
    if path.suffix == ".parquet":
        with pytest.raises(DataError, match=re.escape(str(path.relative_to(agency.root)))):
            agency.receive()
    else:
        assert agency.build().ledger() == {"kept": 4}
        assert find_damage(store) == []
    assert all(rows.exists() for rows in other_rows)

    shutil.rmtree(agency.root / "landing")
    replace(path, content)
    assert agency.build().ledger() == {"kept": 4}
    assert find_damage(store, thorough=True) == []


def test_a_damaged_copy_is_read_again_from_its_file_under_any_name(agency):
    [path] = Store(agency.root).archive.glob(ARCHIVE[3])
    replace(path, path.read_bytes()[:-20])
    agency.land("afc/found.csv", (agency.root / "cleared/afc/a.csv").read_bytes())
    assert agency.build().ledger() == {"kept": 3}
    assert find_damage(Store(agency.root), thorough=True) == []


def test_a_damaged_copy_can_be_given_up(agency):
    [path] = Store(agency.root).archive.glob(ARCHIVE[3])
    overwrite_eight_bytes(path)
    agency.forget("2")
    assert agency.build().rides() == ["C 10:00 > ? ?"]


def test_rows_that_nothing_describes_are_kept_and_stop_the_run(agency):
    archive = Store(agency.root).archive
    for name in ("catalogue.json", "deliveries/000003/delivery.json"):
        (archive / name).unlink()
    agency.land("afc/new.csv", RIDES + ride(4, "D 11:00"))
    with pytest.raises(DataError, match=r"000003/delivery\.json is missing"):
        agency.receive()
    assert len(list(archive.rglob("*.parquet"))) == 3


@pytest.fixture(scope="module")
def built_once(tmp_path_factory):
    root = new_project(tmp_path_factory.mktemp("built"))
    land_rides(root, "may.csv", "05-06")
    (root / "landing/survey/wave.csv").write_text(
        "card_id,is_commuter,survey_date\n900000000001,y,2019-05-20\n"
    )
    prepare_store(Project(root).store)
    update(root)
    shutil.rmtree(root / "landing")
    update(root)
    return root


@pytest.fixture
def root(built_once, tmp_path):
    """A built project whose landing folders are cleared."""
    return shutil.copytree(built_once, tmp_path / "project")


@pytest.mark.parametrize("harm", HARMS)
def test_each_file_of_a_table_is_named(root, harm):
    store = Project(root).store
    for path in sorted(path for path in store.tables.rglob("*.*") if "stop" in str(path.relative_to(root))):
        content = path.read_bytes()
        HARMS[harm](path)
        assert [damage.path for damage in find_damage(store)] == [path]
        replace(path, content)
    assert find_damage(store, thorough=True) == []


@pytest.mark.parametrize("lost", ["archive", "archive/deliveries/000002"])
@pytest.mark.services
def test_no_table_is_changed_while_the_archive_lacks_its_rows(root, lost):
    before, store = results(root), Store(root)
    kept = (store.folder / lost).rename(root / "kept")
    (root / "landing/afc").mkdir(parents=True)
    land_rides(root, "late.csv", "05-07")

    update(root)

    planner = Planner(Project(root))
    [receiving] = planner.tasks([RECEIVING])
    assert f"store/v1/{lost}" in planner.failure(receiving).reason
    assert results(root) == before

    shutil.copytree(kept, store.folder / lost, dirs_exist_ok=True)
    update(root)
    assert query(root, "select count(*) from travel_chains") == [(48,)]


@pytest.mark.services
def test_the_commands_name_what_is_damaged_and_a_run_repairs_it(root):
    assert "matches its checksum" in pt_pipeline("verify", "--project", root)
    names = [
        "tables/travel_chains/service_date=2019-05-06/data.parquet",
        "archive/deliveries/000002/delivery.json",
    ]
    for name in names:
        overwrite_eight_bytes(root / "store/v1" / name)

    for command, status in (("verify", 1), ("run", 0)):
        printed = pt_pipeline(command, "--project", root, status=status)
        assert all(f"store/v1/{name} is damaged" in printed for name in names)
    assert find_damage(Store(root), thorough=True) == []


@pytest.mark.services
def test_the_documented_backup_gives_the_same_tables(root, tmp_path):
    page = (Path(__file__).parents[2] / "docs/operations.md").read_text(encoding="utf-8")
    restored = tmp_path / "restored"
    restored.mkdir()
    for name in re.findall(r"^\| `(\S+)` \|.*\| Yes\b", page, re.MULTILINE):
        (shutil.copytree if name.endswith("/") else shutil.copy)(root / name, restored / name)
    assert not (restored / "store/v1/tables").exists()

    update(restored)
    assert results(restored) == results(root)
    assert query(restored, "from deliveries order by all") == query(root, "from deliveries order by all")


@pytest.mark.parametrize("kept", ["archive", "archive/deliveries", "tables"])
def test_a_store_without_its_key_is_refused_until_the_key_is_back(root, tmp_path, kept):
    restored = new_project(tmp_path / "restored")
    shutil.copytree(root / "store/v1" / kept, restored / "store/v1" / kept)
    with pytest.raises(UsageError, match=r"rider\.key is missing"):
        Project(restored).rider_ids(["1"])
    assert not (restored / "rider.key").exists()

    shutil.copy(root / "rider.key", restored)
    assert Project(restored).rider_ids(["1"]) == Project(root).rider_ids(["1"])


def test_the_copies_know_their_key_without_the_seal(root):
    (root / "store/v1/archive/key_seal.json").unlink()
    (root / "rider.key").write_text("another")
    with pytest.raises(UsageError, match="not the key"):
        withdraw(Store(root), Path("2"))
