"""A step's version: all that decides its results apart from the rows that it reads."""

import functools
import inspect

from pydantic_core import to_json

from pt_pipeline.disk import checksum, short_hash
from pt_pipeline.orchestration.plan.step import Step
from pt_pipeline.project import Project
from pt_pipeline.report.previews import CHARTS
from pt_pipeline.versions import code_version


def step_version(project: Project, step: Step) -> str:
    """Of its code, the settings that it asks for, and the user's expectations of its tables."""
    suites = [checksum(path) for table in step.writes for path in project.suites.get(table.name, ())]
    hiding = project.settings.privacy if any(table.name in CHARTS for table in step.writes) else None
    return short_hash(_code_version(step), to_json([step.settings(project.settings), hiding]), suites)


@functools.cache
def _code_version(step: Step) -> str:
    """A step imports its work within its own body, so that is where its code begins."""
    declared = [
        (table.definition, table.key, table.span, table.rules, table.figures) for table in step.writes
    ]
    limits = [column.rules for table in step.writes for column in table.columns]
    return short_hash(code_version(inspect.getsource(step.function)), declared, limits, step.file)
