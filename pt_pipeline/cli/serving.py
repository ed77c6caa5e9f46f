"""`pt-pipeline ui` and `pt-pipeline worker`: Dagster's and Celery's own servers, pointed at a project."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

from pt_pipeline.cli.terminal import say
from pt_pipeline.errors import UsageError
from pt_pipeline.folders import PROJECT_VARIABLE, SETTINGS_FILE
from pt_pipeline.orchestration.instance import prepare_instance
from pt_pipeline.project import Project

HOST = "127.0.0.1"


def serve_ui(root: Path, port: int) -> int:
    """Run the webserver and the daemon until stopped. They restart when a setting that they hold changes."""
    with socket.socket() as probe:
        if probe.connect_ex((HOST, port)) == 0:
            raise UsageError(f"Port {port} is in use. Choose another with --port.")
    # A shell's background job inherits an ignored SIGINT, and Dagster would then ignore SIGTERM too.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    command = [
        sys.executable,
        "-W",
        "ignore",
        "-m",
        "dagster",
        "dev",
        "--module-name",
        "pt_pipeline.definitions",
    ]
    command += ["--host", HOST, "--port", str(port), "--log-level", "warning"]
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            project = Project(root)
            environment = _environment(project)
            say(f"Serving {project.root} at http://{HOST}:{port} and watching for new files. Ctrl-C stops.")
            with subprocess.Popen(command, env=environment, cwd=environment["DAGSTER_HOME"]) as server:
                try:
                    if not _outlives_its_settings(server, project):
                        return server.returncode
                finally:
                    server.terminate()
                    server.wait()
    return 0


def serve_worker(root: Path) -> None:
    project = Project(root)
    if project.settings.cluster is None:
        raise UsageError(f"{project.root / SETTINGS_FILE} has no [cluster] block, so there is no queue.")
    os.environ.update(_environment(project))
    from pt_pipeline.orchestration.cluster import work

    work(project)


def _environment(project: Project) -> dict[str, str]:
    return {**os.environ, PROJECT_VARIABLE: str(project.root), "DAGSTER_HOME": str(prepare_instance(project))}


def _outlives_its_settings(server: subprocess.Popen, project: Project) -> bool:
    """Wait until the server ends, or until the settings that it read at its start have changed."""
    held = {"timezone", "start_date", "end_date", "resources", "cluster"}
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.wait(timeout=2)
            return False
        with contextlib.suppress(UsageError):  # the sensor shows what is wrong with the file
            if Project(project.root).settings.model_dump(include=held) != project.settings.model_dump(
                include=held
            ):
                return True
