"""The user's own suites, as Great Expectations saves them."""

import json

import great_expectations as gx
import pytest

from pt_pipeline import Project
from pt_pipeline.errors import UsageError
from pt_pipeline.quality import inspect_table, own_expectations
from pt_pipeline.tables.schema import RIDER_ID, Column, Table
from pt_pipeline_tests.orchestration.launching import materialize
from pt_pipeline_tests.projects import land_rides, new_project

E = gx.expectations
TABLE = Table(
    "rides", about="", group="", period="day", row="", columns=[RIDER_ID, Column("minutes", "DOUBLE", "")]
)


def save(path, *expectations):
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        json.dumps(gx.ExpectationSuite("mine", [one.copy() for one in expectations]).to_json_dict())
    )
    return path


@pytest.fixture
def problems(db, tmp_path, monkeypatch):
    """Of ten rides of 0 to 9 minutes, by five riders, which are read three at a time."""
    monkeypatch.setattr(own_expectations, "CHUNK_ROWS", 3)
    db.execute(
        "create table rides as select 777000 + range % 5 as rider_id, range::double as minutes from range(10)"
    )

    def problems(*expectations):
        findings = inspect_table(db, TABLE, [save(tmp_path / "rides.json", *expectations)]).findings
        return [finding.message.partition("not met: ")[2] for finding in findings]

    return problems


@pytest.mark.parametrize(
    ("expectation", "expected"),
    [
        (E.ExpectColumnValuesToBeBetween(column="minutes", max_value=7), ["2 of 10 rows fail."]),
        (E.ExpectColumnValuesToBeBetween(column="minutes", max_value=7, mostly=0.8), []),
        (E.ExpectColumnValuesToNotBeNull(column="minutes"), []),
        (E.ExpectColumnValuesToBeUnique(column="rider_id"), ["10 of 10 rows fail."]),
        (E.ExpectColumnMeanToBeBetween(column="minutes", min_value=5), ["the value is 4.5."]),
        (E.ExpectColumnMaxToBeBetween(column="rider_id", max_value=5), ["the values differ."]),
        (E.ExpectTableRowCountToBeBetween(min_value=11), ["the value is 10."]),
        (E.ExpectTableColumnCountToEqual(value=2), []),
        (
            E.UnexpectedRowsExpectation(unexpected_rows_query="select * from {batch} where minutes > 6"),
            ["its query finds 3 rows."],
        ),
        (E.ExpectColumnValuesToNotBeNull(column="hours"), ["it cannot be run: it names no column of rides."]),
    ],
)
def test_an_expectation_is_judged_on_the_whole_table(problems, expectation, expected):
    assert problems(expectation) == expected


def test_whole_columns_that_do_not_fit_are_not_loaded(problems, monkeypatch):
    monkeypatch.setattr(own_expectations, "BYTES_PER_VALUE", 10**12)
    [problem] = problems(
        E.ExpectColumnValuesToBeUnique(column="minutes"), E.ExpectColumnValuesToNotBeNull(column="minutes")
    )
    assert "do not fit" in problem


@pytest.mark.parametrize("text", ["{", "[]", '{"expectations": [{"type": "expect_miracles"}]}'])
def test_a_faulty_suite_is_named(db, problems, tmp_path, text):
    (tmp_path / "rides.json").write_text(text)
    [finding] = inspect_table(db, TABLE, [tmp_path / "rides.json"]).findings
    assert "rides.json" in finding.message


def test_a_suite_is_a_check_of_its_asset(tmp_path):
    land_rides(new_project(tmp_path), "may.csv", "05-06")
    save(
        tmp_path / "expectations/raw_afc.modes.json",
        E.ExpectColumnValuesToBeInSet(column="mode", value_set=["bus"]),
    )

    result = materialize(tmp_path, "build_day", "2019-05-06")

    assert result.success
    [check] = [check for check in result.get_asset_check_evaluations() if not check.passed]
    assert (check.asset_key.path, check.check_name) == (["raw_afc"], "expectations")
    assert "expectations/raw_afc.modes.json) is not met: 24 of 24 rows fail." in check.description

    save(tmp_path / "expectations/chains.json")
    with pytest.raises(UsageError, match=r"as in travel_chains\.json"):
        Project(tmp_path)
