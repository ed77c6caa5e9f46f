"""The assets, the sensor and the schedule, in real Dagster."""

import subprocess
import sys
import time
from datetime import date, datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import dagster as dg
import pytest

from pt_pipeline import Project
from pt_pipeline.orchestration.defs import build_definitions, runs
from pt_pipeline.orchestration.defs.events import as_text
from pt_pipeline.orchestration.defs.partitions import partitions_by_period
from pt_pipeline.orchestration.defs.sensors import is_held_back
from pt_pipeline.settings import Settings
from pt_pipeline.store.failures import Failure
from pt_pipeline.store.locks import lock
from pt_pipeline.tables.catalogue import TABLES
from pt_pipeline_tests.orchestration.launching import materialize
from pt_pipeline_tests.projects import SETTINGS, land_rides, new_project, query

SPINE = [
    "deliveries",
    "raw_afc",
    "calibrated_stages",
    "travel_chains",
    "indicators",
    "survey_join",
    "commuter_model",
    "rider_segments",
    "report",
]


def tick(root, instance):
    definitions = build_definitions(root)
    context = dg.build_sensor_context(instance=instance, definitions=definitions)
    return definitions.resolve_sensor_def("keep_up_to_date").evaluate_tick(context)


def test_each_table_is_an_asset_with_a_description_a_schema_and_checks(tmp_path):
    definitions = build_definitions(new_project(tmp_path))
    dg.Definitions.validate_loadable(definitions)
    graph = definitions.resolve_asset_graph()

    assert {node.key.to_user_string() for node in graph.asset_nodes} == set(TABLES)
    for node in graph.asset_nodes:
        assert node.code_version and node.metadata["dagster/column_schema"].columns
        assert {check.name for check in node.check_keys} - {"warning"} == {"blocking", "up_to_date"}
        assert graph.get_check_spec(dg.AssetCheckKey(node.key, "blocking")).blocking
    assert len({node.description.splitlines()[0] for node in graph.asset_nodes}) == len(TABLES)
    for upstream, downstream in pairwise(SPINE):
        assert dg.AssetKey(upstream) in graph.get_ancestor_asset_keys(dg.AssetKey(downstream))


def test_loading_the_definitions_imports_no_heavy_library():
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import sys; from pt_pipeline.definitions import defs; print(*sys.modules)"],
        text=True,
    )
    assert not {"torch", "sklearn", "numba", "great_expectations", "altair", "pandas"} & set(loaded.split())


def test_partitions_cover_a_first_part_month_and_the_month_in_progress():
    settings = Settings(timezone="America/Santiago", start_date=date(2019, 5, 20))
    partitions = partitions_by_period(settings)
    assert partitions["day"].get_last_partition_key() == str(settings.today)
    assert partitions["month"].get_first_partition_key() == "2019-05-01"
    assert partitions["month"].get_last_partition_key() == str(settings.today.replace(day=1))


def test_one_day_of_a_new_project_just_works_and_so_does_an_empty_day(tmp_path):
    land_rides(new_project(tmp_path), "may.csv", "05-06", "05-07")

    for day, chains in (("2019-05-06", 24), ("2019-05-20", 0)):
        result = materialize(tmp_path, "build_day", day)
        assert result.success
        event = result.asset_materializations_for_node("travel_chains")[0]
        assert event.metadata["dagster/row_count"].value == chains
        assert all(check.passed for check in result.get_asset_check_evaluations())
    assert query(tmp_path, "select count(*), count(distance_m) from travel_chains") == [(24, 24)]


def test_a_month_has_only_the_days_of_the_project_upstream(tmp_path):
    (tmp_path / "pipeline.toml").write_text(SETTINGS.replace("05-01", "05-20").replace("06-30", "06-10"))
    graph = build_definitions(tmp_path).resolve_asset_graph()
    for month, days in (("2019-05-01", 12), ("2019-06-01", 10)):
        found = graph.get_parent_partition_keys_for_child(
            month, dg.AssetKey("travel_chains"), dg.AssetKey("report")
        )
        assert len(found.partitions_subset) == days
        assert not found.required_but_nonexistent_subset


def test_two_projects_share_a_deployment_with_its_own_assets(tmp_path, instance):
    @dg.asset
    def stops():
        return 1

    cities = {name: new_project(tmp_path / name) for name in ("north", "south")}
    ours = [build_definitions(root, key_prefix=name) for name, root in cities.items()]
    merged = dg.Definitions.merge(*ours, dg.Definitions([stops], executor=dg.multiprocess_executor))
    dg.Definitions.validate_loadable(merged)

    land_rides(cities["south"], "may.csv", "05-06")
    result = merged.resolve_job_def("south_build_day").execute_in_process(
        partition_key="2019-05-06", instance=instance
    )
    assert result.success
    assert {key.path[0] for key in instance.get_asset_keys()} == {"south"}
    assert query(cities["south"], "select count(*) from travel_chains") == [(24,)]


def test_a_failed_check_is_shown_and_nothing_is_published(tmp_path):
    land_rides(new_project(tmp_path), "may.csv", "05-06", riders=range(2000))
    (tmp_path / "landing/network/stops.csv").write_text("stop_id,lat,lon\nA,39.9,116.3\nB,39.95,116.4\n")

    result = materialize(tmp_path, "build_day", "2019-05-06")

    assert not result.success
    [check] = [c for c in result.get_asset_check_evaluations() if not c.passed and c.check_name == "blocking"]
    assert check.asset_key == dg.AssetKey("id_matches")
    assert check.description.startswith("Not published")
    assert query(tmp_path, "from calibrated_stages") == []


def test_the_sensor_waits_for_a_file_to_settle_then_asks_for_its_day(built, instance):
    land_rides(built, "late.csv", "05-09")
    (built / "pipeline.toml").write_text(SETTINGS + "[sensor]\nquiet_seconds = 0")

    [request] = tick(built, instance).run_requests
    assert materialize(
        built, request.job_name, asset_selection=request.asset_selection, tags=request.tags
    ).success
    land_rides(built, "arriving.csv", "05-10")
    (built / "pipeline.toml").write_text(SETTINGS + "[sensor]\nquiet_seconds = 3600")
    for _ in range(2):
        requests = tick(built, instance).run_requests
        for request in requests:
            if request.job_name == "build_project":
                materialize(
                    built, request.job_name, asset_selection=request.asset_selection, tags=request.tags
                )
    requests = tick(built, instance).run_requests
    assert [(request.job_name, request.partition_key) for request in requests] == [
        ("build_day", "2019-05-09")
    ]


def test_the_sensor_rests_when_all_is_current_and_names_a_wrong_setting(built, instance):
    assert tick(built, instance).skip_message == "Up to date."
    definitions = build_definitions(built)
    (built / "pipeline.toml").write_text(SETTINGS + "contry = 'CN'")
    context = dg.build_sensor_context(instance=instance, definitions=definitions)
    assert (
        "contry is not a setting" in definitions.resolve_sensor_def("keep_up_to_date")(context).skip_message
    )


def started_run(instance, tags):
    return instance.add_run(dg.DagsterRun("build_day", status=dg.DagsterRunStatus.STARTED, tags=tags))


def test_the_runs_of_other_teams_and_cities_are_neither_failed_nor_waited_for(built, instance, monkeypatch):
    monkeypatch.setattr(runs, "SECONDS_TO_LOCK", 0)
    other_city = materialize(new_project(built.parent / "other"), "build_project", instance=instance)
    their_tags = instance.get_run_by_id(other_city.run_id).tags
    others = [started_run(instance, {}), started_run(instance, their_tags)]

    assert tick(built, instance).skip_message == "Up to date."
    assert not any(instance.get_run_by_id(run.run_id).is_finished for run in others)
    assert runs.PROJECT_TAG in their_tags


def test_a_run_without_its_lock_is_marked_failed(built, instance, monkeypatch):
    monkeypatch.setattr(runs, "SECONDS_TO_LOCK", 0)
    project = Project(built)
    run = started_run(instance, runs.project_tag(project.store))

    with lock(project.store, f"run.{run.run_id}"):
        assert tick(built, instance).skip_message == "Waiting for the runs in progress."
    assert tick(built, instance).skip_message == "Up to date."
    assert instance.get_run_by_id(run.run_id).is_failure


@pytest.mark.parametrize(
    ("failure", "minutes_ago", "is_held"),
    [
        ({"is_in_the_data": True}, 10_000, True),
        ({"attempts": 1}, 0, False),
        ({"attempts": 3}, 3, True),
        ({"attempts": 3}, 5, False),
    ],
)
def test_bad_data_waits_for_a_change_and_crashes_back_off(failure, minutes_ago, is_held):
    assert is_held_back(Failure(fingerprint="", at=time.time() - 60 * minutes_ago, **failure)) == is_held


def test_the_schedule_asks_for_last_months_report(tmp_path, instance):
    schedule = build_definitions(new_project(tmp_path)).resolve_schedule_def("close_month")

    def close(month):
        noon = datetime(2019, month, 2, 12, tzinfo=ZoneInfo("Asia/Shanghai"))
        return schedule(dg.build_schedule_context(instance, noon))

    assert close(5).skip_message == "April 2019 is outside the project's dates."
    request = close(6)
    assert (request.partition_key, request.asset_selection) == ("2019-05-01", [dg.AssetKey("report")])


def test_a_files_name_is_no_markdown():
    assert as_text("![a](http://b)\n<i>*.csv") == r"![a]\(http://b) \<i>\*.csv"
