"""Whatever befalls a run, every table still opens and the next run ends where an undisturbed one does."""

import random
import resource
import subprocess
import time

import pytest

from pt_pipeline_tests.projects import COMMAND, pt_pipeline, results, twin
from pt_pipeline_tests.services.conftest import kill_group, started

pytestmark = pytest.mark.services


def assert_recovers(root, city):
    results(root)
    pt_pipeline("run", "--project", root)
    assert results(root) == results(city)
    assert list((root / "store/v1/scratch/work").iterdir()) == []
    assert [path for path in root.rglob("*") if path.suffix in (".wal", ".tmp", ".draft")] == []


def test_killed_at_twenty_random_moments(city, tmp_path):
    root, chance = twin(city, tmp_path / "killed"), random.Random(1)
    work = root / "store/v1/scratch/work"
    for _ in range(20):
        began = time.time()
        with started(*COMMAND, "run", "--project", root, stdout=subprocess.DEVNULL) as run:
            while run.poll() is None and not (work.exists() and work.stat().st_mtime > began + 1):
                time.sleep(0.05)
            time.sleep(chance.uniform(0, 6))
            kill_group(run)
        results(root)
    assert_recovers(root, city)


@pytest.mark.parametrize("largest_file", [100_000, 600_000])
def test_writes_that_fail_for_lack_of_room(city, tmp_path, largest_file):
    root = twin(city, tmp_path / "full")

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

    run = subprocess.run(
        [*COMMAND, "run", "--project", root], preexec_fn=limit_files, capture_output=True, text=True
    )

    assert run.returncode == 1
    assert "Traceback" not in run.stderr
    assert_recovers(root, city)


def test_two_runs_at_once(city, tmp_path):
    root = twin(city, tmp_path / "twice")
    with (
        started(*COMMAND, "run", "--project", root) as one,
        started(*COMMAND, "run", "--project", root) as other,
    ):
        assert (one.wait(), other.wait()) == (0, 0)
    assert_recovers(root, city)
