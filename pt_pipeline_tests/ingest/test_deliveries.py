import errno
import itertools
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import pytest

from pt_pipeline.errors import UsageError
from pt_pipeline_tests.ingest.agency import RIDES, TAPS, Agency, ride, tap

MONDAY, TUESDAY = date(2019, 5, 6), date(2019, 5, 7)
FIRST, SECOND = RIDES + ride(1, "A 08:00"), RIDES + ride(1, "B 09:00", day=TUESDAY)


def tokens(deliveries):
    return [deliveries.token("afc", day) for day in (MONDAY, TUESDAY, None)]


def test_overwriting_or_clearing_a_file_loses_nothing(agency):
    agency.land("afc/export.csv", FIRST)
    agency.receive()
    path = agency.land("afc/export.csv", SECOND)
    agency.receive()
    path.unlink()
    assert agency.build().rides() == ["A 08:00 > ? ?", "B 09:00 > ? ?"]


def test_a_file_that_grew_replaces_its_truncated_self(agency):
    whole = "card_id,board_time,board_stop\n1,2019-05-06 08:00,Harbour\n2,2019-05-06 09:00,Mill\n"
    agency.land("afc/a.csv", whole[: whole.index("bour")])
    agency.receive()
    agency.land("afc/a.csv", whole)
    assert agency.build().rides() == ["Harbour 08:00 > ? ?", "Mill 09:00 > ? ?"]
    assert agency.ledger() == {"kept": 2}


def test_a_touched_or_moved_project_is_not_read_again(agency, tmp_path):
    agency.land("afc/a.csv", FIRST)
    before = tokens(agency.receive())
    moved = Agency(shutil.move(agency.root, tmp_path / "moved"))
    [rows] = moved.root.glob("store/**/*.parquet")
    inode = rows.stat().st_ino
    os.utime(moved.root / "landing/afc/a.csv", (1, 1))
    assert tokens(moved.receive()) == before
    assert rows.stat().st_ino == inode


def test_a_days_token_changes_only_with_records_that_can_affect_it(agency):
    agency.land("afc/monday.csv", TAPS + tap(1, "on", "A", "23:50"))
    monday = agency.receive().token("afc", MONDAY)
    agency.land("afc/tuesday.csv", TAPS + tap(1, "off", "B", "08:00", day=TUESDAY))
    assert agency.receive().token("afc", MONDAY) == monday
    agency.land("afc/night.csv", TAPS + tap(1, "off", "B", "03:05", day=TUESDAY))
    assert agency.receive().token("afc", MONDAY) != monday
    assert agency.deliveries().days() == {MONDAY, TUESDAY}


def test_the_intake_token_follows_files_mappings_and_the_archive(agency):
    seen = [agency.deliveries().intake_token()]
    for name in (".a.csv", "~$a.xlsx", "a.csv.part", "Thumbs.db", "README.txt", ".sync/a.csv"):
        agency.land(f"afc/{name}", "x")
    agency.land("afc/a.csv", FIRST)
    assert agency.deliveries(quiet_seconds=60).intake_token() == seen[0]
    seen.append(agency.deliveries().intake_token())
    seen.append(agency.receive().intake_token())
    assert len(agency.deliveries().listed()) == 1
    assert agency.configure('[[afc]]\nfiles = "b*"\nencoding = "gbk"').receive().intake_token() == seen[2]
    agency.forget("a.csv")
    seen.append(agency.deliveries().intake_token())
    seen.append(agency.configure('[[afc]]\nencoding = "gbk"').deliveries().intake_token())
    assert len(set(seen)) == 5


def test_a_file_that_is_still_being_copied_waits(agency):
    agency.land("afc/a.csv", FIRST)
    (waiting := agency.deliveries(quiet_seconds=60)).receive(agency.db)
    assert not waiting.days()


def test_a_changed_mapping_reads_a_file_again_and_a_wrong_one_loses_nothing(agency):
    agency.land("afc/a.csv", FIRST)
    agency.receive()
    agency.configure('[[afc]]\ncolumns.board_stop = "vehicle_id"')
    assert agency.build().rides() == ["V1 08:00 > ? ?"]
    assert (
        'no column "stop" for board_stop'
        in agency.configure('[[afc]]\ncolumns.board_stop = "stop"').failure()
    )
    assert agency.build().ledger() == {"kept": 1}
    assert not agency.configure("").receive().failures()
    assert len(list(agency.root.glob("store/**/*.parquet"))) == 1


def test_a_new_start_of_day_applies_to_files_that_are_gone(agency):
    path = agency.land("afc/a.csv", RIDES + ride(1, "A 03:30"))
    agency.receive()
    path.unlink()
    agency.configure("day_starts_at = 04:00:00").build()
    assert agency.rows("select service_date from raw_afc") == [(date(2019, 5, 5),)]


def test_forgetting_withdraws_the_latest_delivery_until_the_file_changes(agency):
    agency.land("afc/export.csv", FIRST)
    agency.receive()
    path = agency.land("afc/export.csv", SECOND)
    agency.receive()
    assert "`pt-pipeline forget 1`" in agency.forget(path)[1]
    path.touch()
    assert agency.receive().days() == {MONDAY}
    agency.land("afc/export.csv", SECOND + ride(2, "C 10:00", day=TUESDAY))
    assert agency.receive().days() == {MONDAY, TUESDAY}


def test_a_file_that_is_gone_can_be_forgotten_by_name(agency):
    paths = [agency.land(f"afc/{folder}/a.csv", text) for folder, text in [("x", FIRST), ("y", SECOND)]]
    agency.receive()
    paths[0].unlink()
    for name, complaint in [("a.csv", "could be"), ("b.csv", "not a delivery")]:
        with pytest.raises(UsageError, match=complaint):
            agency.forget(Path(name))
    assert agency.forget(Path("x/a.csv")) == ["Withdrew landing/afc/x/a.csv: 1 rows."]
    assert agency.deliveries().days() == {TUESDAY}
    assert len(list(agency.root.glob("store/**/*.parquet"))) == 1


@pytest.mark.parametrize("failing_write", range(1, 13))
def test_a_disk_that_fills_at_any_write_is_not_the_files_fault_and_loses_nothing(
    agency, monkeypatch, failing_write
):
    agency.land("afc/a.csv", FIRST)
    agency.receive()
    agency.land("afc/a.csv", FIRST + ride(2, "B 09:00"))
    agency.land("afc/b.csv", SECOND)
    writes = itertools.count(1)

    def fsync(_):
        if next(writes) == failing_write:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        agency.receive()
    assert agency.build().ledger() == {"kept": 3}
    assert len(list(agency.root.glob("store/**/*.parquet"))) == 2


def test_two_receivers_at_once_take_each_file_once(agency):
    for card in range(3):
        agency.land(f"afc/{card}.csv", RIDES + ride(card, "A 08:00"))
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: agency.deliveries().receive(agency.connect()), range(2)))
    assert [delivery.number for delivery in agency.deliveries().listed()] == [1, 2, 3]


def test_looking_for_changes_imports_nothing_heavy():
    code = "import sys, pt_pipeline.ingest.archive.deliveries\n"
    code += "assert not {'pandas', 'pyarrow'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("settings", "busy_rides", "is_refused"),
    [("", 0, True), ("", 500, False), ("end_date = 2019-12-31", 0, False)],
    ids=["a row a day", "stray dates beside a busy day", "few of its days are wanted"],
)
def test_a_file_that_is_spread_thinly_over_years_is_refused(agency, settings, busy_rides, is_refused):
    thin = [ride("A", "Mill 08:00", day=date(2019, 1, 1) + timedelta(days=n)) for n in range(401)]
    busy = [ride(f"B{n}", "Mill 08:00", day="2021-01-01") for n in range(busy_rides)]
    agency.configure(settings).land("afc/a.csv", RIDES + "".join(thin + busy))
    failures = agency.receive().failures()
    assert ["401 days, from 2019-01-01 to 2020-02-05" in one for one in failures] == [True] * is_refused
