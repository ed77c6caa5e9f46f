"""Opening `store-0.2.0.tar.xz`, which release 0.2.0 made, and whose landing folders were then cleared.

Forty riders travelled in May and were surveyed, and thirty of them travelled on 3 June. Rider 39 was erased,
and `keep_months = 1` then closed May. `results.json` has every table as that release read it.
"""

import json
import math
import shutil

import pytest

from pt_pipeline import Project
from pt_pipeline.integrity import find_damage
from pt_pipeline_tests.projects import land_rides, query, results, update
from pt_pipeline_tests.removal.traces import card, traces
from pt_pipeline_tests.store.test_upgrade import unpack, upgrade_until

KEPT = ["commuter_model", "commuter_share", "od_matrix", "service_days"]


@pytest.fixture
def root(tmp_path):
    return unpack(tmp_path / "city", "0.2.0")


def assert_whole(root):
    assert results(root) == json.loads((root / "results.json").read_text())
    assert not list((root / "store").rglob("*.duckdb"))
    assert find_damage(Project(root).store, thorough=True) == []


def of_may(tables):
    return {name: [row for row in tables[name] if "(2019, 6," not in row] for name in KEPT}


def test_every_table_opens_as_it_was(root):
    assert_whole(root)


@pytest.mark.services
@pytest.mark.parametrize("has_tables", [True, False], ids=["whole", "archive_alone"])
def test_a_closed_month_and_an_erasure_outlast_the_next_run(root, has_tables):
    if not has_tables:
        shutil.rmtree(root / "store/v1/tables")
    land_rides(root, "again.csv", "06-03", riders=[39])
    update(root)

    before = of_may(json.loads((root / "results.json").read_text()))
    assert all(before.values()) and of_may(results(root)) == before
    assert query(root, "select count(*) from travel_chains") == [(58,)]
    assert (root / "reports/2019-05.html").exists()
    assert traces(root, [card(0), card(39)]) == [] == find_damage(Project(root).store, thorough=True)


@pytest.mark.services
def test_the_conversion_can_be_killed(tmp_path, monkeypatch):
    changes = upgrade_until(unpack(tmp_path / "undisturbed", "0.2.0"), math.inf, monkeypatch)
    for moment in [*range(5, changes, changes // 6), changes - 20]:
        upgrade_until(root := unpack(tmp_path / str(moment), "0.2.0"), moment, monkeypatch)
        assert_whole(root)


@pytest.mark.services
@pytest.mark.parametrize("place", [10, 12_400, 30_000], ids=["header", "first_block", "later_block"])
def test_a_damaged_table_is_left_out_and_built_again(root, place):
    [path] = root.glob("store/v1/tables/travel_chains/*2019*/data.duckdb")
    path.chmod(0o600)
    content = path.read_bytes()
    path.write_bytes(content[:place] + b"garbled" + content[place + 7 :])

    assert query(root, "select count(*) from travel_chains") == [(0,)]
    update(root)
    assert query(root, "select count(*) from travel_chains") == [(58,)]
