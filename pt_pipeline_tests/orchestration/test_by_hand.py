"""What is launched by hand ends where `pt-pipeline run` does, and Dagster shows the state of the store."""

import dagster as dg
import pytest

from pt_pipeline import Project
from pt_pipeline.ingest.archive.withdrawal import withdraw
from pt_pipeline_tests.orchestration.launching import materialize, mirror, not_green, said_by, unsynced
from pt_pipeline_tests.projects import SETTINGS, land_rides, new_project, query, update

REPORT = [dg.AssetKey("report")]
STILL_WAITING = {"input_freshness.warning"}  # the tests' fares stop long before end_date

pytestmark = pytest.mark.services


def test_a_month_or_its_report_first_builds_all_that_it_needs(tmp_path, instance):
    land_rides(new_project(tmp_path), "may.csv", "05-06", "05-07")
    assert materialize(tmp_path, "build_month", "2019-05-01", instance=instance).success
    assert set(update(tmp_path)) == {"input_freshness", "rejected_rows", "report_index"}
    assert query(tmp_path, "select rows from row_ledger where source = 'afc'") == [(48,)]

    (tmp_path / "pipeline.toml").write_text(SETTINGS + "[chains]\nmax_gate_wait_minutes = 33")
    assert materialize(
        tmp_path, "build_month", "2019-05-01", instance=instance, asset_selection=REPORT
    ).success
    assert update(tmp_path) == []
    assert (unsynced(tmp_path, instance), not_green(tmp_path, instance)) == (set(), STILL_WAITING)


def test_a_changed_setting_shows_what_is_out_of_date(built, instance):
    mirror(built, instance)
    assert (unsynced(built, instance), not_green(built, instance)) == (set(), STILL_WAITING)

    (built / "pipeline.toml").write_text(SETTINGS + "[chains]\nmax_wait_minutes = 33")
    mirror(built, instance)

    assert "travel_chains" in unsynced(built, instance)
    assert {"travel_chains.up_to_date", "report.up_to_date"} <= not_green(built, instance)
    assert "calibrated_stages.up_to_date" not in not_green(built, instance)
    assert said_by(instance, "travel_chains", "up_to_date").startswith(
        "Out of date for 2019-05-06 to 2019-05-07, 2019-06-03."
    )


def test_a_new_file_leaves_nothing_unsynced_and_a_withdrawn_month_is_not_shown(built, instance):
    mirror(built, instance)
    land_rides(built, "late.csv", "05-08")
    withdraw(Project(built).store, built / "landing/afc/june.csv")
    update(built)
    mirror(built, instance)

    assert (unsynced(built, instance), not_green(built, instance)) == (set(), STILL_WAITING)
    assert instance.get_materialized_partitions(REPORT[0]) == {"2019-05-01"}
    assert len(instance.get_materialized_partitions(dg.AssetKey("travel_chains"))) == 3

    reported = instance.event_log_storage.get_maximum_record_id()
    mirror(built, instance)
    assert instance.event_log_storage.get_maximum_record_id() == reported


@pytest.mark.parametrize(
    ("lon", "asset", "check", "reason"),
    [
        (-3.6, "raw_gps", "blocking", "latitude and longitude swapped"),
        (116.3, "deliveries", "warning", "not swapped"),
    ],
)
def test_a_swapped_gps_file_is_named_and_all_is_green_once_it_is_forgotten(
    tmp_path, instance, lon, asset, check, reason
):
    root = new_project(tmp_path)
    (root / "landing/network/stops.csv").write_text(f"stop_id,lat,lon\nHome,40.4,{lon}\nWork,40.5,{lon}\n")
    land_rides(root, "may.csv", "05-06")
    assert materialize(root, "build_day", "2019-05-06", instance=instance).success
    before = not_green(root, instance)

    wrong = root / "landing/gps/avl.csv"
    wrong.write_text(f"vehicle_id,time,lat,lon\nV1,2019-05-06 08:00,{lon},40.4\n")
    materialize(root, "build_day", "2019-05-06", instance=instance)
    if check == "blocking":  # a day that passes afterwards must not hide it
        materialize(root, "build_day", "2019-05-07", instance=instance, asset_selection=[dg.AssetKey(asset)])
    assert "landing/gps/avl.csv" in said_by(instance, asset, check)
    assert reason in said_by(instance, asset, check)

    withdraw(Project(root).store, wrong)
    materialize(root, "build_project", instance=instance, asset_selection=[dg.AssetKey("deliveries")])
    assert not_green(root, instance) == before
    assert status_of_chains(instance) == "MATERIALIZED"


def status_of_chains(instance):
    key = dg.AssetKey("travel_chains")
    days = dg.DailyPartitionsDefinition("2019-05-01", end_date="2019-07-01", timezone="Asia/Shanghai")
    return instance.get_status_by_partition(key, ["2019-05-06"], days)["2019-05-06"].value


def test_what_needs_a_failed_table_fails_and_says_which(tmp_path):
    land_rides(new_project(tmp_path), "may.csv", "05-06", riders=range(2000))
    (tmp_path / "landing/network/stops.csv").write_text("stop_id,lat,lon\nA,39.9,116.3\nB,39.95,116.4\n")
    result = materialize(tmp_path, "build_day", "2019-05-06", asset_selection=[dg.AssetKey("travel_chains")])
    message = result.failure_data_for_node("travel_chains").error.message
    assert "needs calibrate for 2019-05-06, which failed" in message
    assert "not in the stop list: Home, Work" in message
    assert query(tmp_path, "from travel_chains") == []
