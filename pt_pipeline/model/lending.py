"""A model's way out of one project and into another."""

from typing import Any

from duckdb import DuckDBPyConnection

from pt_pipeline.errors import DataError, UsageError
from pt_pipeline.model.ensemble import served_row
from pt_pipeline.settings.model_file import PortableModel


def lend_model(db: DuckDBPyConnection, project_name: str) -> PortableModel:
    served = served_row(db)
    if served["method"] != "model":
        raise UsageError(f"This project has no model to export. {served['note']}")
    if not served["band_days"]:
        raise UsageError("An earlier release trained this model. Use `pt-pipeline run` first.")
    if not served["is_borrowed"]:
        served["trained_in"] = f"{''.join(filter(str.isprintable, project_name))} ({served['trained_in']})"
    return PortableModel(**{name: served[name] for name in PortableModel.model_fields})


def borrow_model(model: PortableModel, file: str | None, simulated: bool) -> dict[str, Any]:
    """Its row of `commuter_model`."""
    if model.is_simulated and not simulated:
        raise DataError(
            f"{file} was trained on simulated riders, and says nothing about real ones. Set model.file in "
            "pipeline.toml to a model that was trained on a real survey, or remove it."
        )
    months = dict.fromkeys(
        f"{month:%B %Y}" for month in (min(model.trained_months), max(model.trained_months))
    )
    note = (
        f"A borrowed model classifies adults. It was trained on {model.respondents:,} "
        f"{'simulated' if model.is_simulated else 'survey'} respondents in {model.trained_in}, "
        f"{' to '.join(months)}, and its interval assumes that riders here would answer as they did."
    )
    return model.model_dump() | {"method": "model", "note": note, "is_borrowed": True}
