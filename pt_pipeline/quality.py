"""Checks: DuckDB counts the rows that break each rule, and Great Expectations judges the counts."""

import functools
import os
from collections import Counter
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from pt_pipeline.database import identifier, literal
from pt_pipeline.tables.schema import Rule, Severity, Table

KEY_RULE = "key_unique"
EXAMPLES_SHOWN = 5


@dataclass(frozen=True)
class Finding:
    """How a table fared against one rule."""

    rule: str
    description: str
    severity: Severity
    violations: int
    rows: int
    passed: bool
    examples: list[str]

    def __str__(self) -> str:
        examples = f" ({', '.join(map(repr, self.examples))})" if self.examples else ""
        return f"{self.violations:,} of {self.rows:,} rows{examples} break this rule: {self.description}"


@dataclass(frozen=True)
class Inspection:
    rows: int
    figures: dict[str, Any]
    findings: list[Finding]

    def failures(self, severity: Severity) -> list[Finding]:
        return [found for found in self.findings if not found.passed and found.severity == severity]


def inspect_table(db: DuckDBPyConnection, table: Table) -> Inspection:
    """Count, measure and check the rows that the connection has under the table's name."""
    rules = table.row_rules
    aggregates = ", ".join(["count(*)", *table.figures.values()])
    [(rows, *figures)] = db.sql(f"select {aggregates} from {table.name}").fetchall()
    breaches = [f"({rule.among}) and ({rule.broken_by})" for rule in rules]
    counts = _count(db, table, {*breaches, *(rule.among for rule in rules)}) if rows else Counter()
    violations, populations = [counts[one] for one in breaches], [counts[rule.among] for rule in rules]
    if table.key:
        rules = [*rules, Rule(KEY_RULE, f"No two rows have the same {', '.join(table.key)}.", "false")]
        violations.append(_repeated_keys(db, table))
        populations.append(rows)

    shares = (broken / max(population, 1) for broken, population in zip(violations, populations, strict=True))
    verdicts = _judge(table.name, tuple(zip(rules, shares, strict=True)))
    findings = [
        Finding(
            rule.name,
            rule.description,
            rule.severity,
            broken,
            population,
            passed=verdicts[rule.name],
            examples=[] if verdicts[rule.name] else _examples(db, table, rule),
        )
        for rule, broken, population in zip(rules, violations, populations, strict=True)
    ]
    return Inspection(rows, dict(zip(table.figures, figures, strict=True)), findings)


def _count(db: DuckDBPyConnection, table: Table, conditions: set[str]) -> Counter[str]:
    """A scan for each, since DuckDB settles most from a column's bounds or dictionary and reads no row."""
    scans = (f"select {literal(one)}, count(*) from {table.name} where {one}" for one in conditions)
    return Counter(dict(db.sql(" union all ".join(scans)).fetchall()))


def _repeated_keys(db: DuckDBPyConnection, table: Table) -> int:
    key = ", ".join(map(identifier, table.key))
    return len(db.table(table.name)) - len(db.sql(f"select distinct {key} from {table.name}"))


def _examples(db: DuckDBPyConnection, table: Table, rule: Rule) -> list[str]:
    if rule.example is None:
        return []
    commonest = db.sql(f"""
        select ({rule.example})::varchar as example from {table.name}
        where ({rule.among}) and ({rule.broken_by})
        group by example order by count(*) desc, example limit {EXAMPLES_SHOWN}
    """)
    return [example for (example,) in commonest.fetchall()]


@functools.lru_cache(maxsize=256)  # most days of a backfill break no rule, and so ask the same question
def _judge(suite_name: str, shares: tuple[tuple[Rule, float], ...]) -> dict[str, bool]:
    """Whether each rule's share of broken rows is within its tolerance."""
    import great_expectations as gx
    import pandas as pd

    suite = gx.ExpectationSuite(
        name=suite_name,
        expectations=[
            gx.expectations.ExpectColumnMaxToBeBetween(column=rule.name, max_value=rule.tolerance)
            for rule, _ in shares
        ],
    )
    measured = pd.DataFrame([{rule.name: share for rule, share in shares}])
    validation = _batch_definition().get_batch({"dataframe": measured}).validate(suite)
    return {result.expectation_config.kwargs["column"]: result.success for result in validation.results}


@functools.cache
def _batch_definition() -> Any:
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("violations").add_dataframe_asset("shares")
    return asset.add_batch_definition_whole_dataframe("table")
