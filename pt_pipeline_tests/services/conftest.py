import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest

from pt_pipeline.simulation import Scenario, simulate
from pt_pipeline_tests.projects import pt_pipeline


@pytest.fixture(scope="session")
def city(tmp_path_factory):
    """A small city from late May into June, with GPS and a survey, built by an undisturbed run."""
    root = tmp_path_factory.mktemp("city")
    simulate(root, Scenario(riders=600, days=16, start="2019-05-20", fix_interval_s=60, survey_size=80))
    with (root / "pipeline.toml").open("a") as settings:
        settings.write("[sensor]\nquiet_seconds = 2\n")
    pt_pipeline("run", "--project", root)
    return root


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def started(*command, **options):
    """A process that is stopped afterwards, with all that it started."""
    with subprocess.Popen([*map(str, command)], start_new_session=True, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
            kill_group(process)


def kill_group(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def wait_until(condition, what, seconds=900):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"Gave up waiting until {what}."
        time.sleep(1)
