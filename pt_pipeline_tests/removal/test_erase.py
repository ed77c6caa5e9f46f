"""`erase` on whole projects."""

import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from pt_pipeline import Project
from pt_pipeline.disk import signature
from pt_pipeline.ingest.archive.withdrawal import withdraw
from pt_pipeline.integrity import find_damage
from pt_pipeline.orchestration.build.erasing import erase
from pt_pipeline.orchestration.build.prerequisites import read_new_files
from pt_pipeline_tests.projects import HEADER, days_in, land_rides, new_project, pt_pipeline, query, update
from pt_pipeline_tests.removal.traces import card, traces

DIE_WHILE_ERASING = """
import itertools, os, sys
from pt_pipeline import Project
from pt_pipeline.orchestration.build.erasing import erase

root, card, last = sys.argv[1:]
renames = itertools.count(1)
sys.addaudithook(lambda event, _: event == "os.rename" and next(renames) == int(last) and os._exit(9))
erase(Project(root), [card])
"""


def test_the_receipt_names_the_rows_and_every_landed_file_that_holds_the_card(tmp_path):
    root = new_project(tmp_path)
    land_rides(root, "taken.csv", "05-06")
    land_rides(root, "others.csv", "05-06", riders=[50])
    forgotten = land_rides(root, "forgotten.csv", "05-07")
    (root / "landing/afc/failed.csv").write_text(f"{HEADER}{card(3)},metro,soon,Home,,\n")
    (root / "landing/afc/failed_too.csv").write_text(f"{HEADER}{card(4)},metro,soon,Home,,\n")
    withdraw(Project(root).store, forgotten)

    first, second = (erase(Project(root), [card(3), "77777777"]) for _ in range(2))

    for receipt in (first, second):
        assert [(name.split()[0], rows) for name, rows in receipt.archive_rows.items()] == [
            ("landing/afc/taken.csv", 2)
        ]
        assert sorted(receipt.landed_files) == [
            f"landing/afc/{name}.csv" for name in ("failed", "forgotten", "taken")
        ]
        assert receipt.unknown == [2]
    assert (list(first.erased_before), list(second.erased_before)) == ([], [1, 2])
    assert traces(root, [card(3), "77777777"]) == []


def test_a_card_that_only_the_survey_spells_so_is_reported_as_having_no_fares(tmp_path):
    root = new_project(tmp_path)
    (root / "landing/afc/a.csv").write_text("card_id,board_time\n0012345601,2019-05-06 08:00\n")
    (root / "landing/survey/s.csv").write_text("card_id,is_commuter,survey_date\n12345601,yes,2019-05-06\n")
    assert erase(Project(root), ["12345601"]).unknown == [1]


def test_an_operators_card_is_erased_and_anothers_with_that_number_is_not(tmp_path):
    operators = "".join(
        f'[[operators]]\nname = "{name}"\nfiles = "{name}*"\nown_ids = ["card"]\n'
        for name in ("north", "south")
    )
    root = new_project(tmp_path, operators)
    for name in ("north", "south"):
        land_rides(root, f"{name}.csv", "05-06")
    receipt = erase(Project(root), [f"north:{card(3)}"])
    assert (receipt.landed_files, sum(receipt.archive_rows.values())) == (["landing/afc/north.csv"], 2)


@pytest.mark.services
def test_the_rider_is_gone_before_anything_is_rebuilt_and_only_their_files_are_touched(surveyed):
    store = Project(surveyed).store
    june = {path: signature(path) for path in store.tables.glob("*/*=2019-06-*/data.parquet")}
    assert {path.split("/")[3] for path in traces(surveyed, [card(3)])} >= {
        "deliveries",
        "survey",
        "indicators",
    }

    receipt = erase(Project(surveyed), [card(3)])

    assert traces(surveyed, [card(3)]) == []
    assert (receipt.table_rows["raw_afc"], receipt.table_rows["survey"]) == (2, 1)
    assert june == {path: signature(path) for path in june}
    assert days_in(update(surveyed)) == {"2019-05-06"}
    assert query(surveyed, "select adults from commuter_share order by month") == [(39,), (30,)]
    assert query(surveyed, "select sum(rows) from row_ledger") == query(
        surveyed, "select sum(rows) from deliveries"
    )
    assert find_damage(store, thorough=True) == []


@pytest.mark.services
def test_the_command_leaves_no_trace_in_any_file_or_in_what_it_prints(surveyed, tmp_path):
    pt_pipeline("rider", card(12), "--project", surveyed)
    land_rides(surveyed, "late.csv", "06-05", riders=[12], to="Shop")
    read_new_files(Project(surveyed))
    (tmp_path / "cards.csv").write_text(f"card_id\n{card(12)}\n")

    printed = pt_pipeline("erase", card(3), "--cards", tmp_path / "cards.csv", "--project", surveyed)

    assert "landing/afc/late.csv" in printed and "riders/: 1" in printed
    assert card(12) not in printed and card(3) not in printed
    assert list((surveyed / ".dagster").rglob("*.db"))
    assert traces(surveyed, [card(3), card(12)]) == []
    assert update(surveyed) == []


@pytest.mark.services
def test_an_erasure_that_keeps_being_killed_is_finished_by_a_run(surveyed):
    for renames in (2, 4, 5, 8):
        command = [sys.executable, "-c", DIE_WHILE_ERASING, surveyed, card(3), str(renames)]
        assert subprocess.run(command).returncode == 9
    update(surveyed, is_held_back=lambda failure: failure.is_in_the_data)
    assert traces(surveyed, [card(3)]) == []
    assert find_damage(Project(surveyed).store, thorough=True) == []


def test_a_stop_that_only_the_erased_rider_used_leaves_the_files_at_once(tmp_path):
    root = new_project(tmp_path)
    land_rides(root, "may.csv", "05-06")
    land_rides(root, "door.csv", "05-06", riders=[77], to="Own door")
    update(root)
    erase(Project(root), [card(77)])

    for name in ("raw_afc", "calibrated_stages", "travel_chains"):
        [path] = root.glob(f"store/v1/tables/{name}/*2019*/data.parquet")
        stop = "origin_stop" if name == "travel_chains" else "board_stop"
        [stops] = pq.ParquetFile(path, read_dictionary=[stop]).read()[stop].chunks
        assert stops.dictionary.to_pylist() == ["Home", "Work"]
