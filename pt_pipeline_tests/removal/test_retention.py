"""Closed months lose their riders' rows, and no published figure changes."""

import shutil
from datetime import date

import dagster as dg
import pytest

from pt_pipeline import Project
from pt_pipeline.definitions import build_definitions
from pt_pipeline.ingest.archive.reopening import reopen_month
from pt_pipeline.integrity import find_damage
from pt_pipeline.orchestration.build.prerequisites import read_new_files
from pt_pipeline.orchestration.build.retention import expire_months, overdue_months, retention_notes
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.tables.catalogue import TABLES
from pt_pipeline_tests.ingest.agency import TAPS, tap
from pt_pipeline_tests.orchestration.launching import materialize, mirror, unsynced
from pt_pipeline_tests.projects import SETTINGS, land_rides, new_project, pt_pipeline, query, results, update
from pt_pipeline_tests.removal.conftest import SMALL_MODEL
from pt_pipeline_tests.removal.traces import card, traces

KEEP_ONE = "\n[privacy]\nkeep_months = 1\n"
ONLY_IN_MAY = [card(rider) for rider in range(10)]
TOTALS = [
    name
    for name, table in TABLES.items()
    if not table.is_rider_level and table.group not in ("raw", "freshness") and not name.startswith("report")
]


def published(root):
    tables = results(root)
    return {name: tables[name] for name in TOTALS} | {"May": (root / "reports/2019-05.html").read_bytes()}


def configure(root, settings):
    (root / "pipeline.toml").write_text(settings)


def test_months_are_counted_from_the_newest_fares_and_none_goes_before_it_is_built(tmp_path):
    root = new_project(tmp_path)
    configure(root, SETTINGS.replace("end_date", "# ") + KEEP_ONE)
    land_rides(root, "fares.csv", "05-06", "06-03", riders=range(30))
    land_rides(root, "wrong_clock.csv", "12-24", riders=[1])
    read_new_files(Project(root))
    planner = Planner(Project(root))

    assert [(one.month, one.fares) for one in overdue_months(planner)] == [(date(2019, 5, 1), 60)]
    assert list(expire_months(planner)) == []

    (root / "landing/afc/seventh.csv").write_text("who,when\nme,2019-05-07\n")
    read_new_files(Project(root))
    [overdue] = overdue_months(Planner(Project(root)))
    assert overdue.waits_until == "landing/afc/seventh.csv is corrected or removed"
    assert "keeps its riders' rows until deliveries is built" in next(retention_notes(planner))


@pytest.mark.services
def test_a_ride_across_the_months_end_goes_whole_and_comes_back_when_the_month_is_reopened(tmp_path):
    root = new_project(tmp_path, KEEP_ONE)
    (root / "landing/afc/may.csv").write_text(TAPS + tap(card(1), "on", "Home", "02:50", day="2019-06-01"))
    june = [(card(1), "off", "Work", "03:10"), (card(2), "off", "Work", "03:10")]
    (root / "landing/afc/june.csv").write_text(TAPS + "".join(tap(*it, day="2019-06-01") for it in june))
    update(root)
    assert traces(root, [card(1)]) == []
    assert query(root, "select count(*) from calibrated_stages") == [(1,)]

    configure(root, SETTINGS)
    reopen_month(Project(root).store, date(2019, 5, 1))
    update(root)
    assert query(root, "select board_stop, alight_stop from calibrated_stages order by service_date") == [
        ("Home", "Work"),
        (None, "Work"),
    ]


@pytest.mark.services
def test_the_run_removes_a_months_riders_says_so_and_changes_no_figure(surveyed):
    before = published(surveyed)
    assert query(surveyed, "select respondents from commuter_model") == [(40,)]
    pt_pipeline("rider", card(2), "--month", "2019-05", "--project", surveyed)
    configure(surveyed, SETTINGS + SMALL_MODEL + KEEP_ONE)

    printed = pt_pipeline("run", "--project", surveyed)

    assert "May 2019 is past privacy.keep_months = 1. Removed its 160 fare records, its 40 quest" in printed
    assert traces(surveyed, ONLY_IN_MAY) == []
    assert query(surveyed, "select min(service_date) from raw_afc") == [(date(2019, 6, 3),)]
    assert published(surveyed) == before
    assert update(surveyed) == []


@pytest.mark.services
def test_what_is_kept_outlasts_late_files_settings_damage_and_a_restore(surveyed, tmp_path):
    before = published(surveyed)
    configure(surveyed, SETTINGS + SMALL_MODEL + KEEP_ONE)
    update(surveyed)

    configure(surveyed, SETTINGS + SMALL_MODEL.replace("networks = 3", "networks = 4"))
    land_rides(surveyed, "late.csv", "05-09", riders=range(5))
    next((surveyed / "store/v1/archive/kept").rglob("commuter_model/data.parquet")).unlink()
    (surveyed / "reports/2019-05.html").unlink()
    assert len(find_damage(Project(surveyed).store)) == 1
    update(surveyed)
    assert "late.csv was read after May 2019 was closed" in next(retention_notes(Planner(Project(surveyed))))
    assert published(surveyed) == before
    assert traces(surveyed, ONLY_IN_MAY) == []

    restored = tmp_path / "restored"
    shutil.copytree(surveyed / "store/v1/archive", restored / "store/v1/archive")
    for name in ("pipeline.toml", "rider.key"):
        shutil.copy(surveyed / name, restored)
    update(restored)
    assert published(restored) == before
    assert find_damage(Project(restored).store, thorough=True) == []


@pytest.mark.services
def test_only_a_whole_new_wave_replaces_the_kept_model(surveyed):
    configure(surveyed, SETTINGS + SMALL_MODEL + KEEP_ONE)
    update(surveyed)
    for last, respondents in [(12, 40), (40, 30)]:
        answers = "".join(f"{card(rider)},{rider % 2 == 0},2019-06-20\n" for rider in range(10, last))
        (surveyed / "landing/survey/june.csv").write_text("card_id,is_commuter,survey_date\n" + answers)
        update(surveyed)
        assert query(surveyed, "select respondents from commuter_model") == [(respondents,)]


@pytest.mark.services
def test_narrower_dates_keep_the_report_the_model_and_the_next_months_count(surveyed):
    before, everything = published(surveyed), results(surveyed)
    configure(surveyed, SETTINGS.replace("05-01", "06-01") + SMALL_MODEL)
    update(surveyed)
    assert published(surveyed) == before
    assert query(surveyed, "select distinct month from rider_segments") == [(date(2019, 6, 1),)]

    configure(surveyed, SETTINGS + SMALL_MODEL)
    update(surveyed)
    assert results(surveyed) == everything
    assert list((surveyed / "store/v1/archive/kept").iterdir()) == []


@pytest.mark.services
def test_the_sensor_removes_a_month_says_so_and_comes_to_rest(surveyed):
    configure(surveyed, SETTINGS + SMALL_MODEL + KEEP_ONE + "[sensor]\nquiet_seconds = 0")
    definitions = build_definitions(surveyed)
    with dg.DagsterInstance.ephemeral() as instance:

        def tick():
            context = dg.build_sensor_context(instance=instance, definitions=definitions)
            return definitions.resolve_sensor_def("keep_up_to_date").evaluate_tick(context)

        assert "Removed its 160 fare records" in tick().skip_message
        while requests := (last := tick()).run_requests:
            for one in requests:
                options = {"asset_selection": one.asset_selection, "tags": one.tags, "instance": instance}
                assert materialize(surveyed, one.job_name, one.partition_key, **options).success
        assert last.skip_message.startswith("Up to date. The model stays")
        assert traces(surveyed, ONLY_IN_MAY) == []

        mirror(surveyed, instance)
        assert unsynced(surveyed, instance) == set()

        report = (surveyed / "reports/2019-05.html").read_bytes()
        assert materialize(surveyed, "build_month", "2019-05-01", instance=instance).success
        assert (surveyed / "reports/2019-05.html").read_bytes() == report
