"""The Dagster instance in a project's folder, which the command line, the UI and the workers share."""

import json
import shutil
from pathlib import Path
from typing import Any

from pt_pipeline.project import Project
from pt_pipeline.store.locks import workspace

HOME = ".dagster"
CREATED = "created"


def prepare_instance(project: Project) -> Path:
    """Write the instance's configuration from pipeline.toml, create its databases, and return its folder."""
    import dagster as dg

    home = project.root / HOME
    home.mkdir(mode=0o770, exist_ok=True)
    with workspace(project.store, "instance") as folder:
        (folder / "dagster.yaml").write_text(json.dumps(_configuration(project, home), indent=2))
        (folder / "dagster.yaml").replace(home / "dagster.yaml")
        if not (home / CREATED).exists():  # Dagster never finishes a database that a killed process began
            for databases in ("history", "schedules"):
                shutil.rmtree(home / databases, ignore_errors=True)
        dg.DagsterInstance.from_config(str(home)).dispose()
        (home / CREATED).touch()
    return home


def _configuration(project: Project, home: Path) -> dict[str, Any]:
    cluster = project.settings.cluster
    shared = {
        "telemetry": {"enabled": False},
        "python_logs": {"python_log_level": "WARNING"},  # for the terminal; the UI still has every event
        "nux": {"enabled": False},
        "concurrency": {
            "runs": {
                "max_concurrent_runs": cluster.runs if cluster else project.settings.resources.worker_count
            }
        },
        "run_queue": {"dequeue_interval_seconds": 1},
        "retention": {"sensor": {"purge_after_days": {"skipped": 1}}},
        # Steps print nothing, and capturing output costs two processes a run.
        "compute_logs": {
            "module": "dagster._core.storage.noop_compute_log_manager",
            "class": "NoOpComputeLogManager",
        },
    }
    if cluster is None:
        return shared | {
            key: {
                "module": "pt_pipeline.orchestration.launch.sqlite",
                "class": name,
                "config": {"base_dir": str(home / folder)},
            }
            for key, name, folder in [
                ("event_log_storage", "EventLog", "history"),
                ("run_storage", "SqliteRunStorage", "history"),
                ("schedule_storage", "SqliteScheduleStorage", "schedules"),
            ]
        }
    # dagster-postgres brings psycopg2, which is no longer SQLAlchemy's default.
    postgres_url = cluster.postgres_url.replace("postgresql://", "postgresql+psycopg2://", 1)
    return shared | {
        "storage": {"postgres": {"postgres_url": postgres_url}},
        "run_launcher": {
            "module": "dagster_celery.launcher",
            "class": "CeleryRunLauncher",
            "config": {"broker": cluster.redis_url, "backend": cluster.redis_url},
        },
    }
