"""`pt-pipeline run`."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from pt_pipeline.cli.summary import show_summary
from pt_pipeline.cli.terminal import progress_bars, say
from pt_pipeline.errors import UsageError
from pt_pipeline.integrity import find_damage
from pt_pipeline.orchestration.build.alerts import send_alerts
from pt_pipeline.orchestration.launch.updating import bring_up_to_date
from pt_pipeline.orchestration.plan.pipeline import STEPS
from pt_pipeline.orchestration.plan.planner import Batch
from pt_pipeline.periods import last_day_of
from pt_pipeline.project import Project
from pt_pipeline.store.locks import COMMAND_LOCK, is_locked

GROUPS = {step.name: step.writes[0].group for step in STEPS}
TITLES = {
    "raw": "Reading files",
    "calibration": "Days to chains",
    "chains": "Days to chains",
    "graph": "Graphs and indicators",
    "indicators": "Graphs and indicators",
    "survey": "Survey and model",
    "model": "Survey and model",
    "results": "Segments and reports",
    "demand": "Segments and reports",
}


def run_project(root: Path, first: date | None = None, last: date | None = None) -> int:
    """Build what is stale under progress bars, print the summary, and return the exit status."""
    if first and last and last < first:
        raise UsageError("--to is before --from.")
    project = Project(root)
    if is_locked(project.store, COMMAND_LOCK):
        say("Waiting for another `pt-pipeline run` in this project to finish.")
    else:
        for damage in find_damage(project.store):
            say(damage.describe(project.root) + (" Repairing it." if damage.is_repairable else ""), "yellow")
    bars = progress_bars()

    def track(wave: list[Batch], ended: Iterator[Batch]) -> None:
        bars.start()
        main_batch = next((batch for batch in wave if batch.partition), wave[0])
        title = TITLES[GROUPS[main_batch.steps[-1]]]
        if bars.tasks and (latest := bars.tasks[-1]).description == title:
            bars.update(latest.id, total=latest.completed + len(wave))
        else:
            bars.add_task(title, total=len(wave))
        for _ in ended:
            bars.advance(bars.task_ids[-1])

    try:
        planner = bring_up_to_date(project, first or date.min, last_day_of(last) if last else date.max, track)
    finally:
        if bars.tasks:
            bars.stop()
    status = show_summary(planner)
    if fault := send_alerts(planner):
        say(fault, "yellow")
    return status
