"""`pt-pipeline verify`."""

from pathlib import Path

from pt_pipeline.cli.terminal import console, say
from pt_pipeline.integrity import find_damage
from pt_pipeline.project import Project


def verify_store(root: Path) -> int:
    """Print each damaged file with its cure, and return the exit status."""
    project = Project(root)
    with console.status("Reading every stored file"):
        found = find_damage(project.store, thorough=True)
    for damage in found:
        say(f"{damage.describe(project.root)} {damage.cure}", "red")
    if not found:
        say("Every stored file matches its checksum.", "green")
    return int(bool(found))
