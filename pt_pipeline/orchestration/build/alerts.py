"""Telling the agency's webhook of each failure, once.

An alert says what failed and quotes nothing from the data, not even a file's name.
"""

import json
import urllib.request
from collections.abc import Iterator
from http.client import HTTPException

from pt_pipeline.disk import read_record, write_record
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.store.locks import lock

SECONDS_TO_ANSWER = 10
FAILURES_LISTED = 20


def send_alerts(planner: Planner) -> str | None:
    """Send the failures that have not been sent. If that fails, gives why; a later call tries again."""
    project, path = planner.project, planner.project.store.scratch / "alerts_sent.json"
    if not (url := project.settings.alerts.webhook_url):
        return None
    with lock(project.store, "alerts"):
        sent, failures = set(json.loads(read_record(path) or "[]")), dict(_failures(planner))
        if new := [text for name, text in failures.items() if text and name not in sent]:
            more = [f"And {len(new) - FAILURES_LISTED:,} more."] * (len(new) > FAILURES_LISTED)
            lines = [f"pt_pipeline in {project.root.name}:", *new[:FAILURES_LISTED], *more]
            try:
                _post(url, "\n".join([*lines, "`pt-pipeline status` says why."]))
            except (OSError, HTTPException, ValueError) as error:  # whose text may hold the address, a secret
                reason = getattr(error, "code", type(error).__name__)
                return f"The alert was not sent ({reason}). Check alerts.webhook_url."
        standing = {name for name, text in failures.items() if text or name in sent}
        if standing != sent:
            write_record(path, json.dumps(sorted(standing)))
    return None


def _failures(planner: Planner) -> Iterator[tuple[str, str | None]]:
    """By a lasting name. A task that waits to be built has no text: it has neither failed nor been cured."""
    for delivery in planner.deliveries.listed():
        if delivery.error:
            yield (
                f"delivery.{delivery.number}",
                f"Delivery {delivery.number} in landing/{delivery.source} could not be read.",
            )
    for task in planner.tasks():
        failure = planner.failure(task)
        if failure and (
            failure.is_in_the_data or failure.attempts > 1
        ):  # a first mishap is tried again at once
            found = (finding for findings in failure.blocked.values() for finding in findings)
            reasons = [finding.description for finding in found if finding.check == "blocking"]
            yield task.name, " ".join([f"{task} failed.", *reasons])
        elif not planner.is_built(task):
            yield task.name, None


def _post(url: str, text: str) -> None:
    request = urllib.request.Request(
        url, json.dumps({"text": text}).encode(), {"Content-Type": "application/json"}
    )
    urllib.request.urlopen(request, timeout=SECONDS_TO_ANSWER).close()
