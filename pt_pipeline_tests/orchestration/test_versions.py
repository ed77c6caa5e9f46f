"""An edit to the code rebuilds what runs it, and nothing else."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pt_pipeline
from pt_pipeline.ingest.archive import intake
from pt_pipeline_tests.ingest.agency import RIDES, Agency, ride

VERSIONS = """
import json
from pt_pipeline.orchestration.plan.pipeline import STEPS
from pt_pipeline.orchestration.plan.versions import _code_version
from pt_pipeline.versions import module_version
parser = module_version("pt_pipeline.ingest.parse.parser")
print(json.dumps({"parser": parser} | {step.name: _code_version(step) for step in STEPS}))
"""
UPDATE = (
    "import json, sys; from pt_pipeline_tests.projects import update; print(json.dumps(update(sys.argv[1])))"
)
CHAINS = "from pt_pipeline.chains import round_trips; print(round_trips._mark_turns._cache.cache_path)"


@pytest.fixture
def clone(tmp_path):
    for package in ("pt_pipeline", "pt_pipeline_tests"):
        source = Path(pt_pipeline.__file__).parents[1] / package
        shutil.copytree(source, tmp_path / "clone" / package, ignore=shutil.ignore_patterns("*.nb?"))
    return tmp_path / "clone"


def run_in(clone, code, *arguments):
    return subprocess.check_output([sys.executable, "-c", code, *arguments], cwd=clone, text=True)


def edit(clone, name, old, new):
    path = clone / "pt_pipeline" / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_an_edit_changes_the_versions_of_the_steps_that_run_it(clone):
    before = json.loads(run_in(clone, VERSIONS))

    def changed_by(*change):
        edit(clone, *change)
        after = json.loads(run_in(clone, VERSIONS))
        changed = {name for name in before if before[name] != after[name]}
        before.update(after)
        return changed

    assert changed_by("__init__.py", '__version__ = "', '__version__ = "9') == set()
    assert changed_by("report/templates/report.css", "{", "{ color: red;") == {
        "trends",
        "report",
        "report_index",
    }
    assert changed_by("chains/transfers.py", "\n", "\nEDITED = 1\n") == {
        "travel_chains",
        "transfer_thresholds",
    }
    assert changed_by("calibration/sql/taps.sql", "select", "select  ") == {"calibrate"}
    assert "parser" in changed_by("ingest/formats/delimited.py", "HEAD_LINES = 60", "HEAD_LINES = 90")


def test_an_edit_to_the_css_rebuilds_only_the_reports_and_their_trends(built, clone):
    edit(clone, "report/templates/report.css", "{", "{ color: chartreuse;")
    assert json.loads(run_in(clone, UPDATE, built)) == [
        "trends.2019-05-01",
        "trends.2019-06-01",
        "report.2019-05-01",
        "report.2019-06-01",
        "report_index",
    ]
    assert "chartreuse" in (built / "reports/2019-05.html").read_text()


@pytest.mark.services
def test_an_edit_to_chain_logic_rebuilds_the_chains_and_what_follows(built, clone):
    edit(clone, "chains/linking.py", "sum(rides.is_travel) > 0", "sum(rides.is_travel) > 1")
    steps = {name.partition(".")[0] for name in json.loads(run_in(clone, UPDATE, built))}
    assert {"travel_chains", "travel_graphs", "report"} <= steps
    assert not steps & {"deliveries", "raw_afc", "calibrate", "row_ledger"}


def test_a_kernel_is_compiled_again_when_one_in_another_file_changes(clone):
    before = run_in(clone, CHAINS)
    edit(clone, "chains/stops.py", "\n", "\nEDITED = 1\n")
    assert run_in(clone, CHAINS) != before
    assert not before.startswith(str(clone))


def test_a_new_parser_reads_the_landed_files_again_and_retries_those_that_failed(tmp_path, monkeypatch):
    agency = Agency(tmp_path)
    paths = [
        agency.land(f"afc/{name}", text)
        for name, text in [
            ("gone", RIDES + ride(1, "A 08:00")),
            ("good", RIDES + ride(2, "A 08:00")),
            ("bad", "x"),
        ]
    ]
    before = agency.receive().listed()
    paths[0].unlink()

    monkeypatch.setattr(intake, "module_version", lambda name: "newer")

    after = agency.receive().listed()
    assert {new.name: new.revision > old.revision for old, new in zip(before, after, strict=True)} == {
        "gone": False,
        "good": True,
        "bad": True,
    }
