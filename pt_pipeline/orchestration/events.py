"""What the Dagster UI shows of a table: its schema, its figures and pictures, and its two checks."""

import base64
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import dagster as dg

from pt_pipeline.orchestration.building import Built
from pt_pipeline.quality import Finding, Inspection
from pt_pipeline.tables.schema import Severity, Table

CHECKS: dict[Severity, tuple[str, dg.AssetCheckSeverity]] = {
    "blocking": ("Rules that new data must meet to be published.", dg.AssetCheckSeverity.ERROR),
    "warning": ("Signs that the input needs a look.", dg.AssetCheckSeverity.WARN),
}


def column_schema(table: Table) -> dg.TableSchema:
    return dg.TableSchema(
        [
            dg.TableColumn(
                column.name,
                column.type,
                column.description,
                dg.TableColumnConstraints(nullable=not column.required),
            )
            for column in table.columns
        ]
    )


def check_specs(table: Table, partitions: dg.PartitionsDefinition | None) -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(name, asset=table.name, description=CHECKS[name][0], partitions_def=partitions)
        for name in _severities(table)
    ]


def metadata(built: Built) -> dict[str, Any]:
    figures = {
        label: round(float(value), 4) if isinstance(value, float | Decimal) else value
        for label, value in built.inspection.figures.items()
        if value is not None
    }
    pictures = {
        title: dg.MetadataValue.md(f"![{title}](data:image/png;base64,{base64.b64encode(png).decode()})")
        for title, png in built.previews.items()
    }
    shown = {
        label: value if isinstance(value, int | float) else str(value) for label, value in figures.items()
    }
    return {"dagster/row_count": built.inspection.rows, **shown, **pictures}


def check_results(table: Table, inspection: Inspection, is_published: bool) -> Iterator[dg.AssetCheckResult]:
    for severity in _severities(table):
        findings = [finding for finding in inspection.findings if finding.severity == severity]
        failed = inspection.failures(severity)
        verdict = f"{len(findings) - len(failed)} of {len(findings)} rules hold."
        yield dg.AssetCheckResult(
            asset_key=table.name,
            check_name=severity,
            passed=not failed,
            severity=CHECKS[severity][1],
            description=verdict if is_published else f"Not published: the last good data stands. {verdict}",
            metadata={
                "rules": dg.MetadataValue.table([*map(_record, sorted(findings, key=lambda f: f.passed))])
            },
        )


def _severities(table: Table) -> list[Severity]:
    return [name for name in CHECKS if name == "blocking" or any(r.severity == name for r in table.rules)]


def _record(finding: Finding) -> dg.TableRecord:
    return dg.TableRecord(
        {
            "rule": finding.rule,
            "result": "passed" if finding.passed else "FAILED",
            "broken": finding.violations,
            "of rows": finding.rows,
            "description": finding.description,
            "examples": ", ".join(finding.examples),
        }
    )
