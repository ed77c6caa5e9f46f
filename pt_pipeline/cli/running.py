"""`pt-pipeline run`."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from pt_pipeline.cli.summary import show_summary
from pt_pipeline.cli.terminal import progress_bars, say
from pt_pipeline.errors import UsageError
from pt_pipeline.integrity import find_damage
from pt_pipeline.orchestration.build.alerts import send_alerts
from pt_pipeline.orchestration.build.retention import retention_notes
from pt_pipeline.orchestration.launch.updating import bring_up_to_date
from pt_pipeline.orchestration.plan.pipeline import STEPS
from pt_pipeline.orchestration.plan.planner import Batch, Planner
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
    planner = update_project(Project(root), first or date.min, last_day_of(last) if last else date.max)
    status = show_summary(planner)
    for note in retention_notes(Planner(planner.project)):
        say(note, "yellow")
    if fault := send_alerts(planner):
        say(fault, "yellow")
    return status


def update_project(project: Project, first: date = date.min, last: date = date.max) -> Planner:
    if is_locked(project.store, COMMAND_LOCK):
        say("Waiting for another `pt-pipeline run` in this project to finish.")
    else:
        for damage in find_damage(project.store):
            say(damage.describe(project.root) + (" Repairing it." if damage.is_repairable else ""), "yellow")
    bars, removed = progress_bars(), list[str]()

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
        return bring_up_to_date(project, first, last, track, tell=removed.append)
    finally:
        if bars.tasks:
            bars.stop()
        for line in removed:
            say(line, "bold")
