"""Simulated cities for timing."""

from datetime import date
from pathlib import Path
from typing import Any

from pt_pipeline.simulation import Scenario, Simulation

WORKING_DAY = date(2019, 5, 6)
JUNE = date(2019, 6, 1)
# With no rarely used cards:
RIDES_PER_RIDER_ON_A_WORKING_DAY = 2.26
RIDES_PER_RIDER_ON_AN_AVERAGE_DAY = 1.92


def new_city(root: Path, memory_gb: int, **options: Any) -> tuple[Simulation, Scenario]:
    defaults = {"seed": 2000, "start": JUNE, "days": 30, "gps": False, "records": "full", "rare_share": 0}
    scenario = Scenario(**defaults | options)
    simulation = Simulation(root, scenario)
    add_settings(root, f"[resources]\nmemory_gb = {memory_gb}")
    return simulation, scenario


def add_settings(root: Path, block: str) -> None:
    with (root / "pipeline.toml").open("a") as settings:
        print(block, file=settings)


def fare_files(root: Path) -> list[Path]:
    return sorted(root.glob("landing/afc/*"))
