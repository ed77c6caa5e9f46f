"""Validating a table of any size against the user's own suites, in bounded memory."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection
from great_expectations.exceptions import GreatExpectationsError
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
from pandas import DataFrame, RangeIndex

from pt_pipeline.database import identifier, parts_to_fit, scalar
from pt_pipeline.quality.expectations import validate
from pt_pipeline.quality.findings import Finding
from pt_pipeline.tables.schema import Table

CHUNK_ROWS = 500_000
BYTES_PER_VALUE = 100
"""In pandas, with the copies that validation makes."""
_ACROSS_ROWS = ("unique", "increasing", "decreasing", "z_score", "_type")
_ROW_BY_ROW = ("expect_column_value", "expect_column_pair_values", "expect_multicolumn")


class _UnusableError(Exception):
    """An expectation that cannot be validated."""


def validate_suites(db: DuckDBPyConnection, table: Table, files: Sequence[Path]) -> Iterator[Finding]:
    """A finding for each expectation that fails. It quotes no row, since rows are personal."""
    rows = scalar(db, f"select count(*) from {table.name}")
    for path in files:
        place = f"{path.parent.name}/{path.name}"
        try:
            expectations = [
                dict(one) for one in json.loads(path.read_text(encoding="utf-8-sig"))["expectations"]
            ]
        except (ValueError, KeyError, TypeError):
            fault = f'{place} is not a suite. Save it as JSON, with a list of "expectations".'
            yield Finding("expectations", path.stem, fault, fault, 0, rows)
            continue
        for number, expectation in enumerate(expectations, 1):
            name = f"{expectation.get('type')} (number {number} in {place})"
            try:
                problem, violations = _validate(db, table, expectation, rows)
            except (_UnusableError, GreatExpectationsError, ValueError, KeyError, TypeError) as error:
                problem, violations = f"it cannot be run: {' '.join(str(error).split())}", 0
            if problem:
                message = f"{name} is not met: {problem.rstrip('.')}."
                yield Finding(
                    "expectations", f"{path.stem}_{number}", message, f"{name} is not met.", violations, rows
                )


def _validate(
    db: DuckDBPyConnection, table: Table, expectation: dict[str, Any], rows: int
) -> tuple[str | None, int]:
    """What is wrong, if anything, and how many rows are at fault."""
    kind, kwargs = expectation["type"], expectation.get("kwargs", {})
    ExpectationConfiguration(kind, kwargs).to_domain_obj()  # raises if it is not one
    if query := kwargs.get("unexpected_rows_query"):
        return _of_query(db, query.replace("{batch}", table.name))
    outcomes = [validate(chunk, [expectation])[0] for chunk in _chunks(db, table, kind, kwargs, rows)]
    if not all(outcome.result or outcome.success for outcome in outcomes):
        raise _UnusableError("check its columns, and that its values are of their type")
    if not outcomes or "unexpected_count" not in outcomes[0].result:
        observed = [outcome.result.get("observed_value") for outcome in outcomes if not outcome.success]
        shown = (
            isinstance(observed[0], int | float) and kwargs.get("column") != "rider_id" if observed else False
        )
        return (f"the value is {observed[0]:,}" if shown else "the values differ") if observed else None, 0
    unexpected, elements, missing = (
        sum(outcome.result.get(count) or 0 for outcome in outcomes)
        for count in ("unexpected_count", "element_count", "missing_count")
    )
    is_met = not unexpected or 1 - unexpected / (elements - missing) >= kwargs.get("mostly", 1) - 1e-12
    return None if is_met else f"{unexpected:,} of {elements - missing:,} rows fail", unexpected


def _chunks(
    db: DuckDBPyConnection, table: Table, kind: str, kwargs: dict[str, Any], rows: int
) -> Iterator[DataFrame]:
    """Only the columns that the expectation names, and a part at a time if each row is judged by itself."""
    names = [identifier(column.name) for column in table.columns if column.name in json.dumps(kwargs)]
    if kind.startswith("expect_table_row_count") and not names:
        yield DataFrame(index=RangeIndex(rows))
    elif kind.startswith(("expect_table_column", "expect_column_to_exist")):
        yield db.table(table.name).limit(0).df()
    elif not names:
        raise _UnusableError(f"it names no column of {table.name}")
    elif kind.startswith(_ROW_BY_ROW) and not any(word in kind for word in _ACROSS_ROWS):
        for batch in db.table(table.name).project(", ".join(names)).to_arrow_reader(CHUNK_ROWS):
            yield batch.to_pandas()
    elif parts_to_fit(db, table.name, BYTES_PER_VALUE * len(names)) > 1:
        raise _UnusableError(
            "it needs whole columns, which do not fit. Raise resources.memory_gb, or use a query"
        )
    else:
        yield db.table(table.name).project(", ".join(names)).to_arrow_table().to_pandas()


def _of_query(db: DuckDBPyConnection, query: str) -> tuple[str | None, int]:
    try:
        found = len(db.sql(query))
    except duckdb.Error as error:  # the text of a fault in a row would quote it
        raise _UnusableError(
            str(error) if isinstance(error, duckdb.ProgrammingError) else "its query fails"
        ) from None
    return f"its query finds {found:,} rows" if found else None, found
