"""Every rule of every table can fail."""

import importlib
import pkgutil

import pytest

from pt_pipeline import quality
from pt_pipeline.orchestration.plan.pipeline import WRITERS
from pt_pipeline.quality import inspect_table
from pt_pipeline.tables.catalogue import TABLES
from pt_pipeline.tables.schema import KEY_RULE, Column, Rule, Table
from pt_pipeline_tests.support import broken_rules, load
from pt_pipeline_tests.tables import breaking

CASES = {
    name: rows
    for module in pkgutil.iter_modules(breaking.__path__, f"{breaking.__name__}.")
    for name, rows in importlib.import_module(module.name).CASES.items()
}


def load_empty_neighbours(db, table):
    step = WRITERS[table]
    for other in step.writes:
        load(db, other)
    for reading in step.reads:
        load(db, reading.table, name=reading.view)


def test_every_written_rule_has_a_case():
    assert set(CASES) == {f"{name}.{rule.name}" for name, table in TABLES.items() for rule in table.rules}


@pytest.mark.parametrize("name", CASES)
def test_a_written_rule_fails_on_its_case(db, name):
    table_name, rule = name.split(".")
    load_empty_neighbours(db, TABLES[table_name])
    for table, rows in CASES[name].items():
        load(db, table, rows)
    assert rule in broken_rules(db, TABLES[table_name])


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_an_empty_table_passes_and_each_column_rule_can_fail(db, table):
    load_empty_neighbours(db, table)
    assert broken_rules(db, table) == set()

    too_low = {column.name: column.low - 1 for column in table.columns if column.low is not None}
    too_high = {column.name: column.high + 1 for column in table.columns if column.high is not None}
    unknown = {column.name: "nonsense" for column in table.columns if column.values}
    nothing = {table.columns[0].name: None}
    load(db, table, [nothing, nothing, too_low, too_high, unknown])
    generated = {rule.name for column in table.columns for rule in column.rules}
    assert broken_rules(db, table) >= generated | ({KEY_RULE} if table.key else set())


@pytest.mark.parametrize("period", ["day", "whole"], ids=["by DuckDB", "by Great Expectations"])
@pytest.mark.parametrize(
    ("stops", "messages"),
    [("x2 x2 a b", []), ("x1 x2 x2 a", ["3 of 4 taps name an unknown stop: x2, x1. List it."])],
)
def test_a_rule_tolerates_its_share_of_the_rows_that_it_is_about(db, period, stops, messages):
    problem = "{tap names|taps name} an unknown stop"
    rule = Rule(
        "known",
        problem,
        "List it.",
        "stop like 'x%'",
        among="stop is not null",
        tolerance=0.5,
        example="stop",
    )
    table = Table(
        "taps",
        about="",
        group="",
        period=period,
        row="",
        columns=[Column("stop", "VARCHAR", "")],
        rules=[rule],
    )
    load(db, table, [{"stop": stop} for stop in [*stops.split(), None, None, None]])

    assert [finding.message for finding in inspect_table(db, table).findings] == messages
    assert rule.description == "Some taps name an unknown stop. List it."


@pytest.mark.parametrize("small_rows", [0, 10], ids=["by DuckDB", "by Great Expectations"])
def test_not_a_number_is_out_of_range(db, monkeypatch, small_rows):
    monkeypatch.setattr(quality, "SMALL_ROWS", small_rows)
    table = Table(
        "t", about="", group="", period="whole", row="", columns=[Column("x", "DOUBLE", "", high=1)]
    )
    load(db, table, [{"x": float("nan")}, {"x": None}, {"x": 1.0}])
    [finding] = inspect_table(db, table).findings
    assert finding.message.startswith("1 row has x above 1.")
