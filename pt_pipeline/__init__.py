"""From fare-card records to travel chains, travel graphs and a commuter count."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pt_pipeline.project import Project

__all__ = ["Project"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Imported on first use, so that `pt-pipeline --help` does not wait for DuckDB.
    if name == "Project":
        from pt_pipeline.project import Project

        return Project
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
