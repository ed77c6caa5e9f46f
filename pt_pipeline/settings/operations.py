"""How the pipeline runs, and what it may show. Nothing here changes a rider's results."""

from pydantic import Field

from pt_pipeline.database import machine
from pt_pipeline.settings.base import Section


class PrivacySettings(Section):
    """What reports and flow tables hide, and how long riders' rows are kept."""

    min_group_riders: int = Field(10, ge=2)
    """Groups of fewer riders are hidden."""
    keep_months: int | None = Field(None, ge=1, exclude=True)  # no step's version depends on it
    """Riders' rows are kept for this many months, counting the newest that has fares. Off unless set."""


class ResourceSettings(Section):
    """The share of a machine that the pipeline takes."""

    memory_gb: float | None = Field(None, ge=1)
    """Memory for all runs on a machine together. By default, half of what it, or its container, has."""
    workers: int | None = Field(None, ge=1)
    """Partitions built at once. By default, one per core, but at most one per 3 GB of `memory_gb`."""
    threads: int | None = Field(None, ge=1)
    """DuckDB threads of each worker. By default, the cores are divided among the workers that are busy."""

    @property
    def budget_mb(self) -> int:
        return int(self.memory_gb * 1000 if self.memory_gb else machine().memory_mb / 2)

    @property
    def worker_count(self) -> int:
        return self.workers or max(1, min(machine().cores, self.budget_mb // 3000))


class SensorSettings(Section):
    """Watching the landing folders."""

    quiet_seconds: float = Field(10, ge=0)
    """A file that changed more recently is taken to be still arriving."""


class AlertSettings(Section):
    """Being told when a day, a file or a month fails."""

    webhook_url: str | None = Field(None, pattern="^https?://[^/]")
    """Gets a POST of `{"text": "…"}` once for each failure, as Slack and Teams take it. Off unless set."""


class ClusterSettings(Section):
    """With this block, runs go to Celery workers that share the project's folder."""

    postgres_url: str = Field(pattern="^postgresql")
    """Where Dagster keeps its history."""
    redis_url: str = Field(pattern="^rediss?://")
    """The queue of runs."""
    runs: int = Field(8, ge=1)
    """Runs handed to the workers at once: at least the sum of their `resources.workers`."""
