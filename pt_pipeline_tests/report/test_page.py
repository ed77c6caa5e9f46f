import re
from html.parser import HTMLParser

import pytest

from pt_pipeline.database import connect
from pt_pipeline.orchestration.assets.report import report
from pt_pipeline.report.headline import headline_of
from pt_pipeline.report.page import sections_of
from pt_pipeline.report.sections.quality import incomplete_days
from pt_pipeline.settings.demand import DemandSettings
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline.settings.service import DirectServiceSettings
from pt_pipeline.tables.report import REPORT
from pt_pipeline_tests.report.month import (
    SCRIPT,
    SHARE,
    calendar,
    flow,
    full_month,
    journeys,
    load_month,
    riders,
    route,
)
from pt_pipeline_tests.support import MONTH, broken_rules, keep

SETTINGS = DemandSettings(), DirectServiceSettings(speed_kmh=31)
SECTIONS = sections_of(*SETTINGS)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.source, self.tags, self.texts = path.read_text(encoding="utf-8"), [], []
        self.feed(self.source)
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        if self.lasttag != "style" and data.strip():
            self.texts.append(data.strip())


def page_of(db, folder, simulated=False, **rows_by_table):
    load_month(db, **rows_by_table)
    keep(
        db,
        REPORT,
        report.function(db, MONTH, PrivacySettings(), *SETTINGS, simulated, folder / "report.html"),
    )
    return Page(folder / "report.html")


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    with connect(threads=1) as db:
        return page_of(db, tmp_path_factory.mktemp("report"), **full_month())


def test_it_opens_with_the_count_its_interval_the_method_and_the_months_completeness(full):
    opening = full.text.partition("Commute times")[0]
    for fact in [
        "30 adult cards",
        "26 to 34",
        "70.0% 95% interval: 65.0% to 74.0%",
        "80.0%",
        "Neural network",
        "28 of 31",
        "50% recorded 40% inferred 10% unknown",
    ]:
        assert fact in opening
    assert "1 day could not be built" in opening
    assert "Simulated" not in opening


def test_planning_comes_first_and_the_model_and_survey_last(full):
    titles = re.findall("<h2>(.*)</h2>", full.source)
    assert titles[:3] + titles[-2:] == [
        "Commute times",
        "Hybrid working",
        "Routes and stops",
        "The model",
        "The survey",
    ]


def test_a_candidate_comes_with_the_projects_own_assumptions(full):
    assert "07:15–08:15 10 *50 20 25" in full.text
    assert "1.3 times the straight line at 31 km/h" in full.text
    assert "Hamlet" not in full.source


def test_a_few_days_with_no_verdicts_still_show_stops_routes_loads_and_the_matrix(db, tmp_path):
    tables = journeys(("Mill", "Port", 40)) | {"route_loads": route("7", [40, 0])}
    page = page_of(
        db,
        tmp_path,
        service_days=calendar(6),
        calibrated_stages=riders(student=40)["calibrated_stages"],
        **tables,
    )
    assert {"The busiest routes", "The busiest stops", "Bus 7 towards 동탄역 人民广场"} <= set(page.texts)
    assert "From A Elsewhere A\u2002Mill – 40" in page.text
    assert "Commute times. This needs" in page.text


def test_a_full_month_fills_every_block(full):
    # One of the makers gives tiles. Four give a profile, two maps, a map and a list, and assumptions as well.
    assert full.tags.count("figure") == sum(len(section.makers) for section in SECTIONS) - 1 + 6
    assert not re.search(r"\b(NaN|None|undefined|null)\b", full.text)


def test_it_has_no_script_and_fetches_nothing(full):
    assert not {"script", "link", "img", "image", "iframe"} & set(full.tags)
    assert not re.search(r'(src|href)="[^#]|url\([^#]', full.source)


def test_users_text_stays_text_in_tables_and_charts(full):
    assert {SCRIPT, "=1+1", "동탄역 人民广场"} <= set(full.texts)
    assert "Wed 1: 劳动节" in full.text


def test_small_groups_of_respondents_and_of_transfers_are_hidden(full):
    assert "Mayor" not in full.source
    held_out = full.text.partition("the paper's way")[2].partition("Calibration")[0]
    assert "94%" in held_out  # of 34 commuters; the row of the 9 others would be 100%
    assert "100%" not in held_out
    assert "Lone" not in full.source


def test_long_answers_are_shortened_whole_characters_at_a_time(db, tmp_path):
    counts = {"question": "😀" * 50, "commuters": 10, "non_commuters": 0, "share_of_commuters": 0.5}
    page = page_of(db, tmp_path, survey_demographics=[counts | {"answer": "𠮷" * 50 + end} for end in "ab"])
    assert page.texts.count("𠮷" * 8 + "…") == 2


def test_a_segment_of_nine_riders_is_nowhere(db, tmp_path):
    page = page_of(db, tmp_path, service_days=calendar(), **riders(student=30, staff=10, senior=9))
    assert "Students" in page.texts
    assert "senior" not in page.source.lower()
    assert "Cards 49 of every type" in page.text
    assert {"61.2% (30)", "38.8% (19)"} <= set(page.texts)


def test_a_flow_of_nine_riders_is_nowhere(db, tmp_path):
    page = page_of(db, tmp_path, commuter_flows=[flow(10, "North", "Port"), flow(9, "Hamlet", "Mine")])
    assert "North" in page.texts
    assert "Hamlet" not in page.source


def test_a_share_that_would_give_away_a_few_riders_is_withheld(db, tmp_path):
    page = page_of(db, tmp_path, commuter_share=[SHARE | {"commuters": 47, "share": 0.94, "note": ""}])
    assert "Too few riders to show a commuter share" in page.texts
    assert "94" not in page.text


@pytest.mark.parametrize(
    ("commuters", "shown"),
    [
        pytest.param([0, 20, 40], "ABC", id="no small class"),
        pytest.param([1, 9, 40], "C", id="two small classes"),
        pytest.param([1, 20, 40], "C", id="one could be found by subtraction"),
        pytest.param([29, 20, 40], "C", id="one other adult"),
    ],
)
def test_no_activity_band_gives_away_a_few_riders(db, tmp_path, commuters, shown):
    bands = [
        SHARE | {"band": f"band {name}", "days_from": cards, "classified": cards, "commuters": count}
        for name, cards, count in zip("ABC", [30, 40, 50], commuters, strict=True)
    ]
    assert "".join(re.findall(r"Band (\w) \(", page_of(db, tmp_path, commuter_bands=bands).text)) == shown


@pytest.mark.parametrize(
    ("statuses", "span"),
    [
        pytest.param(dict.fromkeys(range(16, 32), "missing"), "01 to 2019-05-15", id="in progress"),
        pytest.param(dict.fromkeys(range(1, 16), "missing"), "16 to 2019-05-31", id="begins late"),
        pytest.param({30: "missing", 31: "partial"}, "01 to 2019-05-29", id="ends in stray rows"),
        pytest.param({9: "missing", 31: "no_service"}, None, id="ends without service"),
    ],
)
def test_a_partial_month_says_so(db, statuses, span):
    days = [day | {"status": statuses.get(day["service_date"].day, "complete")} for day in calendar()]
    load_month(db, service_days=days)
    expected = [f"This is a partial month: its complete days run from 2019-05-{span}."] if span else []
    assert headline_of(db, PrivacySettings()).cautions == expected


def test_a_failed_day_is_explained_once(db):
    day = {"service_date": MONTH, "status": "complete", "is_blocked": True, "note": "Its build failed."}
    load_month(db, service_days=[day], failed_days=[{"service_date": MONTH, "table_name": "raw_afc"}])
    assert [row["Why"] for row in incomplete_days(db, PrivacySettings()).rows] == ["Its build failed."]


def test_a_scale_item_with_a_comma_counts_once(full):
    assert "Kaiser-Meyer-Olkin 0.81 2 400" in full.text


def test_a_short_month_says_why_there_is_no_share(db, tmp_path):
    page = page_of(db, tmp_path, commuter_share=[{"method": "rule", "note": "Only 3 working days."}])
    assert "cannot say who commutes Only 3 working days." in page.text


def test_the_rule_claims_no_interval(db, tmp_path):
    by_rule = (
        SHARE | {"method": "rule", "note": ""} | {end: None for end in SHARE if end.endswith(("low", "high"))}
    )
    page = page_of(db, tmp_path, commuter_share=[by_rule])
    assert "A rule gives no interval" in page.texts
    assert "95%" not in page.text


def test_a_borrowed_model_and_its_drift_are_at_the_top(db):
    borrowed = SHARE | {"is_borrowed": True, "note": ""}
    load_month(db, commuter_share=[borrowed], feature_drift=[{"has_drifted": True}])
    headline = headline_of(db, PrivacySettings())
    assert "Borrowed model" in [tile.value for tile in headline.tiles]
    assert "travel differently" in headline.cautions[0]


def test_with_no_data_each_section_says_what_would_fill_it(db, tmp_path):
    page = page_of(db, tmp_path, simulated=True)
    assert all(section.needs in page.text for section in SECTIONS)
    assert "Simulated city" in page.text
    assert "svg" not in page.tags
    size = (tmp_path / "report.html").stat().st_size
    assert db.sql("select path, size_bytes from report").fetchall() == [("reports/2019-05.html", size)]
    assert broken_rules(db, REPORT) == set()


def test_its_size_does_not_grow_with_the_riders(db, tmp_path):
    few, many = (
        page_of(db, tmp_path, service_days=calendar(), **riders(commuter=size)) for size in (20, 20_000)
    )
    assert len(many.source) < 1.05 * len(few.source)
