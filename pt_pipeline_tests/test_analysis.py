import hashlib
import re
import shutil
import tempfile
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

from pt_pipeline import analyse, analysis
from pt_pipeline.errors import DataError, UsageError
from pt_pipeline.simulation import Scenario, simulate
from pt_pipeline_tests.projects import land_rides, new_project, results, rows_of, update

ZONE = {"timezone": "Asia/Shanghai"}
RIDE = {"card_id": ["1"], "board_time": ["2019-05-06 08:00"], "board_stop": ["Mill"]}
ABOUT_FILES = ("row_ledger", "rejected_rows", "input_freshness", "afc_outcomes", "gps_outcomes")

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def landed(root, pattern):
    files = sorted(root.glob(f"landing/{pattern}"))
    return pd.concat(pd.read_csv(path, dtype=str) for path in files)


def assert_same_tables(db, root):
    shutil.rmtree(root / "store", ignore_errors=True)  # the simulator has sealed it with its own key
    (root / "rider.key").write_text(analysis.KEY)
    update(root)
    analysed, stored = rows_of(db), results(root)
    assert [name for name in stored if name not in ABOUT_FILES and analysed[name] != stored[name]] == []


def test_the_example_in_the_docs_prints_what_they_say(capsys):
    page = (Path(__file__).parents[1] / "docs/python.md").read_text(encoding="utf-8")
    [(code, printed)] = re.findall(r"```python\n(import pandas[^`]*)```\s*```text\n([^`]*)```", page)
    exec(code, {})
    assert capsys.readouterr().out == printed


def test_dataframes_give_the_tables_that_files_give_and_leave_nothing_on_disk(tmp_path, monkeypatch):
    root = new_project(tmp_path / "city")
    land_rides(root, "rides.csv", "05-31", "06-03")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.chdir(scratch)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    rides = landed(root, "afc/*").astype({"board_time": "datetime64[ns]", "mode": "category"})

    rides = (
        rides.assign(billed=pd.Period("2019-05")).rename(columns={"card_id": "Card ID"}).set_index("Card ID")
    )

    db = analyse(rides, stops=landed(root, "network/*"), gps=pd.DataFrame(), settings=ZONE)

    assert list(scratch.iterdir()) == []
    assert db.sql("select count(*) from travel_chains join cards using (rider_id)").fetchall() == [(48,)]
    assert_same_tables(db, root)


@pytest.mark.services
def test_two_months_with_a_survey_give_the_tables_that_files_give(tmp_path):
    simulate(tmp_path, Scenario(riders=500, days=45, gps=False, records="full"))
    frames = {name: landed(tmp_path, f"{name}/*") for name in ("afc", "survey")}
    frames |= {name: landed(tmp_path, f"network/{name}.csv") for name in ("stops", "route_stops")}

    db = analyse(**frames, settings=ZONE | {"country": "CN", "simulated": True})

    assert db.sql("select distinct method from commuter_share").fetchall() == [("model",)]
    assert_same_tables(db, tmp_path)


@pytest.mark.parametrize(
    ("rides", "settings", "error", "message"),
    [
        (RIDE, {}, UsageError, "settings: timezone is required"),
        ({"when": ["2019-05-06 08:00"]}, ZONE, DataError, "^afc: it has no column for card_id"),
        (RIDE, ZONE | {"start_date": "2020-01-01"}, DataError, "afc has no ride between"),
    ],
    ids=["no time zone", "no card column", "outside the dates"],
)
def test_what_cannot_be_analysed_is_named(rides, settings, error, message):
    with pytest.raises(error, match=message):
        analyse(pd.DataFrame(rides), settings=settings)


def test_no_rider_id_is_rounded_on_its_way_to_the_table_of_cards(monkeypatch):
    def id_of(key, card):
        return int(hashlib.sha256(f"{key}{card}".encode()).hexdigest()[:16], 16)

    # With this key, the larger id is exact as a float and the smaller is not.
    key = next(
        k for k in map(str, count()) if id_of(k, "A") % 2048 == 0 and id_of(k, "B") < 2**63 < id_of(k, "A")
    )
    monkeypatch.setattr(analysis, "KEY", key)
    db = analyse(pd.DataFrame({"card_id": ["A", "B"], "board_time": "2019-05-06 08:00"}), settings=ZONE)
    assert len(db.sql("from raw_afc join cards using (rider_id)")) == 2


def test_a_blocking_check_raises():
    rides = pd.DataFrame({**RIDE, "board_stop": [[f"X{n}" for n in range(200)]]}).explode("board_stop")
    rides["card_id"] = rides["board_stop"].str.replace("X", "9000")
    stops = pd.DataFrame({"stop_id": ["A", "B"], "lat": [39.9, 39.8], "lon": [116.3, 116.4]})
    with pytest.raises(DataError, match="id_matches for 2019-05-06: 200 of 200 stop ids"):
        analyse(rides, stops=stops, settings=ZONE)
