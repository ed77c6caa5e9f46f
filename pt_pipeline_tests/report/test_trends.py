from datetime import date
from http.client import HTTPConnection

import numpy as np
import pytest

from pt_pipeline.report.serving import HOST, reports_port, serving_reports
from pt_pipeline.report.trends.changes import changes_between
from pt_pipeline.report.trends.figures import month_figures
from pt_pipeline.report.trends.page import write_index
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline.tables.chains import SERVICE_DAYS
from pt_pipeline.tables.report import REPORT, TRENDS
from pt_pipeline.tables.results import COMMUTER_SHARE, SEGMENT_MOVEMENT
from pt_pipeline_tests.report.month import SCRIPT, SHARE, calendar, commuting, journeys, load_month
from pt_pipeline_tests.report.test_page import Page
from pt_pipeline_tests.support import broken_rules, keep, load


def counts(commuters, **columns):
    """A month of `trends`, from the commuters by zone."""
    errors = {"day_error": None, "model_error": None}
    return {
        ("commuters", zone): {"measure": "commuters", "zone": zone, "zone_name": zone, "basis": "rule"}
        | {"value": count, "rider_error": count and count**0.5}
        | errors
        | columns
        for zone, count in commuters.items()
    }


def real(before, after, turnover=1):
    return {
        zone for (_, zone), change in changes_between(before, after, turnover, 10).items() if change.is_real
    }


@pytest.mark.parametrize("turnover", [1, 0.2])
def test_among_many_unchanged_districts_a_change_is_seldom_called_real(turnover):
    random = np.random.default_rng(0)
    sizes, alarms = random.integers(30, 300, 200), 0
    for _ in range(40):
        stayers = random.poisson(sizes * (1 - turnover))
        months = (
            counts(dict(enumerate((stayers + random.poisson(sizes * turnover)).tolist()))) for _ in "ab"
        )
        alarms += bool(real(*months, turnover))
    assert alarms <= 4  # 2 are expected; judged one at a time, 10 districts would stand out in every pair


def test_a_change_must_stand_out_more_among_more_districts_and_when_riders_turn_over():
    others = dict.fromkeys(range(500), 400)
    assert real(counts({"Mill": 400}), counts({"Mill": 480})) == {"Mill"}
    assert real(counts({"Mill": 400} | others), counts({"Mill": 480} | others)) == set()
    assert real(counts({"Mill": 400} | others), counts({"Mill": 480} | others), turnover=0.05) == {"Mill"}


def test_a_change_within_the_models_interval_is_noise_however_many_the_riders():
    assert real(counts({None: 1e6}), counts({None: 1.05e6})) == {None}
    assert real(counts({None: 1e6}, model_error=4e4), counts({None: 1.05e6}, model_error=4e4)) == set()


@pytest.mark.parametrize("basis", ["model", None], ids=["another method", "too few days"])
def test_unlike_months_are_not_compared(basis):
    assert changes_between(counts({None: 400}), counts({None: 900}, basis=basis), 1, 10) == {}


def test_a_district_that_empties_has_changed_but_not_one_that_is_redrawn_or_barely_hidden():
    before = counts({"Mill": 300, "Mine": 12, "Port": 300})
    assert real(before, counts({"Mill": None, "Mine": None, "New Port": 300})) == {"Mill"}


@pytest.mark.parametrize(("complete_days", "basis"), [(31, "model"), (15, None)])
def test_a_months_figures_have_errors_and_no_small_group(db, complete_days, basis):
    zones = [commuting(100, hybrid=30), commuting(64, "Mill", hybrid=30), commuting(36, "Port")]
    tables = journeys(("Mill", "Port", 50), ("Port", "Mill", 23), ("Mine", "Mill", 4))
    load_month(
        db, service_days=calendar(complete_days), commuter_share=[SHARE], zone_commuting=zones, **tables
    )
    rows = keep(db, TRENDS, month_figures(db, PrivacySettings())).to_dicts()

    figures = {(row["measure"], row["zone"]): row for row in rows}
    assert [figures["journeys", zone]["value"] for zone in (None, "Mill", "Port", "Mine")] == [
        77,
        50,
        20,
        None,
    ]
    mill = figures["commuters", "Mill"]
    assert (mill["value"], mill["rider_error"], mill["basis"]) == (64, 8, basis)
    assert mill["model_error"] == pytest.approx(64 * 0.08 / 1.96 / 0.6)
    assert figures["commute_minutes", "Mill"]["rider_error"] == 1
    assert figures["journeys", "Mill"]["day_error"] == pytest.approx(50)  # all were made on one day
    assert broken_rules(db, TRENDS) == set()


def index_of(db, folder, *months, is_borrowed=False):
    dates = [date(2019, 5 + number, 1) for number in range(len(months))]
    load(db, REPORT, [{"month": month, "path": f"reports/{month:%Y-%m}.html"} for month in dates])
    load(
        db,
        TRENDS,
        [row | {"month": month} for month, rows in zip(dates, months, strict=True) for row in rows.values()],
    )
    load(db, SERVICE_DAYS)
    load(db, SEGMENT_MOVEMENT)
    load(db, COMMUTER_SHARE, [{"month": month, "is_borrowed": is_borrowed} for month in dates])
    write_index(db, PrivacySettings(), False, folder / "index.html")
    return Page(folder / "index.html")


def test_the_index_links_to_each_month_and_marks_what_changed(db, tmp_path):
    usual = counts({None: 5000, "Mill": 4600, SCRIPT: 400})
    page = index_of(db, tmp_path, usual, usual, counts({None: 4900, "Mill": 4700, SCRIPT: 200}))
    assert all(f'href="2019-0{month}.html"' in page.source for month in "567")
    assert "1 figure changed beyond noise from June to July 2019" in page.texts
    assert f"{SCRIPT} 400 400 ▼\u00a0200 −200 beyond noise" in page.text
    assert "Mill 4,600 4,600 4,700 +100 within noise" in page.text
    assert "svg" in page.tags and "script" not in page.tags


@pytest.mark.parametrize(
    ("months", "answer"),
    [
        (0, "There is no monthly report yet"),
        (1, "May 2019 is the only month so far"),
        (2, "Nothing can be compared from May to June 2019"),
    ],
)
def test_the_index_says_when_there_is_no_trend(db, tmp_path, months, answer):
    assert answer in index_of(db, tmp_path, *[{}] * months).texts


def test_the_index_says_which_months_a_borrowed_model_classified(db, tmp_path):
    page = index_of(db, tmp_path, {}, is_borrowed=True)
    assert "A borrowed model, not tested against a survey here, classified May 2019." in page.text


def test_the_index_is_served_beside_the_months(tmp_path):
    def get(path):
        connection = HTTPConnection(HOST, reports_port(tmp_path))
        connection.request("GET", path)
        with connection.getresponse() as response:
            return response.read().decode() if response.status == 200 else response.status

    (tmp_path / "reports").mkdir()
    for name in ("2019-05", "index", "notes"):
        (tmp_path / f"reports/{name}.html").write_text(name)
    with serving_reports(tmp_path):
        assert [get(path) for path in ("/", "/index.html", "/notes.html")] == ["2019-05", "index", 404]
