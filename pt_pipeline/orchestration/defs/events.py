"""What the Dagster UI shows of a table: its schema, its figures and pictures, and its checks."""

import re
from collections.abc import Iterator
from typing import Any

import dagster as dg

from pt_pipeline.orchestration.defs.site import Site
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.quality.findings import CheckName, Finding
from pt_pipeline.store.pictures import saved_pictures
from pt_pipeline.store.stamps import Stamp
from pt_pipeline.tables.raw import DELIVERIES
from pt_pipeline.tables.schema import Table

NO_DATA = "no data"
"""The data version of a day or month that has no records, and so is not stored."""
CHECKS: dict[CheckName, str] = {
    "blocking": "Rules that new data must meet to be published.",
    "warning": "Signs that the input needs a look.",
    "expectations": "Your own suites, in the project's expectations folder.",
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


def as_text(message: str) -> str:
    """The UI shows descriptions as Markdown, in which a file's name could be a link or a picture."""
    return re.sub(r"(?<=\])[(:]|[<*~\\]", r"\\\g<0>", " ".join(message.split()))


def data_version(table: Table, stamp: Stamp) -> str:
    """Each day rests on only a few deliveries, but Dagster would take any new one to outdate them all."""
    return "the archive" if table is DELIVERIES else stamp.content


def metadata(site: Site, table: Table, task: Task, stamp: Stamp) -> dict[str, Any]:
    shown: dict[str, Any] = {}
    if task.file:
        shown["file"] = dg.MetadataValue.path(site.root / task.file)
        shown |= (
            {"Open": dg.MetadataValue.url(f"{site.reports_url}/{task.file.name}")} if site.reports_url else {}
        )
    for title, png in saved_pictures(site.project.store, table, task.partition).items():
        shown[title] = dg.MetadataValue.md(f"![{title}](data:image/png;base64,{png})")
    return {"dagster/row_count": stamp.rows, **stamp.figures, **shown}


def check_results(
    site: Site, table: Table, findings: list[Finding], is_published: bool = True
) -> Iterator[dg.AssetCheckResult]:
    for name in site.checks_of(table):
        failed = [finding for finding in findings if finding.check == name]
        problems = as_text(" ".join(finding.message for finding in failed)) or "No problem was found."
        yield dg.AssetCheckResult(
            asset_key=site.key(table),
            check_name=name,
            passed=not failed,
            severity=dg.AssetCheckSeverity.ERROR if name == "blocking" else dg.AssetCheckSeverity.WARN,
            description=problems
            if is_published
            else f"Not published, so the last good data stands. {problems}",
            metadata={finding.rule: finding.violations for finding in failed},
        )
