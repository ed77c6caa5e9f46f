"""The check that says which of a table's partitions are out of date.

Dagster's own "Unsynced" is not shown for a partitioned asset as a whole, and knows nothing of landed files.
"""

from collections.abc import Iterator
from datetime import date
from itertools import groupby

import dagster as dg

from pt_pipeline.errors import UsageError
from pt_pipeline.orchestration.defs.site import Site
from pt_pipeline.orchestration.plan.pipeline import RECEIVING, WRITERS
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.project import Project
from pt_pipeline.tables.schema import Period, Table

UP_TO_DATE = "up_to_date"
SPANS_SHOWN = 6


def up_to_date_checks(site: Site) -> dg.AssetChecksDefinition:
    description = "Whether it was built from today's files, settings and code."
    tables = {site.key(table): table for table in WRITERS}

    @dg.multi_asset_check(
        name=site.name(UP_TO_DATE),
        specs=[dg.AssetCheckSpec(UP_TO_DATE, asset=key, description=description) for key in tables],
        can_subset=True,
    )
    def check(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
        try:
            planner = Planner(Project(site.root))
        except UsageError as error:
            raise dg.Failure(str(error), allow_retries=False) from None
        for key in context.selected_asset_check_keys:
            yield up_to_date(site, planner, tables[key.asset_key])

    return check


def up_to_date(site: Site, planner: Planner, table: Table) -> dg.AssetCheckResult:
    step, problems = WRITERS[table], []
    for states, problem in [
        ({"stale"}, "Files have changed since it was built{}" if step is RECEIVING else "Out of date{}"),
        ({"failed"}, "Its build failed{}"),
        ({"blocked"}, "Something that it needs has failed{}"),
    ]:
        if tasks := [task for task in planner.tasks([step]) if planner.state(task) in states]:
            when = _spans([task.partition for task in tasks if task.partition], step.period)
            cure = (
                f"Materialize it, or turn on {site.name('keep_up_to_date')}."
                if "stale" in states
                else "`pt-pipeline status` says why."
            )
            problems.append(f"{problem.format(when and f' for {when}')}. {cure}")
    return dg.AssetCheckResult(
        asset_key=site.key(table),
        check_name=UP_TO_DATE,
        passed=not problems,
        severity=dg.AssetCheckSeverity.WARN,
        description=" ".join(problems) or "It is up to date.",
    )


def _spans(partitions: list[date], period: Period) -> str:
    """As in `2019-05-06 to 2019-05-09, 2019-05-12`."""
    form = "%Y-%m-%d" if period == "day" else "%Y-%m"
    counts = [day.toordinal() if period == "day" else 12 * day.year + day.month for day in partitions]
    spans = []
    for _, run in groupby(enumerate(partitions), lambda item: counts[item[0]] - item[0]):
        days = [f"{day:{form}}" for _, day in run]
        spans.append(days[0] if len(days) == 1 else f"{days[0]} to {days[-1]}")
    return ", ".join(spans[:SPANS_SHOWN]) + (" and more" if len(spans) > SPANS_SHOWN else "")
