"""From fare-card records to travel chains, travel graphs and a commuter count."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pt_pipeline.analysis import analyse
    from pt_pipeline.project import Project

__all__ = ["Project", "analyse"]
__version__ = "0.2.0"


def __getattr__(name: str) -> object:
    # Imported on first use, so that `pt-pipeline --help` does not wait for DuckDB.
    if module := {"Project": "project", "analyse": "analysis"}.get(name):
        return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
