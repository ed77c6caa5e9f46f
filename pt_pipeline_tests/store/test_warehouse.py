import subprocess
import sys
from datetime import date

import duckdb
import pyarrow.parquet as pq
import pytest

from pt_pipeline import Project
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.orchestration.plan.versions import _code_version
from pt_pipeline.store.warehouse import prepare_store
from pt_pipeline.tables.catalogue import TABLES
from pt_pipeline.tables.chains import TRAVEL_CHAINS
from pt_pipeline.tables.schema import Column
from pt_pipeline_tests.projects import land_rides, new_project, query, update

HOLD_OPEN = """
import duckdb, sys
db = duckdb.connect(sys.argv[1])
for _ in sys.stdin:
    print(db.sql("select count(*) from travel_chains").fetchall()[0][0], flush=True)
"""


@pytest.fixture
def root(tmp_path):
    root = new_project(tmp_path / "Jo's city [2019] a=b")
    land_rides(root, "may.csv", "05-06")
    prepare_store(Project(root).store)
    return root


def in_warehouse(root, sql):
    with duckdb.connect(root / "warehouse.duckdb") as db:
        return db.execute(sql).fetchall()


def test_every_table_opens_before_anything_is_built(root):
    for name, table in TABLES.items():
        columns = [column for column, *_ in in_warehouse(root, f"describe {name}")]
        assert columns == [column.name for column in table.columns]


def test_an_analyst_can_hold_it_open_through_a_run(root):
    command = [sys.executable, "-c", HOLD_OPEN, root / "warehouse.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as analyst:

        def chains():
            print(file=analyst.stdin, flush=True)
            return int(analyst.stdout.readline())

        assert chains() == 0
        (
            root / "store/v1/scratch/warehouse_layout"
        ).unlink()  # as after an upgrade, so that the views want refreshing
        prepare_store(Project(root).store)
        update(root)
        assert chains() == 24


def test_a_moved_project_works_and_keeps_the_analysts_tables(root, tmp_path):
    update(root)
    in_warehouse(root, "create table mine as select 7; drop view stops; create table stops as select 8")

    moved = root.rename(tmp_path / "moved")
    prepare_store(Project(moved).store)

    assert update(moved) == []
    assert in_warehouse(moved, "select count(*) from travel_chains") == [(24,)]
    assert in_warehouse(moved, "from mine, stops") == [(7, 8)]


def test_a_garbled_partition_is_refused_by_name_and_not_read_wrongly(root):
    update(root)
    path = Project(root).store.path(TRAVEL_CHAINS, date(2019, 5, 6))
    column = pq.read_metadata(path).row_group(0).column(1)
    content = bytearray(path.read_bytes())
    content[column.data_page_offset + column.total_compressed_size - 5] ^= 1
    path.chmod(0o600)
    path.write_bytes(content)

    with pytest.raises(duckdb.Error, match=r"2019-05-06/data.parquet is damaged. `pt-pipeline run`"):
        query(root, "select count(distinct rider_id) from travel_chains")
    assert query(root, "select count(*) from raw_afc") == [(24,)]
    assert not Project(root).connect(date(2019, 6, 1)).sql("from travel_chains").fetchall()


@pytest.mark.services
def test_a_partition_is_read_only_and_a_damaged_one_is_rebuilt(root):
    update(root)
    path = Project(root).store.path(TRAVEL_CHAINS, date(2019, 5, 6))
    assert path.stat().st_mode & 0o222 == 0

    path.unlink()
    path.write_text("not a database")
    assert query(root, "select count(*) from raw_afc") == [(24,)]
    assert update(root) == ["travel_chains.2019-05-06"]


@pytest.mark.parametrize("table", [TRAVEL_CHAINS, TABLES["stops"]], ids=["daily", "whole"])
@pytest.mark.services
def test_a_table_that_gains_a_column_still_opens_and_is_stale(root, table, request):
    update(root)
    table.columns.append(Column("added", "INTEGER", "New in this release."))
    _code_version.cache_clear()
    request.addfinalizer(_code_version.cache_clear)
    request.addfinalizer(table.columns.pop)

    prepare_store(Project(root).store)

    assert in_warehouse(root, f"select count(*) > 0 and count(added) = 0 from {table.name}") == [(True,)]
    [batch] = next(Planner(Project(root)).stale_waves())
    assert table.name in batch.steps
