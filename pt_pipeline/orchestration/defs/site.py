"""A project as Dagster names it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import get_args

import dagster as dg

from pt_pipeline.orchestration.defs.partitions import partitions_by_period
from pt_pipeline.orchestration.plan.pipeline import STEPS
from pt_pipeline.orchestration.plan.planner import Batch
from pt_pipeline.project import Project
from pt_pipeline.quality.findings import CheckName
from pt_pipeline.tables.schema import Period, Table

JOB_NAMES: dict[Period, str] = {"day": "build_day", "month": "build_month", "whole": "build_project"}


@dataclass
class Site:
    """A project's place in a deployment. With a prefix, none of its names is another project's."""

    project: Project
    """As it was when the definitions were loaded."""
    prefix: tuple[str, ...] = ()
    reports_url: str | None = None

    @property
    def root(self) -> Path:
        return self.project.root

    @cached_property
    def partitions(self) -> dict[Period, dg.PartitionsDefinition | None]:
        return partitions_by_period(self.project.settings)

    def name(self, name: str) -> str:
        """For a job, a sensor, a group or anything else that is not an asset."""
        return "_".join([*self.prefix, name]).replace("-", "_")

    def key(self, table: Table) -> dg.AssetKey:
        return dg.AssetKey([*self.prefix, table.name])

    def job_name(self, period: Period) -> str:
        return self.name(JOB_NAMES[period])

    def checks_of(self, table: Table) -> list[CheckName]:
        """Those that its build evaluates."""
        has = {"blocking", *(rule.severity for rule in table.rules)}
        return [
            name
            for name in get_args(CheckName)
            if name in has or (name == "expectations" and table.name in self.project.suites)
        ]

    def selection(self, batch: Batch) -> tuple[list[dg.AssetKey], list[dg.AssetCheckKey]]:
        """A batch's assets and checks. Whether they are up to date is shown when all the runs have ended."""
        tables = [table for step in STEPS if step.name in batch.steps for table in step.writes]
        checks = [
            dg.AssetCheckKey(self.key(table), name) for table in tables for name in self.checks_of(table)
        ]
        return list(map(self.key, tables)), checks
