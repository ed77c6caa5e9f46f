"""Finding and making project folders."""

import os
from pathlib import Path

from pt_pipeline.errors import UsageError

PROJECT_VARIABLE = "PT_PIPELINE_PROJECT"
SETTINGS_FILE = "pipeline.toml"
TEMPLATE = Path(__file__).parent / "settings" / SETTINGS_FILE
SOURCES = ("afc", "gps", "network", "survey", "counts")


def default_project() -> Path:
    """The folder that the environment names, else this one if it is a project, else `data`."""
    return Path(os.environ.get(PROJECT_VARIABLE) or ("." if Path(SETTINGS_FILE).exists() else "data"))


def create_project(root: Path) -> None:
    if (root / SETTINGS_FILE).exists():
        raise UsageError(f"{root} is already a project.")
    root.mkdir(parents=True, exist_ok=True)
    (root / "landing").mkdir(mode=0o770, exist_ok=True)  # it will hold card numbers
    for source in SOURCES:
        (root / "landing" / source).mkdir(exist_ok=True)
    (root / SETTINGS_FILE).write_bytes(TEMPLATE.read_bytes())
