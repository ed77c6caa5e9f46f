"""Great Expectations, and a table's rules as its expectations."""

import functools
import os
from collections.abc import Iterator
from typing import Any

import great_expectations as gx
from duckdb import DuckDBPyConnection
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
from pandas import DataFrame

from pt_pipeline.database import identifier
from pt_pipeline.tables.schema import ANY_ROW, Rule, Table


def validate_rules(db: DuckDBPyConnection, table: Table) -> Iterator[tuple[Rule, int, int]]:
    """Each rule that is broken, with how many rows break it and how many it is about."""
    # To pandas NaN is an empty value, but it is out of any range.
    columns = [
        f"if(isnan({name}), 'inf'::double, {name}) as {name}" if column.type == "DOUBLE" else name
        for column in table.columns
        if (name := identifier(column.name))
    ]
    columns += [
        f"if({rule.among}, ({rule.broken_by}) is true, null) as breaks_{rule.name}" for rule in table.rules
    ]
    rows = db.sql(f"select {', '.join(columns)}, 1 as {ANY_ROW} from {table.name}").df()
    rules = table.all_rules
    for rule, outcome in zip(rules, validate(rows, [_expectation(rule) for rule in rules]), strict=True):
        if not outcome.success:
            counts = outcome.result
            among = counts["element_count"] - (0 if rule.expectation else counts["missing_count"])
            yield rule, counts["unexpected_count"], among


def validate(rows: DataFrame, expectations: list[dict[str, Any]]) -> list[Any]:
    """The result of each expectation, which is given as in a suite's JSON."""
    numbered = [
        ExpectationConfiguration(one["type"], one.get("kwargs", {}), meta={"number": number})
        for number, one in enumerate(expectations)
    ]
    batch = _batch_definition().get_batch({"dataframe": rows})
    validation = batch.validate(gx.ExpectationSuite("table", numbered), result_format="BASIC")
    return sorted(validation.results, key=lambda outcome: outcome.expectation_config.meta["number"])


def _expectation(rule: Rule) -> dict[str, Any]:
    """A rule that is written in SQL is validated on a column that says whether each row breaks it."""
    unbroken = {"column": f"breaks_{rule.name}", "value_set": [False], "mostly": round(1 - rule.tolerance, 9)}
    kind, kwargs = rule.expectation or ("expect_column_values_to_be_in_set", unbroken)
    return {"type": kind, "kwargs": kwargs}


@functools.cache
def _batch_definition() -> Any:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("tables").add_dataframe_asset("rows")
    return asset.add_batch_definition_whole_dataframe("table")
