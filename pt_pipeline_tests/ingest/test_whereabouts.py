"""Files that are overwritten, moved, cleared and forgotten."""

from datetime import date
from pathlib import Path

import pytest

from pt_pipeline.orchestration.assets import raw
from pt_pipeline_tests.ingest.agency import RIDES, ride

MAY_6, MAY_7, MAY_8, MAY_9 = (date(2019, 5, day) for day in (6, 7, 8, 9))


def export(*days, stop="A"):
    return RIDES + "".join(ride(1, f"{stop} 08:00:01", day=day) for day in days)


def deliver(agency, content, name="export.csv"):
    path = agency.land(f"afc/{name}", content)
    agency.receive()
    return path


def listed(agency, columns):
    return agency.build(raw.deliveries).rows(f"select {columns} from deliveries order by delivery")


def test_forgetting_bytes_that_were_never_read_harms_no_other_delivery(agency):
    deliver(agency, export(MAY_6))
    path = agency.land("afc/export.csv", export(MAY_7))
    assert "had not been read" in agency.deliveries().forget(path)[0]
    assert "already withdrawn" in agency.deliveries().forget(path)[0]
    assert agency.receive().days() == {MAY_6}


@pytest.mark.parametrize("is_overwritten", [False, True])
def test_a_moved_file_does_not_undo_its_correction(agency, is_overwritten):
    path = deliver(agency, export(MAY_6))
    deliver(agency, export(MAY_6, stop="B"), "fix.csv")
    path.rename(path.with_name("done.csv"))
    if is_overwritten:
        agency.land("afc/export.csv", RIDES)
    assert agency.build().rides() == ["B 08:00 > ? ?"]
    assert listed(agency, "delivery, file")[0] == (1, "done.csv")


def test_a_forgotten_file_stays_so_when_it_is_moved(agency):
    path = deliver(agency, export(MAY_6))
    agency.deliveries().forget(path)
    path.rename(path.with_name("old.csv"))
    agency.deliveries(quiet_seconds=60).receive(agency.db)
    assert not agency.receive().days()


def test_an_older_version_that_is_put_back_is_the_newest(agency):
    for stop in "ABA":
        path = deliver(agency, export(MAY_6, stop=stop))
    assert agency.build().rides() == ["A 08:00 > ? ?"]
    agency.deliveries().forget(path)
    assert agency.build().rides() == ["B 08:00 > ? ?"]


def test_forgetting_a_grown_file_brings_back_the_one_version_that_is_kept(agency):
    days = [MAY_6, MAY_7, MAY_8]
    for nights in (1, 2, 3):
        path = deliver(agency, export(*days[:nights]))
    assert agency.configure('timezone = "UTC"').build().ledger() == {"kept": 3}
    assert len(list(agency.root.glob("store/**/*.parquet"))) == 2
    assert "is back: 2 rows" in agency.deliveries().forget(path)[1]
    assert agency.build().ledger() == {"kept": 2}

    deliver(agency, export(*days, MAY_9))
    assert agency.build().ledger() == {"kept": 4}
    agency.deliveries().forget(path)
    assert "no shorter version is kept" in agency.deliveries().forget(Path("2"))[1]
    assert not agency.receive().days()


@pytest.mark.parametrize("name", ["export.csv", "again.csv"])
def test_a_reading_with_old_settings_shows_until_its_file_lands_again(agency, name):
    agency.configure('[[afc]]\ntimezone = "UTC"')
    deliver(agency, export(MAY_6))
    deliver(agency, export(MAY_7))
    assert listed(agency.configure(""), "has_old_settings") == [(True,), (False,)]
    deliver(agency, export(MAY_6), name)
    assert listed(agency, "has_old_settings") == [(False,), (False,)]
    assert agency.build().rides() == ["A 08:00 > ? ?"] * 2


@pytest.mark.parametrize("is_cleared", [False, True])
def test_a_failed_file_that_has_gone_is_accounted_for_until_it_is_forgotten(agency, is_cleared):
    path = deliver(agency, export(MAY_6).replace("bus", "MTR"))
    if is_cleared:
        path.unlink()
    deliver(agency, export(MAY_7), "next.csv" if is_cleared else "export.csv")
    assert not agency.receive().failures()
    assert agency.build().ledger() == {"kept": 1, "file_failed": 1}
    agency.deliveries().forget(Path("1"))
    assert agency.build().ledger() == {"kept": 1}


@pytest.mark.parametrize(
    "broken",
    [
        "nonsense",
        export(MAY_6).replace("bus", "MTR"),
        export(MAY_6).replace("card_id", "ticket"),
        export(MAY_6).replace("2019-05-06", "06/05/2019"),
        export(MAY_6).encode("utf-16"),
    ],
)
def test_a_failed_file_that_is_mended_leaves_no_trace(agency, broken):
    deliver(agency, broken)
    assert agency.failure()
    deliver(agency, export(MAY_6, MAY_7))
    assert listed(agency, "rows, error") == [(2, None)]


def test_a_failed_file_can_be_mended_under_another_name_and_removed_later(agency):
    path = deliver(agency, export(MAY_6).replace("bus", "MTR"))
    deliver(agency, export(MAY_6), "mended.csv")
    assert agency.failure()
    path.unlink()
    assert listed(agency, "file") == [("mended.csv",)]
