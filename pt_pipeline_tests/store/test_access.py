"""Who can read a project, and from where."""

import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from pt_pipeline_tests.projects import land_rides, new_project, pt_pipeline, query
from pt_pipeline_tests.store.test_upgrade import unpack

pytestmark = pytest.mark.services

# Root may write anywhere, so it becomes nobody once the code is loaded.
READ = """
import os, sys, pandas, pt_pipeline.ingest.parse.cards
from pt_pipeline import Project
from pt_pipeline.settings import load_settings
load_settings(__import__("pathlib").Path(sys.argv[1]))
if os.geteuid() == 0:
    os.setuid(65534)
print(Project(sys.argv[1]).connect().sql("select count(*) from raw_afc").fetchall())
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """A project that was run with the usual umask, in a folder that is named like a URL."""
    umask = os.umask(0o022)
    root = new_project(tmp_path_factory.mktemp("access") / "mode=test" / "what? 100%20 #1")
    land_rides(root, "may.csv", "05-06")
    (root / "cards.txt").write_text("900000000001")
    pt_pipeline("run", "--project", root)
    pt_pipeline("rider", "900000000001", "--project", root)
    pt_pipeline(
        "export", "indicators", "--cards", root / "cards.txt", "--out", root / "out.csv", "--project", root
    )
    os.umask(umask)
    return root


def test_the_projects_path_means_nothing(root):
    assert query(root, "select distinct mode, service_date::varchar from raw_afc") == [
        ("metro", "2019-05-06")
    ]
    assert list(root.parent.iterdir()) == [root]


def test_others_can_read_only_what_is_made_to_be_shared(root):
    def readable(folder, bit):
        for path in folder.iterdir():
            if path.stat().st_mode & bit:
                yield from readable(path, bit) if path.is_dir() else [path.relative_to(root).as_posix()]

    assert sorted(readable(root, stat.S_IROTH)) == [
        "cards.txt",
        "pipeline.toml",
        "reports/2019-05.html",
        "reports/index.html",
    ]
    of_the_group = set(readable(root, stat.S_IRGRP))
    assert {"out.csv", "warehouse.duckdb", "store/v1/tables/stops/data.parquet"} <= of_the_group
    assert "rider.key" not in of_the_group


@pytest.mark.parametrize(("release", "rides"), [("this", 24), ("0.1.0", 26)])
def test_a_read_only_copy_opens(root, release, rides):
    with tempfile.TemporaryDirectory() as folder:  # unlike tmp_path, one that another user can reach
        copy = Path(folder, "copy")
        unpack(copy) if release == "0.1.0" else subprocess.run(["cp", "-r", root, copy], check=True)
        subprocess.run(["chmod", "-R", "a=rX", folder], check=True)
        assert subprocess.check_output([sys.executable, "-c", READ, copy], text=True) == f"[({rides},)]\n"


def test_results_can_be_read_without_the_modules_that_only_unix_has(tmp_path):
    program = """
import sys
sys.modules.update(dict.fromkeys(["resource", "fcntl", "pwd", "grp"]))
from pt_pipeline import Project
print(Project(sys.argv[1]).connect().sql("select count(*) from commuter_share").fetchall())
"""
    root = new_project(tmp_path)
    assert subprocess.check_output([sys.executable, "-c", program, root], text=True) == "[(0,)]\n"
