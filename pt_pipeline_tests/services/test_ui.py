"""`pt-pipeline ui`: the real daemon and webserver, and a real browser."""

import re
import shutil
import socket
from contextlib import contextmanager

import dagster as dg
import pytest
from playwright.sync_api import sync_playwright

from pt_pipeline import Project
from pt_pipeline.orchestration.defs.runs import UNFINISHED
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline_tests.projects import COMMAND, pt_pipeline, results, twin
from pt_pipeline_tests.services.conftest import free_port, started, wait_until

pytestmark = pytest.mark.services


@contextmanager
def serving(root):
    port = free_port()

    def answers():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with started(*COMMAND, "ui", "--project", root, "--port", port):
        wait_until(answers, "the UI answers")
        with dg.DagsterInstance.from_config(str(root / ".dagster")) as instance:
            yield f"http://127.0.0.1:{port}", instance


def days_run_while_settling(root, instance):
    """Wait for the sensor to finish, and return the days that it ran."""
    earlier = set(instance.get_run_ids())

    def is_settled():
        is_stale = any(Planner(Project(root)).stale_waves())
        return not is_stale and not instance.get_runs(dg.RunsFilter(statuses=UNFINISHED))

    wait_until(is_settled, "the sensor has nothing to do")
    runs = instance.get_runs(dg.RunsFilter(job_name="build_day"))
    return sorted(run.tags["dagster/partition"] for run in runs if run.run_id not in earlier)


def test_the_sensor_follows_files_as_they_land_go_and_are_withdrawn(city, tmp_path):
    root = twin(city, tmp_path / "watched")
    files = (root / "landing").rename(tmp_path / "files")
    with serving(root) as (_, instance):
        shutil.copytree(files, root / "landing", dirs_exist_ok=True)
        assert len(days_run_while_settling(root, instance)) == 16
        assert results(root) == results(city)

        late = root / "landing/afc/late.csv"
        late.write_text("card_id,mode,board_time\n4000000000000001,metro,2019-06-03 12:00:00\n")
        assert days_run_while_settling(root, instance) == ["2019-06-03"]
        with_late_file = results(root)
        assert with_late_file != results(city)

        late.unlink()
        assert days_run_while_settling(root, instance) == []
        assert results(root) == with_late_file

        pt_pipeline("forget", late, "--project", root)
        assert days_run_while_settling(root, instance) == ["2019-06-03"]
        assert results(root) == results(city)


def test_a_backfill_launched_in_the_browser_finishes(city, tmp_path):
    root = shutil.copytree(city, tmp_path / "browsed")
    with serving(root) as (address, instance), sync_playwright() as playwright:
        days_run_while_settling(root, instance)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.set_default_timeout(120_000)

        page.goto(f"{address}/locations/pt_pipeline.definitions/jobs/build_day")
        page.get_by_role("button", name="Materialize all").click()
        page.get_by_role("dialog").get_by_role("textbox").first.fill("[2019-06-01...2019-06-04]")
        page.keyboard.press("Enter")
        page.get_by_role("button", name=re.compile("^Launch")).click()

        def is_complete():
            return [backfill.status.value for backfill in instance.get_backfills()] == ["COMPLETED_SUCCESS"]

        wait_until(is_complete, "the backfill is complete")
        runs = instance.get_runs(dg.RunsFilter.for_backfill(instance.get_backfills()[0].backfill_id))
        assert [run.is_success for run in runs] == [True] * 4
        assert results(root) == results(city)
