"""`pt-pipeline status`."""

from collections.abc import Iterable
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path

from rich.table import Table as Grid
from rich.text import Text

from pt_pipeline.cli.problems import show_problems
from pt_pipeline.cli.terminal import console, say
from pt_pipeline.orchestration.plan.pipeline import STEPS
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.periods import month_of
from pt_pipeline.project import Project
from pt_pipeline.tables.schema import Period

STYLES = {"failed": "red", "stale": "yellow", "current": "green", "no data": "dim"}


def show_status(root: Path) -> int:
    """Print each month's state and its days', and return the exit status."""
    planner = Planner(Project(root))
    grid = Grid("Month", "Results", "Days", "", box=None, pad_edge=False)
    for month, days in groupby(_calendar(planner), month_of):
        heading: list[str | Text] = [f"{month:%Y-%m}", _styled(_state(planner, "month", month))]
        for state, run in groupby(days, lambda day: _state(planner, "day", day)):
            grid.add_row(*heading, _span(list(run)), _styled(state))
            heading = ["", ""]
    if planner.days:
        console.print(grid)
    if unread := planner.deliveries.unread_files():
        files = ", ".join(f"{count:,} in landing/{source}" for source, count in unread.items())
        say(f"Files not read yet, whose days may change: {files}. Use `pt-pipeline run`.", "yellow")
    elif not planner.days:
        say("No data between start_date and end_date. Fare files go in landing/afc.")
    console.print("Network, survey and model:", _styled(_state(planner, "whole", None)))
    return int(show_problems(planner))


def _calendar(planner: Planner) -> Iterable[date]:
    """Every day from the first that has data to the last, or to `end_date`."""
    if not planner.days:
        return []
    settings = planner.project.settings
    first = max(settings.start_date, planner.months[0])
    last = settings.last_day if settings.end_date else planner.days[-1]
    return (first + timedelta(days=n) for n in range((last - first).days + 1))


def _state(planner: Planner, period: Period, partition: date | None) -> str:
    if partition not in planner.partitions(period):
        return "no data"
    states = {planner.state(Task(step, partition)) for step in STEPS if step.period == period}
    return "failed" if states & {"failed", "blocked"} else "stale" if "stale" in states else "current"


def _span(days: list[date]) -> str:
    return f"{days[0]} to {days[-1]}" if len(days) > 1 else str(days[0])


def _styled(state: str) -> Text:
    return Text(state, STYLES[state])
