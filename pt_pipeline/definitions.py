"""The Dagster code location, for the project in `PT_PIPELINE_PROJECT` or else the default one."""

from pt_pipeline.folders import default_project
from pt_pipeline.orchestration.definitions import definitions_of

defs = definitions_of(default_project())
