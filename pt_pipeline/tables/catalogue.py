"""Every stored table, found in the modules that declare them."""

import importlib

from pt_pipeline.tables.schema import Table

STAGES = (
    "raw",
    "freshness",
    "calibration",
    "chains",
    "graph",
    "survey",
    "model",
    "results",
    "demand",
    "service",
    "report",
)

TABLES: dict[str, Table] = {
    table.name: table
    for stage in STAGES
    for table in vars(importlib.import_module(f"pt_pipeline.tables.{stage}")).values()
    if isinstance(table, Table)
}
