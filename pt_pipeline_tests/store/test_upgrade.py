"""Opening `store-0.1.0.tar.xz`, which release 0.1.0 made, and whose landing folders were then cleared.

It was sent a stop list, a feed, a fix, a questionnaire, and these fare files:

- `may.csv`: twelve riders to the shop and back on 6 May. It then grew by a ride of card 04A1B2C3 on 7 May.
- `utc.csv`: a ride on 7 May, read with a block whose time zone is UTC.
- `wrong.csv`, which was forgotten, and `notes.csv`, which failed.
- `fix.csv`, last: rider 1 set out from Work.
"""

import itertools
import math
import os
import shutil
import tarfile
from contextlib import suppress
from datetime import date
from pathlib import Path

import pytest

from pt_pipeline import Project
from pt_pipeline.errors import DataError, UsageError
from pt_pipeline.ingest.archive.catalogue import Catalogue
from pt_pipeline.ingest.archive.withdrawal import withdraw
from pt_pipeline.integrity import find_damage
from pt_pipeline.store.partitions import Store
from pt_pipeline.tables.catalogue import TABLES
from pt_pipeline_tests.ingest.agency import Agency
from pt_pipeline_tests.projects import HEADER, land_rides, query, update

LEDGER = "select file, outcome, rows from row_ledger order by all"
RIDES = "select * exclude (trip_id, passengers, traveller, is_transfer) from raw_afc order by all"


def unpack(folder, release="0.1.0"):
    with tarfile.open(Path(__file__).with_name(f"store-{release}.tar.xz")) as archive:
        archive.extractall(folder, filter="fully_trusted")
    (folder / "landing/afc").mkdir(parents=True)
    return folder


@pytest.fixture
def root(tmp_path):
    return unpack(tmp_path / "city")


def received(root):
    """Each delivery in force, with its rows, once the landing folders have been looked at."""
    agency = Agency(root, (root / "pipeline.toml").read_text())
    Project(root)
    return {one.name: one.contents.taken for one in agency.receive().listed() if one.is_in_force}


WHOLE = {
    "stops.csv": 3,
    "utc.csv": 1,
    "fixes.csv": 1,
    "feed.zip": 6,
    "wave.csv": 1,
    "may.csv": 25,
    "fix.csv": 1,
}


def test_its_tables_open_at_once_and_are_built_again_the_same(root):
    ledger, rides = query(root, LEDGER), query(root, RIDES)
    assert len(rides) == 26 and ("may.csv", "superseded", 1) in ledger
    for month in (None, date(2019, 5, 1)):
        with Project(root).connect(month) as db:
            filled = {name for name in TABLES if db.table(name).fetchall()}
        assert {"deliveries", "service_days", "travel_chains", "report"} <= filled
    assert sorted(path.name for path in (root / "store").glob("*/*")) == ["archive", "scratch", "tables"]

    assert "raw_afc.2019-05-06" in update(root)

    assert (query(root, LEDGER), query(root, RIDES)) == (ledger, rides)
    assert query(root, "select count(*) from deliveries where has_old_settings") == [(0,)]
    assert query(root, "select answers from survey") == [({"age": "34", "other card": "#"},)]
    assert Project(root).rider_ids(["04A1B2C3"])[0] in {ride[1] for ride in rides}
    assert find_damage(Store(root), thorough=True) == []


def test_a_grown_file_keeps_its_shorter_version(root):
    assert "is back: 24 rows" in withdraw(Project(root).store, Path("may.csv"))[1]
    assert received(root) == WHOLE | {"may.csv": 24}


@pytest.mark.parametrize("zone", ["Asia/Shanghai", "UTC"], ids=["the project's", "a block's"])
def test_the_old_time_zones_of_its_deliveries_are_known(root, zone):
    (root / "pipeline.toml").write_text((root / "pipeline.toml").read_text().replace(zone, "Asia/Tokyo"))
    ride = "900000000020,metro,2019-05-07 04:00:01,Home,2019-05-07 04:30:00,Work\n"
    (root / "landing/afc/utc_again.csv").write_text(HEADER + "\n" + ride)
    assert received(root) == WHOLE | {"utc_again.csv": 1}
    assert Agency(root, (root / "pipeline.toml").read_text()).build().ledger()["duplicate"] == 1


@pytest.mark.parametrize("seal", [b"", b"\xff" * 64])
def test_a_damaged_seal_does_not_lock_out_the_key(root, seal):
    (root / "store/key.sha256").write_bytes(seal)
    assert received(root) == WHOLE


class Killed(BaseException):
    pass


def upgrade_until(root, changes, monkeypatch):
    """Stop dead, with no cleaning up, after so many changes to the disk. Gives how many were tried."""
    tried = itertools.count()

    def mortal(change):
        def change_or_die(*arguments, **options):
            if next(tried) >= changes:
                raise Killed
            return change(*arguments, **options)

        return change_or_die

    with monkeypatch.context() as patch, suppress(Killed):
        for name in ("rename", "replace", "unlink", "rmdir"):
            patch.setattr(os, name, mortal(getattr(os, name)))
        Project(root)
    return next(tried)


@pytest.mark.parametrize("one_in", [60, pytest.param(4, marks=pytest.mark.services)])
def test_it_can_be_killed_at_any_change_to_the_disk(tmp_path, monkeypatch, one_in):
    def outcome(root):
        store = Project(root).store
        deliveries = [one.but(copy_signature="") for one in Catalogue(store).deliveries()]
        return (
            deliveries,
            sorted(path.relative_to(root) for path in store.tables.rglob("*.*")),
            find_damage(store),
        )

    changes = upgrade_until(unpack(tmp_path / "undisturbed"), math.inf, monkeypatch)
    expected = outcome(tmp_path / "undisturbed")
    assert changes > 100 and expected[2] == []
    for moment in range(3, changes, one_in):
        upgrade_until(unpack(tmp_path / "killed"), moment, monkeypatch)
        assert outcome(tmp_path / "killed") == expected, moment
        shutil.rmtree(tmp_path / "killed")


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_text("")], ids=["removed", "emptied"])
def test_a_lost_manifest_is_written_again_or_named(root, harm, caplog):
    folder = root / "store/v1/.received"
    feeds = (folder / "000005.json").read_bytes()
    for name in ("000005.json", "000009.json"):
        harm(folder / name)
    with pytest.raises(DataError, match=r"000005\.json is missing or damaged"):
        Project(root)

    (folder / "000005.json").write_bytes(feeds)
    assert received(root) == WHOLE
    assert "000009.json was missing or damaged" in caplog.text


def test_a_truncated_copy_waits_for_its_file(root):
    [rows] = root.glob("store/v1/.received/000009-*/*.parquet")
    rows.write_bytes(rows.read_bytes()[:-100])
    with pytest.raises(DataError, match="000009-"):
        Project(root)

    with land_rides(root, "may.csv", "05-06", to="Shop").open("a") as may:
        may.write("04A1B2C3,metro,2019-05-07 09:00:01,Shop,2019-05-07 09:30:00,Home\n")
    assert received(root) == WHOLE


def test_a_restore_that_missed_the_hidden_folder_changes_no_table(root):
    hidden = (root / "store/v1/.received").rename(root / "hidden")
    land_rides(root, "late.csv", "05-08")
    update(root)
    assert len(query(root, RIDES)) == 26

    hidden.rename(root / "store/v1/.received")
    assert received(root) == WHOLE | {"late.csv": 24}


def test_a_restore_without_the_key_or_its_seal_makes_no_new_key(root):
    key = shutil.move(root / "rider.key", root / "elsewhere")
    (root / "store/key.sha256").unlink()
    with pytest.raises(UsageError, match=r"rider\.key is missing"):
        Project(root).rider_ids(["1"])
    shutil.move(key, root / "rider.key")
    assert received(root) == WHOLE
