"""Files that are overwritten, moved, cleared and forgotten."""

import os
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
    assert "had not been read" in agency.forget(path)[0]
    assert "already withdrawn" in agency.forget(path)[0]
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
    agency.forget(path)
    path.rename(path.with_name("old.csv"))
    agency.deliveries(quiet_seconds=60).receive(agency.db)
    assert not agency.receive().days()


def test_an_older_version_that_is_put_back_is_the_newest(agency):
    for stop in "ABA":
        path = deliver(agency, export(MAY_6, stop=stop))
    assert agency.build().rides() == ["A 08:00 > ? ?"]
    agency.forget(path)
    assert agency.build().rides() == ["B 08:00 > ? ?"]


def test_forgetting_a_grown_file_brings_back_each_shorter_version_in_turn(agency):
    days = [MAY_6, MAY_7, MAY_8]
    for nights in (1, 2, 3):
        path = deliver(agency, export(*days[:nights]))
    assert agency.configure('timezone = "UTC"').build().ledger() == {"kept": 3}
    assert len(list(agency.root.glob("store/**/*.parquet"))) == 1
    assert "is back: 2 rows" in agency.forget(path)[1]
    assert agency.build().ledger() == {"kept": 2}

    deliver(agency, export(*days, MAY_9))
    assert agency.build().ledger() == {"kept": 4}
    agency.forget(path)
    assert "is back: 1 rows" in agency.forget("2")[1]
    assert agency.receive().days() == {MAY_6}


def test_the_bytes_of_a_forgotten_file_that_had_gone_are_a_new_delivery(agency):
    deliver(agency, export(MAY_6)).unlink()
    agency.forget("export.csv")
    deliver(agency, export(MAY_6), "again.csv")
    assert agency.deliveries().days() == {MAY_6}


def test_a_forgotten_file_that_is_still_there_is_named(agency):
    agency.forget(deliver(agency, export(MAY_6)))
    assert agency.receive().withdrawn_files() == ["landing/afc/export.csv"]


CARD_LAST = "board_time,board_stop,card_id\n2019-05-06 08:00,Mill,40001111\n2019-05-06 09:00,Mill,40002222\n"


@pytest.mark.parametrize("fate", ["renamed", "left", "exported again"])
def test_a_file_that_is_cut_inside_a_card_number_makes_no_rider(agency, fate):
    half = deliver(agency, CARD_LAST[:-4], "may.csv.copy.csv")
    assert agency.build().ledger() == {"kept": 1, "malformed_row": 1}
    if fate != "left":
        half.unlink()
    deliver(agency, CARD_LAST.replace("\n", "\r\n") if fate == "exported again" else CARD_LAST, "may.csv")
    riders = {agency.rider_id("40001111"), agency.rider_id("40002222")}
    assert sorted(agency.build().rows("select rider_id from raw_afc")) == [
        (rider,) for rider in sorted(riders)
    ]


def test_a_whole_last_line_needs_no_line_end(agency):
    deliver(agency, CARD_LAST.strip())
    assert agency.build().ledger() == {"kept": 2}


@pytest.mark.parametrize("rows", [2, 200], ids=["shorter than a head", "longer"])
def test_a_cut_file_that_is_completed_and_renamed_is_one_delivery(agency, rows):
    whole = "board_time,card_id\n" + "".join(
        f"2019-05-06 08:00:01,{7 ** (n % 9) + 1000 * n}\n" for n in range(rows)
    )
    deliver(agency, whole[:-2], "half.csv").unlink()
    deliver(agency, whole, "whole.csv")
    assert agency.build().ledger() == {"kept": rows}


@pytest.mark.parametrize("name", ["export.csv", "again.csv"])
def test_a_reading_with_old_settings_shows_until_its_file_lands_again(agency, name):
    agency.configure('[[afc]]\ntimezone = "UTC"')
    deliver(agency, export(MAY_6))
    deliver(agency, export(MAY_7))
    assert listed(agency.configure(""), "has_old_settings") == [(True,), (False,)]
    deliver(agency, export(MAY_6), name)
    assert set(listed(agency, "has_old_settings")) == {(False,)}
    assert agency.build().rides() == ["A 08:00 > ? ?"] * 2


@pytest.mark.parametrize(
    ("wrong", "offset"),
    [
        ('[[afc]]\ntimezone = "UTC"', ""),
        ('timezone = "UTC"', "+08:00"),
        ('[[afc]]\ntime_format = "%Y-%d-%m %H:%M:%S"', ""),
        ('[[afc]]\ncolumns.card_id = "route_id"', ""),
    ],
    ids=["the block's zone", "the project's zone", "day and month", "the card column"],
)
def test_a_fresh_export_replaces_what_old_settings_made_of_a_cleared_file(agency, wrong, offset):
    rows = [ride(card, f"{stop} 08:0{card}:01{offset}") for card, stop in enumerate("ABCD")]
    deliver(agency.configure(wrong), RIDES + "".join(rows[:3])).unlink()
    agency.receive()

    deliver(agency.configure(""), RIDES + "".join(reversed(rows)), "fresh.csv")

    assert agency.build().rides() == [f"{stop} 08:0{card} > ? ?" for card, stop in enumerate("ABCD")]
    assert agency.ledger() == {"kept": 4, "duplicate": 3}
    assert listed(agency, "has_old_settings") == [(False,), (False,)]


def test_mended_rows_keep_their_place_and_outlast_the_fresh_export(agency):
    deliver(agency.configure('[[afc]]\ntimezone = "UTC"'), export(MAY_6, MAY_7), "may.csv").unlink()
    deliver(agency, export(MAY_6, stop="B"), "fix.csv")
    fresh = deliver(agency.configure(""), export(MAY_7, MAY_6), "fresh.csv")
    assert agency.build().rides() == ["B 08:00 > ? ?", "A 08:00 > ? ?"]
    agency.forget(fresh)
    assert agency.build().rides() == ["B 08:00 > ? ?", "A 08:00 > ? ?"]


def test_a_misread_row_that_was_corrected_stays_one_ride(agency):
    for stop in "AB":
        deliver(agency.configure('[[afc]]\ntimezone = "UTC"'), export(MAY_6, stop=stop))
    assert agency.configure("").build().rides() == ["B 08:00 > ? ?"]


def test_the_file_of_a_damaged_copy_repairs_it_even_over_its_correction(agency):
    for stop in "AB":
        deliver(agency, export(MAY_6, stop=stop))
    deliveries = agency.deliveries()
    deliveries.catalogue.copies.rows_of(deliveries.listed()[0])[0].unlink()
    deliver(agency, export(MAY_6))
    assert agency.build().rides() == ["B 08:00 > ? ?"]


def test_a_name_that_is_not_utf_8_is_spelled_out(agency):
    deliver(agency, export(MAY_6), os.fsdecode("五月.csv".encode("gbk")))
    assert listed(agency, "file, rows") == [(r"\xce\xe5\xd4\xc2.csv", 1)]


def test_misread_rows_that_no_fresh_export_has_are_kept(agency):
    deliver(agency.configure('[[afc]]\ntimezone = "UTC"'), export(MAY_6, MAY_7)).unlink()
    deliver(agency.configure(""), export(MAY_7), "fresh.csv")
    assert agency.build().rides() == ["A 16:00 > ? ?", "A 08:00 > ? ?"]


@pytest.mark.parametrize("settings", ["", '[[afc]]\nencoding = "utf-16"\ncolumns.card_id = "absent"'])
def test_a_failed_utf_16_file_counts_its_rows(agency, settings):
    deliver(
        agency.configure(settings), export(MAY_6, MAY_7, stop="上").replace("\n", "\r\n").encode("utf-16")
    )
    assert agency.build().ledger() == {"file_failed": 2}


@pytest.mark.parametrize("is_cleared", [False, True])
def test_a_failed_file_that_has_gone_is_accounted_for_until_it_is_forgotten(agency, is_cleared):
    path = deliver(agency, export(MAY_6).replace("bus", "MTR"))
    if is_cleared:
        path.unlink()
    deliver(agency, export(MAY_7), "next.csv" if is_cleared else "export.csv")
    assert not agency.receive().failures()
    assert agency.build().ledger() == {"kept": 1, "file_failed": 1}
    agency.forget(Path("1"))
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
