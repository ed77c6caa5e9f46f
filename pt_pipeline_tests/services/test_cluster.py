import os
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import dagster as dg
import pytest

from pt_pipeline_tests.projects import COMMAND, pt_pipeline, results, twin
from pt_pipeline_tests.services.conftest import free_port, kill_group, started, wait_until

pytestmark = pytest.mark.services

SERVICES = Path(__file__).parents[2] / "scripts/cluster-services"


@pytest.fixture
def cluster_block():
    ports = {"POSTGRES_PORT": str(free_port()), "REDIS_PORT": str(free_port()), "HOST": "127.0.0.1"}
    with (
        tempfile.TemporaryDirectory() as folder,  # unlike tmp_path, one that the postgres user can reach
        started(SERVICES, folder, env=os.environ | ports, stdout=subprocess.PIPE) as services,
    ):
        yield "".join(services.stdout.readline() for _ in range(3))


def test_two_workers_give_the_tables_of_one_process_though_one_is_killed(city, tmp_path, cluster_block):
    root = twin(city, tmp_path / "shared")
    with (root / "pipeline.toml").open("a") as settings:
        settings.write("[resources]\nworkers = 2\n" + cluster_block)
    assert "No worker answers" in pt_pipeline("run", "--project", root, status=2)

    with ExitStack() as stack:
        doomed, _ = (stack.enter_context(started(*COMMAND, "worker", "--project", root)) for _ in range(2))
        instance = stack.enter_context(dg.DagsterInstance.from_config(str(root / ".dagster")))
        wait_until(lambda: len(instance.run_launcher.celery.control.ping()) == 2, "both workers answer")
        run = stack.enter_context(started(*COMMAND, "run", "--project", root))

        def days_built():
            return len(list(root.glob("store/v1/tables/travel_chains/*/data.parquet")))

        wait_until(lambda: days_built() >= 5, "days are being built")
        kill_group(doomed)

        assert run.wait(900) == 0
        assert results(root) == results(city)
