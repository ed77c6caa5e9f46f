"""`pt-pipeline ui` and `pt-pipeline worker`: Dagster's and Celery's own servers, pointed at a project."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

from pt_pipeline.cli.terminal import say
from pt_pipeline.disk import signature
from pt_pipeline.errors import UsageError
from pt_pipeline.folders import PROJECT_VARIABLE, SETTINGS_FILE
from pt_pipeline.orchestration.launch.instance import prepare_instance
from pt_pipeline.project import Project
from pt_pipeline.quality.suites import FOLDER
from pt_pipeline.report.serving import HOST, serving_reports
from pt_pipeline.versions import source_signature

RELOAD = "mutation { reloadWorkspace { __typename } }"


def serve_ui(root: Path, port: int) -> int:
    """Run the webserver and the daemon until stopped. They follow changes to the settings and the code."""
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
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as serving:
        try:
            serving.enter_context(serving_reports(Project(root).root))
        except OSError as error:
            say(f"The links to reports will not work: {error.strerror}.", "yellow")
        while True:
            project = Project(root)
            environment = _environment(project)
            say(f"Serving {project.root} at http://{HOST}:{port} and watching for new files. Ctrl-C stops.")
            with subprocess.Popen(command, env=environment, cwd=environment["DAGSTER_HOME"]) as server:
                try:
                    if not _needs_restarting(server, project, port):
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
    from pt_pipeline.orchestration.launch.cluster import work

    work(project)


def _environment(project: Project) -> dict[str, str]:
    return {**os.environ, PROJECT_VARIABLE: str(project.root), "DAGSTER_HOME": str(prepare_instance(project))}


def _needs_restarting(server: subprocess.Popen, project: Project, port: int) -> bool:
    """Wait until the server ends, or its instance's settings change. Other changes reload definitions."""
    loaded = _what_definitions_read(project.root)
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.wait(timeout=2)
            return False
        if (present := _what_definitions_read(project.root)) == loaded:
            continue
        try:
            settings = Project(project.root).settings
            if (settings.resources, settings.cluster) != (
                project.settings.resources,
                project.settings.cluster,
            ):
                return True
        except UsageError as error:
            say(str(error), "red")
        with contextlib.suppress(OSError):  # the server is still starting
            _reload_definitions(port)
            loaded = present


def _what_definitions_read(root: Path) -> list[object]:
    files = [root / SETTINGS_FILE, *sorted((root / FOLDER).glob("*.json"))]
    return [source_signature(), *((file, signature(file)) for file in files)]


def _reload_definitions(port: int) -> None:
    request = urllib.request.Request(
        f"http://{HOST}:{port}/graphql",
        json.dumps({"query": RELOAD}).encode(),
        {"Content-Type": "application/json"},
    )
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120).close()
