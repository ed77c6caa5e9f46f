"""The Dagster code location, for the project in `PT_PIPELINE_PROJECT` or else the default one.

`build_definitions` gives any project's definitions, for a deployment of your own.
"""

import functools

import dagster as dg

from pt_pipeline.errors import DataError, UsageError
from pt_pipeline.folders import default_project
from pt_pipeline.orchestration.defs import build_definitions, fault_definitions, own_definitions
from pt_pipeline.orchestration.launch.forking import fork_runs
from pt_pipeline.project import Project

__all__ = ["build_definitions", "defs"]
defs: dg.Definitions


@functools.cache
def __getattr__(name: str) -> dg.Definitions:
    # Made on first use, so that importing `build_definitions` needs no default project.
    if name != "defs":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    fork_runs()
    root = default_project().resolve()
    try:
        return own_definitions(Project(root))
    except (UsageError, DataError) as error:
        return fault_definitions(root, error)


def __dir__() -> list[str]:
    return __all__
