"""Reading new files ahead of work that was not launched by the planner."""

from collections.abc import Iterator
from itertools import takewhile

from pt_pipeline.errors import DataError, UsageError
from pt_pipeline.orchestration.building import Built, build, private_connection
from pt_pipeline.orchestration.inputs import Task
from pt_pipeline.orchestration.pipeline import RECEIVING, STEPS, wave
from pt_pipeline.orchestration.planner import Planner
from pt_pipeline.project import Project


def prepare_inputs(project: Project, task: Task) -> Iterator[Built]:
    """Let a task that was launched by hand just work: read new files first, and refuse to run on nothing."""
    for step in takewhile(lambda step: wave(step) == 0 and step is not task.step, STEPS):
        if Planner(project).state(Task(step, None)) == "stale":
            yield from build(project, Task(step, None))
    planner = Planner(project)
    if task.step is not RECEIVING and (failure := planner.failure(Task(RECEIVING, None))):
        raise DataError(failure.reason)
    for other, is_essential in planner.prerequisites(task):
        has_data = other.partition in planner.partitions(other.step.period)
        if is_essential and has_data and not planner.stamp(other.step.writes[0], other.partition):
            raise UsageError(f"{task} needs {other}, which has not been built. Materialize that first.")


def read_new_files(project: Project) -> None:
    """Parse what has landed, without building a table. The step that receives them then has little to do."""
    planner, task = Planner(project), Task(RECEIVING, None)
    if planner.state(task) == "stale":
        with private_connection(project, task, is_alone=False) as (db, _):
            planner.deliveries.receive(db)
