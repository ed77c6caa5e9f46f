"""Checking a table against the rules in its declaration.

Great Expectations validates the small tables. It has no DuckDB engine and works in memory, so DuckDB counts
the rows that break each rule in large tables, and in daily ones, of which a backfill builds thousands.
"""

from collections.abc import Sequence
from decimal import Decimal
from math import isfinite
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from pt_pipeline.database import identifier, literal
from pt_pipeline.quality.findings import Finding, Inspection
from pt_pipeline.tables.schema import KEY_RULE, Rule, Table

SMALL_ROWS = 20_000
ONE_SCAN_ROWS = 200_000
EXAMPLES_SHOWN = 5


def inspect_table(db: DuckDBPyConnection, table: Table, suites: Sequence[Path] = ()) -> Inspection:
    """Count, measure and check the rows that the connection has under the table's name."""
    aggregates = ", ".join(["count(*)", *table.figures.values()])
    [(rows, *figures)] = db.sql(f"select {aggregates} from {table.name}").fetchall()
    if 0 < rows <= SMALL_ROWS and table.period != "day":
        from pt_pipeline.quality.expectations import validate_rules

        findings = [_finding(db, table, *breach) for breach in validate_rules(db, table)]
    else:
        findings = check_rules(db, table, rows)
    shown = {
        label: _plain(value)
        for label, value in zip(table.figures, figures, strict=True)
        if value is not None and (not isinstance(value, float) or isfinite(value))
    }
    if suites and rows:
        from pt_pipeline.quality.own_expectations import validate_suites

        findings += validate_suites(db, table, suites)
    return Inspection(rows, shown, findings)


def check_rules(db: DuckDBPyConnection, table: Table, rows: int) -> list[Finding]:
    """What DuckDB finds wrong with the table, which has that many rows."""
    rules = table.all_rules if rows else []
    conditions = {one for rule in rules if rule.name != KEY_RULE for one in (rule.among, rule.breach)}
    counts, findings = _count(db, table, rows, list(conditions)), []
    for rule in rules:
        if rule.name == KEY_RULE:
            violations, among = _repeats(db, table, rows), rows
        else:
            violations, among = counts[rule.breach], counts[rule.among]
        if violations and violations / among > rule.tolerance:
            findings.append(_finding(db, table, rule, violations, among))
    return findings


def _repeats(db: DuckDBPyConnection, table: Table, rows: int) -> int:
    """Sorting hashes shows that there are none in a tenth of the time that counting the keys takes."""
    key = ", ".join(map(identifier, table.key))
    hashes = db.sql(f"select hash({key}) as hash from {table.name}").fetchnumpy()["hash"]
    hashes.sort()
    is_in_doubt = (hashes[1:] == hashes[:-1]).any()
    return rows - len(db.sql(f"select distinct {key} from {table.name}")) if is_in_doubt else 0


def _count(db: DuckDBPyConnection, table: Table, rows: int, conditions: list[str]) -> dict[str, int]:
    """The rows that meet each condition."""
    if not conditions:
        return {}
    # With a scan for each, DuckDB settles most from a column's bounds or dictionary, and reads no row.
    # That pays for the longer planning only in a large table.
    if rows > ONE_SCAN_ROWS:
        scans = (f"select {literal(one)}, count(*) from {table.name} where {one}" for one in conditions)
        return dict(db.execute(" union all ".join(scans)).fetchall())
    counters = ", ".join(f"count(case when {one} then 1 end)" for one in conditions)
    [counts] = db.execute(f"select {counters} from {table.name}").fetchall()
    return dict(zip(conditions, counts, strict=True))


def _finding(db: DuckDBPyConnection, table: Table, rule: Rule, violations: int, among: int) -> Finding:
    examples = []
    if rule.example:
        commonest = db.sql(f"""
            select ({rule.example})::varchar as example from {table.name} where {rule.breach}
            group by example order by count(*) desc, example limit {EXAMPLES_SHOWN + 1}
        """)
        examples = [str(example) for (example,) in commonest.fetchall()]
    places = ", ".join(examples[:EXAMPLES_SHOWN]) + (" and others" if len(examples) > EXAMPLES_SHOWN else "")
    return Finding(
        rule.severity, rule.name, rule.message(violations, among, places), rule.description, violations, among
    )


def _plain(value: Any) -> int | float | str:
    if isinstance(value, float | Decimal):
        return round(float(value), 4)
    return value if isinstance(value, int) else str(value)
