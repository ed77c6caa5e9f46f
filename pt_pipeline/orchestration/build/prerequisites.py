"""Bringing a task's inputs up to date first, so that no run publishes from what is unbuilt or stale."""

from collections.abc import Callable
from contextlib import suppress

from pt_pipeline.errors import DataError
from pt_pipeline.orchestration.build.building import build, private_connection
from pt_pipeline.orchestration.plan.pipeline import RECEIVING, STEPS, wave
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.project import Project

PASSES = 2 * (wave(STEPS[-1]) + 1)
"""One for each wave, with some to spare. Only inputs that keep changing need more."""


def build_inputs(
    task: Task, plan: Callable[[], Planner], reads_new_files: bool, on_built: Callable[[Task], object]
) -> Planner:
    """Build a task's stale ancestors, and return the state that leaves. Raises if an essential one failed."""
    planner, receiving = plan(), Task(RECEIVING, None)
    if reads_new_files and task != receiving and planner.state(receiving) == "stale":
        _attempt(planner.project, [receiving], on_built)
        planner = plan()
    for _ in range(PASSES):
        if not (stale := planner.stale_ancestors(task)):
            break
        _attempt(planner.project, [one for one in stale if wave(one.step) == wave(stale[0].step)], on_built)
        planner = plan()
    else:
        raise DataError(f"The inputs of {task} keep changing. Launch it again when the files have landed.")
    for other, failure in planner.obstacles(task):
        raise DataError(f"{task} needs {other}, which failed: {failure.reason}")
    return planner


def _attempt(project: Project, tasks: list[Task], on_built: Callable[[Task], object]) -> None:
    """A failure is recorded, and leaves out the later steps of its partition. The month then says so."""
    failed = set()
    for task in tasks:
        if task.partition not in failed:
            failed.add(task.partition)
            with suppress(DataError):
                build(project, task)
                failed.remove(task.partition)
            on_built(task)


def read_new_files(project: Project) -> None:
    """Parse what has landed, without building a table. The step that receives them then has little to do."""
    planner, task = Planner(project), Task(RECEIVING, None)
    if planner.state(task) == "stale":
        with private_connection(project, task, is_alone=False) as (db, _):
            planner.deliveries.receive(db)
