"""`pt-pipeline ui`: the real daemon and webserver, and a real browser."""

import os
import re
import shutil
import socket
import sys
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import dagster as dg
import pytest
from playwright.sync_api import sync_playwright

from pt_pipeline import Project
from pt_pipeline.orchestration.defs.runs import UNFINISHED
from pt_pipeline.orchestration.launch.instance import prepare_instance
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.periods import month_before, month_of
from pt_pipeline.report.serving import reports_url
from pt_pipeline_tests.orchestration.launching import not_green, unsynced
from pt_pipeline_tests.projects import (
    COMMAND,
    SETTINGS,
    land_rides,
    new_project,
    pt_pipeline,
    results,
    twin,
    update,
)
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
        wait_until(lambda: not unsynced(root, instance), "nothing says that it is unsynced", 120)


@contextmanager
def browsing():
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
        page.set_default_timeout(120_000)
        yield page


def launch(page, instance, partitions=None, succeeds=True):
    """Press "Materialize all" on the page that is open, and wait until all that it launched has ended."""
    earlier = set(instance.get_run_ids())
    page.get_by_role("button", name="Materialize all").click()
    if partitions:
        page.get_by_role("dialog").get_by_role("textbox").first.fill(partitions)
        page.keyboard.press("Enter")
    page.get_by_role("button", name=re.compile("^Launch")).click()
    page.get_by_role("dialog").wait_for(state="hidden")  # the page's requests wait while the test sleeps

    def has_ended():
        is_queued = any(backfill.status.value == "REQUESTED" for backfill in instance.get_backfills())
        is_running = instance.get_runs(dg.RunsFilter(statuses=UNFINISHED))
        return set(instance.get_run_ids()) - earlier and not is_queued and not is_running

    wait_until(has_ended, "the runs have ended")
    assert all(run.is_success for run in instance.get_runs() if run.run_id not in earlier) == succeeds
    assert {backfill.status.value for backfill in instance.get_backfills()} <= {"COMPLETED_SUCCESS"}


def stop_the_sensor(page, address):
    page.goto(f"{address}/locations/pt_pipeline.definitions/sensors/keep_up_to_date")
    page.locator("input[type=checkbox]").first.dispatch_event("click")
    page.wait_for_timeout(3000)


def test_what_is_launched_by_hand_ends_where_a_run_does(tmp_path):
    root = new_project(tmp_path / "browsed")
    settings = SETTINGS.replace("05-01", "05-30").replace("06-30", "06-02")  # so both months are partial
    (root / "pipeline.toml").write_text(settings)
    (root / "landing/network/stops.csv").write_text("stop_id,lat,lon\nHome,40.4,-3.6\nWork,40.5,-3.7\n")
    land_rides(root, "may.csv", "05-30", "05-31")
    pt_pipeline("run", "--project", root)
    with serving(root) as (address, instance), browsing() as page:
        stop_the_sensor(page, address)
        land_rides(root, "june.csv", "06-01")

        page.goto(f"{address}/locations/pt_pipeline.definitions/jobs/build_month")
        launch(page, instance, "2019-06-01")
        assert "report.2019-06-01" not in update(twin_with_store(root, tmp_path / "run"))
        page.goto(f"{address}/assets/report")
        page.get_by_role("link", name="Open the latest").click()
        page.wait_for_url(reports_url(root) + "/")
        assert "June 2019" in page.title()
        page.goto(f"{address}/assets/report_index")
        page.get_by_role("link", name="Open it").click()
        page.get_by_role("link", name="May 2019").click()
        page.wait_for_url(reports_url(root) + "/2019-05.html")

        (root / "pipeline.toml").write_text(settings + "[chains]\nmax_wait_minutes = 10")
        wait_until(lambda: "travel_chains.up_to_date" in not_green(root, instance), "the change shows")
        page.goto(f"{address}/asset-groups")
        launch(page, instance)
        wait_until(lambda: not not_green(root, instance), "every check passes")
        assert (unsynced(root, instance), update(root)) == (set(), [])

        swapped = root / "landing/gps/swapped.csv"
        swapped.write_text("vehicle_id,time,lat,lon\nV1,2019-05-31 08:00,-3.6,40.4\n")
        page.goto(f"{address}/locations/pt_pipeline.definitions/jobs/build_day")
        launch(page, instance, "2019-05-31", succeeds=False)
        page.goto(f"{address}/assets/raw_gps?view=checks&checkDetail=blocking")
        page.get_by_text("latitude and longitude swapped: landing/gps/swapped.csv").first.wait_for()

        pt_pipeline("forget", swapped, "--project", root)
        page.goto(f"{address}/locations/pt_pipeline.definitions/jobs/build_project")
        page.get_by_role("button", name="Materialize all").click()
        page.get_by_text("Launched run").wait_for()
        wait_until(lambda: not not_green(root, instance), "all is green again", 300)

        (root / "pipeline.toml").write_text(settings + "contry = 'CN'")

        def shows_the_fault():
            page.goto(f"{address}/asset-groups")
            page.wait_for_timeout(5000)
            return page.get_by_text("pipeline_toml_has_a_fault").count()

        wait_until(shows_the_fault, "the fault is shown", 120)
        page.get_by_text("pipeline_toml_has_a_fault").first.click()
        page.get_by_text("contry is not a setting").first.wait_for()


def twin_with_store(root, copy):
    return shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".dagster"))


EVERY_MINUTE = """
import dagster as dg
from pt_pipeline.definitions import build_definitions
from pt_pipeline.orchestration.defs import schedules

schedules.WHEN = "* * * * *"


def without_sensors(ours):
    kept = ("assets", "asset_checks", "schedules", "jobs", "resources")
    return dg.Definitions(**{name: getattr(ours, name) for name in kept})


defs = without_sensors(build_definitions(".", key_prefix="transit"))
"""


def test_the_daemon_closes_last_month_in_a_deployment_of_the_agencys_own(tmp_path):
    root = new_project(tmp_path)
    month = month_before(month_of(datetime.now(ZoneInfo("Asia/Shanghai")).date()))
    (root / "pipeline.toml").write_text(f'timezone = "Asia/Shanghai"\nstart_date = {month}\n')
    rides = land_rides(root, "rides.csv", "05-06")
    rides.write_text(rides.read_text().replace("2019-05", f"{month:%Y-%m}"))
    (root / "deployment.py").write_text(EVERY_MINUTE)
    home = prepare_instance(Project(root))

    daemon = [Path(sys.executable).with_name("dagster-daemon"), "run", "--python-file", "deployment.py"]
    with (
        started(*daemon, cwd=root, env=os.environ | {"DAGSTER_HOME": str(home)}),
        dg.DagsterInstance.from_config(str(home)) as instance,
    ):
        wait_until(lambda: any(run.is_finished for run in instance.get_runs()), "the schedule has run", 300)
        assert not any(run.is_failure for run in instance.get_runs())
        assert instance.get_materialized_partitions(dg.AssetKey(["transit", "report"])) == {str(month)}
    assert not [name for name in update(root) if str(month) in name]
