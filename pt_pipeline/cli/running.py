"""`pt-pipeline run`."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from pt_pipeline.cli.summary import show_summary
from pt_pipeline.cli.terminal import progress_bars, say
from pt_pipeline.errors import UsageError
from pt_pipeline.orchestration.pipeline import STEPS
from pt_pipeline.orchestration.planner import Batch
from pt_pipeline.orchestration.updating import bring_up_to_date
from pt_pipeline.periods import last_day_of
from pt_pipeline.project import Project
from pt_pipeline.store.locks import COMMAND_LOCK, is_locked

GROUPS = {step.name: step.writes[0].group for step in STEPS}


def run_project(root: Path, first: date | None = None, last: date | None = None) -> int:
    """Build what is stale under progress bars, print the summary, and return the exit status."""
    if first and last and last < first:
        raise UsageError("--to is before --from.")
    project = Project(root)
    if is_locked(project.store, COMMAND_LOCK):
        say("Waiting for another `pt-pipeline run` in this project to finish.")
    bars = progress_bars()

    def track(wave: list[Batch], ended: Iterator[Batch]) -> None:
        bars.start()
        bar = bars.add_task(_title(wave), total=len(wave))
        for _ in ended:
            bars.advance(bar)

    try:
        planner = bring_up_to_date(project, first or date.min, last_day_of(last) if last else date.max, track)
    finally:
        if bars.tasks:
            bars.stop()
    return show_summary(planner)


def _title(wave: list[Batch]) -> str:
    if wave[0].period == "day":
        return "Days"
    groups = dict.fromkeys(GROUPS[name] for batch in wave for name in batch.steps)
    names = {"raw": "files", "chains": "days' totals"}
    return "Report" if wave[0].steps[-1] == "report" else names.get(last := [*groups][-1], last).capitalize()
