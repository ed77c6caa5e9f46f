"""Every rule of every table can fail."""

import importlib
import pkgutil

import pytest

from pt_pipeline.orchestration.pipeline import WRITERS
from pt_pipeline.quality import KEY_RULE, inspect_table
from pt_pipeline.tables.catalogue import TABLES
from pt_pipeline.tables.schema import Column, Rule, Table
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


@pytest.mark.parametrize(("unknown_stops", "passed"), [(2, True), (3, False)])
def test_a_rule_tolerates_its_share_of_the_rows_that_it_is_about(db, unknown_stops, passed):
    rule = Rule(
        "known", "Stops are known.", "stop like 'x%'", among="stop is not null", tolerance=0.5, example="stop"
    )
    table = Table(
        "taps", group="", period="whole", row="", columns=[Column("stop", "VARCHAR", "")], rules=[rule]
    )
    stops = ["x1", "x2", "x2", "a", "b"][3 - unknown_stops :][:4]
    load(db, table, [{"stop": stop} for stop in [*stops, None, None, None]])

    [finding] = inspect_table(db, table).findings

    assert (finding.passed, finding.violations, finding.rows) == (passed, unknown_stops, 4)
    assert finding.examples == ([] if passed else ["x2", "x1"])
