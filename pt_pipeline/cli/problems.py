"""Printing what failed, and what needs a look."""

from collections import defaultdict

from pt_pipeline.cli.terminal import say
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.quality.findings import Finding

FAILURES_SHOWN = 20


def show_problems(planner: Planner) -> bool:
    """Print each warning once and each failure with its reason. Returns whether anything failed."""
    tasks = list(planner.wanted_tasks())
    warnings: defaultdict[tuple[str, str], list[tuple[Task, Finding]]] = defaultdict(list)
    for task in tasks:
        for table_name, finding in planner.findings(task):
            if finding.check != "blocking" and finding.rule != "files_are_readable":  # those are failures
                warnings[table_name, finding.rule].append((task, finding))
    for (table_name, _), ((task, finding), *others) in warnings.items():
        more = f" and {len(others)} more" if others else ""
        say(f"Warning, {table_name}{task.when}{more}: {finding.message}", "yellow")

    for name in planner.deliveries.withdrawn_files()[:FAILURES_SHOWN]:
        say(f"{name} was forgotten, and is not read. To undo that, remove it, run, and land it again.")

    failures = planner.deliveries.failures() + [
        f"{task}: {failure.reason}"
        for task in tasks
        if planner.state(task) == "failed" and (failure := planner.failure(task))
    ]
    for message in failures[:FAILURES_SHOWN]:
        say(f"Failed, {message}", "red")
    if len(failures) > FAILURES_SHOWN:
        say(f"{len(failures) - FAILURES_SHOWN} more failed: see the Dagster UI.", "red")
    return bool(failures)
