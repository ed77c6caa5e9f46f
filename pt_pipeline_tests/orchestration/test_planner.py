"""A change rebuilds what depends on it, and nothing else."""

from datetime import date

import pytest

from pt_pipeline import Project
from pt_pipeline.ingest.archive.withdrawal import withdraw
from pt_pipeline.orchestration.build.prerequisites import read_new_files
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.store.failures import Failure, record_failure
from pt_pipeline_tests.projects import SETTINGS, days_in, land_rides, new_project, query, results, update


def forget(root, path):
    withdraw(Project(root).store, path)


def test_a_current_project_has_nothing_to_do(built):
    assert update(built) == []


@pytest.mark.services
def test_a_late_file_rebuilds_its_day_and_month_and_forgetting_it_undoes_that(built):
    before = results(built)

    late = land_rides(built, "late.csv", "06-03", riders=[50])
    ran = update(built)
    assert days_in(ran) == {"2019-06-03"}
    assert "report.2019-06-01" in ran
    assert not [name for name in ran if "2019-05" in name]
    assert query(built, "select count(*) from travel_chains") == [(3 * 24 + 2,)]

    late.unlink()
    assert update(built) == ["deliveries"]

    forget(built, late)
    update(built)
    assert results(built) == before


def test_a_months_days_are_judged_by_the_days_of_the_month_before(built):
    land_rides(built, "more.csv", "05-06", "05-07", "05-08", riders=range(100, 200))
    update(built)
    assert query(built, "select fault from service_days where service_date = '2019-06-03'") == [
        ("day_short",)
    ]


def test_forgetting_a_months_only_file_leaves_nothing_of_the_month(built):
    forget(built, built / "landing/afc/june.csv")
    update(built)
    assert query(built, "select month from commuter_share") == [(date(2019, 5, 1),)]
    assert query(built, "select max(service_date) from raw_afc") == [(date(2019, 5, 7),)]
    assert sorted(report.name for report in (built / "reports").iterdir()) == ["2019-05.html", "index.html"]
    assert "2019-06" not in (built / "reports/index.html").read_text()


def test_a_changed_setting_rebuilds_only_what_depends_on_it(built):
    (built / "pipeline.toml").write_text(SETTINGS + "[resources]\nmemory_gb = 3")
    assert update(built) == []

    (built / "pipeline.toml").write_text(
        SETTINGS + "[chains]\nmax_gate_wait_minutes = 720\nreturn_radius_m = 0"
    )
    steps = {name.partition(".")[0] for name in update(built)}
    assert {"travel_chains", "report"} <= steps
    assert not steps & {"deliveries", "raw_afc", "stops", "calibrate"}


def test_a_raised_limit_rebuilds_nothing_that_follows(built):
    (built / "pipeline.toml").write_text(SETTINGS + "[ingest]\nmax_line_kb = 512")
    assert update(built) == ["deliveries"]


def test_the_same_rows_in_a_new_file_rebuild_no_chains(built):
    land_rides(built, "again.csv", "05-07", "05-06")
    steps = {name.partition(".")[0] for name in update(built)}
    assert steps == {
        "deliveries",
        "raw_afc",
        "input_freshness",
        "row_ledger",
        "rejected_rows",
        "report",
        "report_index",
    }


def test_a_month_does_not_read_what_is_stale_of_the_month_before(built):
    land_rides(built, "late.csv", "05-07", riders=[50])
    ran = update(built, first=date(2019, 6, 1))
    assert "rider_segments.2019-05-01" in ran and "report.2019-05-01" not in ran


def test_narrower_dates_leave_no_results_outside_them_and_lose_no_records(built):
    before = results(built)
    (built / "pipeline.toml").write_text(SETTINGS.replace("06-30", "05-31"))
    assert days_in(update(built)) == set()
    assert query(built, "select distinct month from rider_segments") == [(date(2019, 5, 1),)]

    (built / "pipeline.toml").write_text(SETTINGS)
    update(built)
    assert results(built) == before


def test_an_interrupted_day_outside_a_runs_months_does_not_hold_it_up(built):
    land_rides(built, "more.csv", "05-08", "06-04")
    project = Project(built)
    read_new_files(project)
    planner = Planner(project)
    day = next(task for task in planner.tasks() if task.name == "raw_afc.2019-05-08")
    record_failure(project.store, day.name, Failure(fingerprint=planner.fingerprint_of(day)))

    ran = update(built, first=date(2019, 6, 1), is_held_back=lambda failure: False)

    assert days_in(ran) == {"2019-06-04"}
    assert ran.count("row_ledger") == 1


def test_arriving_gps_does_not_hide_that_fares_have_stopped(built):
    (built / "landing/gps/fixes.csv").write_text("vehicle_id,time,lat,lon\nV1,2019-06-30 08:00,39.9,116.3\n")
    update(built)
    assert query(built, "select newest_day from input_freshness") == [(date(2019, 6, 3),)]


def test_a_deleted_report_is_written_again(built):
    (built / "reports/2019-05.html").unlink()
    assert update(built) == ["report.2019-05-01"]


@pytest.mark.services
def test_dates_limit_a_run_and_the_rest_follows_later(built, tmp_path):
    root = new_project(tmp_path / "backfill")
    (root / "rider.key").write_text((built / "rider.key").read_text())
    land_rides(root, "may.csv", "05-06", "05-07")
    land_rides(root, "june.csv", "06-03")

    assert days_in(update(root, first=date(2019, 6, 1))) == {"2019-06-03"}
    assert days_in(update(root)) == {"2019-05-06", "2019-05-07"}
    assert results(root) == results(built)


@pytest.mark.services
def test_the_model_rests_on_the_surveyed_month_alone(built):
    (built / "landing/survey/wave.csv").write_text(
        "card_id,is_commuter,survey_date\n900000000001,yes,2019-05-20\n"
    )
    assert days_in(update(built)) == set()

    land_rides(built, "late_june.csv", "06-04")
    assert "model_training" not in update(built)
    land_rides(built, "late_may.csv", "05-08")
    assert "model_training" in update(built)


@pytest.mark.services
def test_a_blocked_day_keeps_its_last_good_data_and_the_month_says_so(built):
    wrong = built / "landing/gps/swapped.csv"
    (built / "landing/network/moved.csv").write_text(
        "stop_id,lat,lon\nHome,40.4,-3.7\nWork,40.45,-3.6\nShop,40.3,-3.7\n"
    )
    update(built)
    wrong.write_text("vehicle_id,time,lat,lon\nV1,2019-05-07 08:00,-3.7,40.4\n")

    update(built)

    planner = Planner(Project(built))
    failed = [task for task in planner.tasks() if planner.state(task) == "failed"]
    assert [task.name for task in failed] == ["raw_gps.2019-05-07"]
    assert "swapped: landing/gps/swapped.csv" in planner.failure(failed[0]).reason
    assert query(built, "select count(*) from travel_chains where service_date = '2019-05-07'") == [(24,)]
    [(note,)] = query(built, "select note from service_days where service_date = '2019-05-07'")
    assert "raw_gps" in note
    assert update(built) == []

    forget(built, wrong)
    update(built)
    assert query(built, "select note from service_days where service_date = '2019-05-07'") == [(None,)]
