"""One partition of one step."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from pt_pipeline.orchestration.plan.step import Step
from pt_pipeline.periods import last_day_of


@dataclass(frozen=True)
class Task:
    step: Step
    partition: date | None

    @property
    def name(self) -> str:
        return f"{self.step.name}.{self.partition}" if self.partition else self.step.name

    @property
    def dates(self) -> tuple[date, date]:
        if self.partition is None:
            return date.min, date.max
        return self.partition, last_day_of(self.partition) if self.step.period == "month" else self.partition

    @property
    def file(self) -> Path | None:
        """What the task writes besides its tables, within the project folder."""
        return Path(self.step.file.format(month=self.partition)) if self.step.file else None

    @property
    def when(self) -> str:
        forms = {"day": " for {:%Y-%m-%d}", "month": " for {:%Y-%m}", "whole": ""}
        return forms[self.step.period].format(self.partition)

    def __str__(self) -> str:
        return self.step.name + self.when
